import type { TimeType } from '../source.js';
import type { Catalogue, Engine, Query } from '../sql/engine.js';
import { SMALL_TABLE_BYTES } from '../sql/loads.js';
import { finiteTime, interval, quoted } from '../sql/spelling.js';
import { mysqlDriver } from './driver.js';
import { hex, MYSQL_LOOKUP } from './lookup.js';

const TIME_TYPES: Record<string, TimeType> = { timestamp: 'timestamptz', datetime: 'timestamp', date: 'date' };

/** Expressions whose datetime is in the session's zone, whatever the feed's timezone says of other columns. */
const IN_UTC = /^[\s(]*(from_unixtime\s*\(([^()]|\([^()]*\))*\)|convert_tz\s*\(.*, *'(\+00:00|UTC)'\))[\s)]*$/is;

async function catalogue(query: Query, table: string, parts: readonly string[]): Promise<Catalogue> {
  const { rows: columns } = await query(`show full columns from ${table}`);
  const indexes = await query(`show index from ${table}`);
  const usable = indexes.rows.filter((row) => row.Index_type === 'BTREE' && row.Sub_part === null);
  const [name = '', schema] = parts.toReversed();
  const [stored] = (
    await query(`
      select table_type as kind, data_length as bytes from information_schema.tables
      where table_schema = ${schema ? `_utf8mb4 ${hex(schema)}` : 'database()'} and table_name = _utf8mb4 ${hex(name)}`)
  ).rows;
  const second = (index: string | null | undefined): string =>
    usable.find((row) => row.Key_name === index && row.Seq_in_index === '2')?.Column_name ?? '';
  return {
    columns: columns.map(({ Field, Type }) => ({
      name: Field ?? '',
      tooLongToIndex: /^\w*(text|blob)/.test(Type ?? ''),
      indexedWith: usable
        .filter((row) => row.Column_name === Field && row.Seq_in_index === '1')
        .map((row) => second(row.Key_name)),
    })),
    small: Number(stored?.bytes ?? Infinity) < SMALL_TABLE_BYTES,
    writable: columns.some(({ Privileges }) => /insert|update/.test(Privileges ?? '')),
    createIndex: stored?.kind === 'VIEW' ? null : 'create index showfresh_newest',
  };
}

export const engine: Engine = {
  name: 'MySQL',
  driverFor: mysqlDriver,
  dialect: {
    namePart: (name) => quoted(name, '`'),
    identifier: (name) => quoted(name, '`'),
    literal: hex,
    // As bytes, since most collations ignore case, accents and trailing spaces.
    text: (sql) => `cast(convert(${sql} using utf8mb4) as binary)`,
    time: (type, value, microseconds) => finiteTime(type, value, microseconds),
    seconds: (sql) => `timestampdiff(microsecond, timestamp '1970-01-01 00:00:00', ${sql}) / 1e6`,
    later: ({ sql }, by) => `${sql} + ${interval(by)}`,
    rows: (rows) => `select ${rows.join(' union all select ')}`,
    timeType: (type, sql = '') =>
      type === 'datetime' && IN_UTC.test(sql) ? 'timestamptz' : (TIME_TYPES[type] ?? null),
    casts: (column) => ({
      seconds: `from_unixtime(${column})`,
      milliseconds: `from_unixtime(${column} / 1000)`,
      digits: `cast(${column} as date)`,
      offset: `convert_tz(cast(left(${column}, 19) as datetime), replace(regexp_substr(${column}, 'Z$|[+-]..:..$'), 'Z', '+00:00'), '+00:00')`,
      zoneless: `cast(${column} as datetime)`,
      date: `cast(${column} as date)`,
      other: `str_to_date(${column}, '%d/%m/%Y %H:%i')`,
    }),
    catalogue,
    columnsSql: `
      select table_schema as sf_schema, table_name as sf_table, column_name as sf_column, data_type as sf_type
      from information_schema.columns
      where table_schema = coalesce(database(), table_schema)
        and table_schema not in ('mysql', 'sys', 'information_schema', 'performance_schema')
      order by 1, 2, ordinal_position`,
    lookup: MYSQL_LOOKUP,
  },
};
