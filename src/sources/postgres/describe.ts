import pg from 'pg';
import type { Column, Feed } from '../../config/config.js';
import { suggest } from '../../config/problems.js';
import { SourceError } from '../source.js';
import type { Query } from './session.js';
import { TIME_TYPES, TimeColumn } from './time-column.js';

/** A feed's table as it really is. Every field is SQL, ready to use. */
export interface Layout {
  table: string;
  where: string;
  show: string | null;
  edition: string | null;
  hash: string | null;
  /** A row's time is the first of these that it has. */
  clocks: [TimeColumn, ...TimeColumn[]];
  load: TimeColumn | null;
  /** An index leads to each show's newest row. */
  indexed: boolean;
  /** Load times can be had from the whole table at little cost. */
  cheapLoads: boolean;
}

const SMALL_TABLE_BYTES = 16_000_000;

/** On lines of its own, so that a trailing comment ends there. */
export function enclosed(sql: string): string {
  return `(\n${sql.replace(/[;\s]+$/, '')}\n)`;
}

function catalogueSql(table: string): string {
  return `
    select a.attname as name, a.attnum as number,
      c.relkind in ('r', 'm') and pg_relation_size(c.oid) < ${SMALL_TABLE_BYTES} as small,
      (select string_agg(coalesce(i.indkey[1], 0)::text, ' ')
        from pg_index i join pg_opclass o on o.oid = i.indclass[0] join pg_am m on m.oid = o.opcmethod
        where i.indrelid = c.oid and i.indkey[0] = a.attnum and i.indisvalid and i.indpred is null
          and m.amname = 'btree' and o.opcdefault and i.indcollation[0] = a.attcollation) as indexed_with
    from pg_class c join pg_attribute a on a.attrelid = c.oid
    where c.oid = ${pg.escapeLiteral(table)}::regclass and a.attnum > 0 and not a.attisdropped`;
}

function labelOf(column: Column): string {
  return 'name' in column ? `"${column.name}"` : 'expression';
}

async function wrongType(query: Query, key: string, column: Column, typeId: number): Promise<SourceError> {
  const type = (await query(`select format_type(${typeId}, null) as name`)).rows[0]?.name ?? '';
  const problem = `${key} ${labelOf(column)} is ${type}, not a timestamp or a date.`;
  const name = 'name' in column ? column.name.replace(/^.*[^a-z0-9_].*$/, pg.escapeIdentifier) : '(...)';
  const cast = /int|numeric|double|real/.test(type) ? `to_timestamp(${name})` : `${name}::timestamptz`;
  const zoneless = cast.endsWith('tz') ? ' If its values carry no offset, cast to timestamp and set timezone.' : '';
  return new SourceError(`${problem} Write ${key}: { sql: ${JSON.stringify(cast)} }.${zoneless}`);
}

/** Refuses a column that is not a time, or whose zone would be a guess. */
export async function timeColumn(
  query: Query,
  feed: Feed,
  { key, column, sql }: { key: string; column: Column; sql: string },
  typeId: number,
): Promise<TimeColumn> {
  const type = TIME_TYPES[typeId];
  if (!type) throw await wrongType(query, key, column, typeId);
  if (type === 'timestamp' && feed.timezone === null) {
    throw new SourceError(
      `${key} ${labelOf(column)} is a timestamp without a time zone. Set the feed's timezone to the zone it is ` +
        "written in, such as UTC, or to show for each venue's.",
    );
  }
  return new TimeColumn(sql, type, feed.timezone === 'show' ? null : feed.timezone);
}

export async function describe(query: Query, feed: Feed): Promise<Layout> {
  const { rows: catalogue } = await query(catalogueSql(feed.table));
  const names = catalogue.map(({ name }) => name ?? '');
  const resolve = (key: string, column: Column | null) => {
    if (!column) return null;
    if ('sql' in column) return { key, column, sql: enclosed(column.sql), number: null, indexedWith: null };
    const alike = catalogue.filter(({ name }) => name?.toLowerCase() === column.name.toLowerCase());
    const found = alike.find(({ name }) => name === column.name) ?? (alike.length === 1 ? alike[0] : undefined);
    if (!found?.name) {
      throw new SourceError(`${key} "${column.name}" is not a column of ${feed.table}. ${suggest(column.name, names)}`);
    }
    const indexedWith = found.indexed_with?.split(' ') ?? null;
    return { key, column, sql: pg.escapeIdentifier(found.name), number: found.number, indexedWith };
  };
  const show = resolve('show_column', feed.showColumn);
  const edition = resolve('edition_column', feed.editionColumn);
  const written = [
    resolve('event_time', feed.eventTime),
    resolve('modified_time', feed.modifiedTime),
    resolve('load_time', feed.loadTime),
  ].filter((column) => column !== null);

  const where = feed.where ? enclosed(feed.where) : 'true';
  const selected = [...written, show, edition].flatMap((column) => column?.sql ?? []);
  const { fields } = await query(`select ${selected.join(', ')} from ${feed.table} where ${where} limit 0`);
  const times: TimeColumn[] = [];
  for (const [at, column] of written.entries()) {
    times.push(await timeColumn(query, feed, column, fields[at]?.dataTypeID ?? 0));
  }

  // With no other time, the load time is the clock.
  const [clock, ...fallbacks] = feed.loadTime && times.length > 1 ? times.slice(0, -1) : times;
  if (!clock) throw new Error(`Feed ${feed.name} has no time column`);
  return {
    table: feed.table,
    where,
    show: show?.sql ?? null,
    edition: edition?.sql ?? null,
    hash: resolve('hash_column', feed.hashColumn)?.sql ?? null,
    clocks: [clock, ...fallbacks],
    load: (feed.loadTime && times.at(-1)) ?? null,
    indexed: Boolean(show ? show.indexedWith?.includes(written[0]?.number ?? '') : written[0]?.indexedWith),
    cheapLoads: catalogue[0]?.small === 't' || Boolean(feed.loadTime && written.at(-1)?.indexedWith),
  };
}
