import { EPOCH, looksLikeTime } from '../../input/dates.js';
import type { OutlineColumn, TimeType } from '../source.js';
import type { Dialect, Query, TimeSpelling } from './engine.js';

/** The first that fits. */
const SPELLINGS: [RegExp, TimeSpelling][] = [
  [EPOCH.seconds, 'seconds'],
  [EPOCH.milliseconds, 'milliseconds'],
  [/^(19|20)\d{6}$/, 'digits'],
  [/^\d{4}-\d\d-\d\d.*\d:\d\d.*(Z|UTC|[+-]\d\d(:?\d\d)?)$/i, 'offset'],
  [/^\d{4}-\d\d-\d\d$/, 'date'],
  [/^\d{4}-\d\d-\d\d[T ][\d:.]+$/, 'zoneless'],
];

const NO_ZONE = ", and set the feed's timezone to the zone that it is written in";

const TYPES: Record<TimeSpelling, TimeType> = {
  seconds: 'timestamptz',
  milliseconds: 'timestamptz',
  offset: 'timestamptz',
  digits: 'date',
  date: 'date',
  zoneless: 'timestamp',
  other: 'timestamp',
};

/** A column's type, and one of its values. The value decides, since the wrong cast misreads in silence. */
async function sampleOf(
  query: Query,
  dialect: Dialect,
  table: string,
  sql: string,
): Promise<{ type: string; value: string | undefined }> {
  const text = dialect.text(sql);
  const { fields, rows } = await query(
    `select ${sql} as sf_column, ${text} as sf_value from ${table} where ${text} <> ${dialect.literal('')} limit 1`,
  );
  return { type: fields[0]?.type ?? '', value: rows[0]?.sf_value?.trim() };
}

function spellingOf(value: string): TimeSpelling {
  return SPELLINGS.find(([pattern]) => pattern.test(value))?.[1] ?? 'other';
}

/** A column as a person would write it in SQL. */
export function plainly(dialect: Dialect, name: string): string {
  return /^[a-z0-9_]+$/.test(name) ? name : dialect.identifier(name);
}

/** An empty text would fail the cast. */
function castOf(dialect: Dialect, shown: string, type: string, spelling: TimeSpelling): string {
  return dialect.casts(/char|text/.test(type) ? `nullif(${shown}, '')` : shown)[spelling];
}

/** A column that is not of a time type, with what its values tell. */
export async function examined(query: Query, dialect: Dialect, table: string, name: string): Promise<OutlineColumn> {
  const { type, value } = await sampleOf(query, dialect, table, dialect.identifier(name));
  if (value === undefined || !looksLikeTime(value)) return { name, time: null };
  const spelling = spellingOf(value);
  const time = TYPES[spelling];
  if (spelling === 'other') return { name, time, unreadable: true };
  return { name, time, cast: castOf(dialect, plainly(dialect, name), type, spelling) };
}

/** What to write for a column that is not of a time type. */
export async function castAdvice(
  query: Query,
  dialect: Dialect,
  table: string,
  { key, sql, shown }: { key: string; sql: string; shown: string },
): Promise<string> {
  const { type, value } = await sampleOf(query, dialect, table, sql);
  const usual = /int|long|numeric|decimal|double|real|float/.test(type) ? 'seconds' : 'offset';
  const spelling = value === undefined ? usual : spellingOf(value);
  const rest = spelling === 'zoneless' || spelling === 'other' ? NO_ZONE : '';
  const format = spelling === 'other' ? ', with the format that its values have' : '';
  return `Write ${key}: { sql: ${JSON.stringify(castOf(dialect, shown, type, spelling))} }${format}${rest}.`;
}
