import pg from 'pg';
import { iso } from '../../freshness/time.js';
import { TIME_TYPES } from '../source.js';
import type { Catalogue, Engine, Query } from '../sql/engine.js';
import { SMALL_TABLE_BYTES } from '../sql/loads.js';
import { interval, valuesList } from '../sql/spelling.js';
import { postgresDriver } from './driver.js';
import { POSTGRES_LOOKUP } from './lookup.js';

/** By kind of relation. A partitioned table cannot be indexed concurrently. */
const CREATE_INDEX: Record<string, string> = {
  r: 'create index concurrently',
  m: 'create index concurrently',
  p: 'create index',
};

async function catalogue(query: Query, table: string): Promise<Catalogue> {
  const { rows } = await query(`
    select a.attname as name, a.attnum as number, c.relkind as kind,
      c.relkind in ('r', 'm') and pg_relation_size(c.oid) < ${SMALL_TABLE_BYTES} as small,
      has_table_privilege(c.oid, 'delete, truncate') or has_any_column_privilege(c.oid, 'insert, update') as writable,
      row_security_active(c.oid) as hides_rows,
      format_type(a.atttypid, null) like '%citext' or not (select collisdeterministic from pg_collation where oid = a.attcollation) as loose,
      (select string_agg(coalesce(i.indkey[1], 0)::text, ' ')
        from pg_index i
        where i.indrelid = c.oid and i.indkey[0] = a.attnum and i.indisvalid and i.indpred is null
          and i.indcollation[0] = a.attcollation and pg_index_column_has_property(i.indexrelid, 1, 'orderable')
          and (select opcdefault from pg_opclass where oid = i.indclass[0])) as indexed_with
    from pg_class c join pg_attribute a on a.attrelid = c.oid
    where c.oid = ${pg.escapeLiteral(table)}::regclass and a.attnum > 0 and not a.attisdropped`);
  const nameOf = (number: string): string => rows.find((row) => row.number === number)?.name ?? '';
  return {
    columns: rows.map((row) => ({
      name: row.name ?? '',
      indexedWith: row.indexed_with?.split(' ').map(nameOf) ?? [],
      exactly: row.loose === 't' ? `(${pg.escapeIdentifier(row.name ?? '')}::text collate "C")` : undefined,
    })),
    small: rows[0]?.small === 't',
    writable: rows[0]?.writable === 't',
    hidesRows: rows[0]?.hides_rows === 't',
    createIndex: CREATE_INDEX[rows[0]?.kind ?? ''] ?? null,
  };
}

export const engine: Engine = {
  name: 'Postgres',
  driverFor: postgresDriver,
  dialect: {
    namePart: (name, quoted) => (quoted ? pg.escapeIdentifier(name) : name),
    identifier: pg.escapeIdentifier,
    literal: pg.escapeLiteral,
    text: (sql) => `${sql}::text`,
    time: (type, value, microseconds) =>
      Number.isFinite(value)
        ? `${type} '${iso(value).slice(0, -1)}${microseconds}${type === 'timestamptz' ? 'Z' : ''}'`
        : `${type} '${value < 0 ? '-' : ''}infinity'`,
    seconds: (sql) => `date_part('epoch', ${sql})`,
    later: ({ sql }, by) => `${sql} + ${interval(by)}`,
    rows: valuesList,
    timeType: (type) => TIME_TYPES.find((each) => each === type) ?? null,
    casts: (column) => ({
      seconds: `to_timestamp(${column}::float8)`,
      milliseconds: `to_timestamp(${column}::float8 / 1000)`,
      digits: `to_date(${column}::text, 'YYYYMMDD')`,
      offset: `${column}::timestamptz`,
      zoneless: `${column}::timestamp`,
      date: `${column}::date`,
      other: `to_timestamp(${column}, 'DD/MM/YYYY HH24:MI')::timestamp`,
    }),
    catalogue,
    columnsSql: `
      select n.nspname as sf_schema, c.relname as sf_table, a.attname as sf_column,
        coalesce(base.typname, t.typname) as sf_type
      from pg_class c join pg_namespace n on n.oid = c.relnamespace join pg_attribute a on a.attrelid = c.oid
      join pg_type t on t.oid = a.atttypid left join pg_type base on base.oid = t.typbasetype
      where c.relkind in ('r', 'p', 'v', 'm', 'f') and not c.relispartition and a.attnum > 0 and not a.attisdropped
        and n.nspname !~ '^(pg_|information_schema$|showfresh$)'
        and has_schema_privilege(n.oid, 'usage') and has_column_privilege(c.oid, a.attnum, 'select')
      order by 1, 2, a.attnum`,
    lookup: POSTGRES_LOOKUP,
  },
};
