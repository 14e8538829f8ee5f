import type { Dialect, Query, TimeSpelling } from './engine.js';

/** The first that fits. */
const SPELLINGS: [RegExp, TimeSpelling][] = [
  [/^\d{9,10}(\.\d+)?$/, 'seconds'],
  [/^\d{12,13}$/, 'milliseconds'],
  [/^(19|20)\d{6}$/, 'digits'],
  [/^\d{4}-\d\d-\d\d.*\d:\d\d.*(Z|UTC|[+-]\d\d(:?\d\d)?)$/i, 'offset'],
  [/^\d{4}-\d\d-\d\d$/, 'date'],
  [/^\d{4}-\d\d-\d\d[T ]/, 'zoneless'],
];

const NO_ZONE = ", and set the feed's timezone to the zone that it is written in";

/** What to write for a column that is not of a time type. A value decides, since the wrong cast misreads in silence. */
export async function castAdvice(
  query: Query,
  dialect: Dialect,
  table: string,
  { key, sql, shown }: { key: string; sql: string; shown: string },
  type: string,
): Promise<string> {
  const text = dialect.text(sql);
  const { rows } = await query(
    `select ${text} as sf_value from ${table} where ${text} <> ${dialect.literal('')} limit 1`,
  );
  const value = rows[0]?.sf_value?.trim();
  const usual = /int|long|numeric|decimal|double|real|float/.test(type) ? 'seconds' : 'offset';
  const spelling = value === undefined ? usual : (SPELLINGS.find(([pattern]) => pattern.test(value))?.[1] ?? 'other');
  const rest = spelling === 'zoneless' || spelling === 'other' ? NO_ZONE : '';
  const format = spelling === 'other' ? ', with the format that its values have' : '';
  return `Write ${key}: { sql: ${JSON.stringify(dialect.casts(shown)[spelling])} }${format}${rest}.`;
}
