import type { Column, Feed } from '../../config/config.js';
import { suggest } from '../../input/problems.js';
import { tableNameParts } from '../../input/table-name.js';
import { SourceError } from '../source.js';
import { castAdvice, plainly } from './casts.js';
import type { Catalogue, Dialect, Field, Layout, Query } from './engine.js';
import { enclosed, renamed } from './spelling.js';
import { TimeColumn } from './time-column.js';

/** A column of the config, found in the table. An expression has no name. */
interface Found {
  key: string;
  name: string | null;
  sql: string;
  indexedWith: string[];
  tooLongToIndex?: boolean;
}

export interface Described extends Layout {
  catalogue: Catalogue;
  /** The columns that an index should have. Null if one is an expression. */
  wantedIndex: Found[] | null;
}

/** Refuses a column that is not a time, or whose zone would be a guess. */
async function timeColumn(
  dialect: Dialect,
  feed: Feed,
  { key, name, sql }: Found,
  field: Field | undefined,
  advise: () => Promise<string>,
): Promise<TimeColumn> {
  const type = dialect.timeType(field?.type ?? '', sql);
  const label = `${key} ${name === null ? 'expression' : `"${name}"`}`;
  if (!type) throw new SourceError(`${label} is ${field?.type}, not a timestamp or a date. ${await advise()}`);
  if (type === 'timestamp' && feed.timezone === null) {
    throw new SourceError(
      `${label} is a timestamp without a time zone. Set the feed's timezone to the zone it is ` +
        "written in, such as UTC, or to show for each venue's.",
    );
  }
  return new TimeColumn(dialect, sql, type, feed.timezone === 'show' ? null : feed.timezone);
}

/** A query of the config whose first column is a time. A column named hash keeps its name. */
export async function describeQuery(
  query: Query,
  dialect: Dialect,
  feed: Feed,
  key: string,
  sql: string,
): Promise<{ table: string; time: TimeColumn; hash: string | null }> {
  const { fields } = await query(`select * from ${enclosed(sql)} as sf_query limit 0`);
  const hashAt = fields.findIndex(({ name }) => name === 'hash');
  return {
    table: renamed(
      sql,
      [...fields.keys()].map((at) => `sf_${at}`),
    ),
    time: await timeColumn(
      dialect,
      feed,
      { key, name: null, sql: 'sf_0', indexedWith: [] },
      fields[0],
      async () => 'Cast it in the query.',
    ),
    hash: hashAt > 0 ? `sf_${hashAt}` : null,
  };
}

async function describeTimeQuery(query: Query, dialect: Dialect, feed: Feed, sql: string): Promise<Described> {
  const { table, time } = await describeQuery(query, dialect, feed, 'time_query', sql);
  return {
    ...{ dialect, table, where: 'true', show: null, edition: null, hash: null, lookup: null, cheapLoads: true },
    clocks: [time],
    load: feed.timedByLoad ? time : null,
    catalogue: { columns: [], small: true, writable: null, createIndex: null },
    wantedIndex: null,
  };
}

export function tableSql(dialect: Dialect, parts: ReturnType<typeof tableNameParts>): string {
  return parts.map(({ name, quoted }) => dialect.namePart(name, quoted)).join('.');
}

export async function describe(query: Query, dialect: Dialect, feed: Feed): Promise<Described> {
  if (feed.timeQuery) return describeTimeQuery(query, dialect, feed, feed.timeQuery);
  const parts = tableNameParts(feed.table);
  const table = tableSql(dialect, parts);
  const catalogue = await dialect.catalogue(
    query,
    table,
    parts.map(({ name }) => name),
  );
  const find = (key: string, column: Column | null): Found | null => {
    if (!column) return null;
    if ('sql' in column) return { key, name: null, sql: enclosed(column.sql), indexedWith: [] };
    const alike = catalogue.columns.filter(({ name }) => name.toLowerCase() === column.name.toLowerCase());
    const found = alike.find(({ name }) => name === column.name) ?? (alike.length === 1 ? alike[0] : undefined);
    if (found?.exactly) return { key, name: null, sql: found.exactly, indexedWith: [] };
    if (found) return { key, ...found, sql: dialect.identifier(found.name) };
    const names = catalogue.columns.map(({ name }) => name);
    throw new SourceError(`${key} "${column.name}" is not a column of ${feed.table}. ${suggest(column.name, names)}`);
  };
  const [show, edition] = [find('show_column', feed.showColumn), find('edition_column', feed.editionColumn)];
  const hash = find('hash_column', feed.hashColumn);
  const written = [
    find('event_time', feed.eventTime),
    find('modified_time', feed.modifiedTime),
    find('load_time', feed.loadTime),
  ].filter((column) => column !== null);

  const where = feed.where ? enclosed(feed.where) : 'true';
  const selected = [...written, show, edition, hash].flatMap((column) => column?.sql ?? []);
  const { fields } = await query(`select ${selected.join(', ')} from ${table} where ${where} limit 0`);
  const times: TimeColumn[] = [];
  for (const [at, column] of written.entries()) {
    const shown = column.name === null ? '(...)' : plainly(dialect, column.name);
    const advise = (): Promise<string> => castAdvice(query, dialect, table, { ...column, shown });
    times.push(await timeColumn(dialect, feed, column, fields[at], advise));
  }

  // With no other time, the load time is the clock.
  const [clock, ...fallbacks] = feed.loadTime && times.length > 1 ? times.slice(0, -1) : times;
  const [first] = written;
  if (!clock || !first) throw new Error(`Feed ${feed.name} has no time column`);
  const indexed = show ? show.indexedWith.some((name) => name === first.name) : first.indexedWith.length > 0;
  const wantedIndex = show ? [show, first] : [first];
  return {
    dialect,
    table,
    where,
    show: show?.sql ?? null,
    edition: edition?.sql ?? null,
    hash: hash?.sql ?? null,
    clocks: [clock, ...fallbacks],
    load: (feed.loadTime && times.at(-1)) ?? null,
    lookup: indexed ? dialect.lookup : null,
    cheapLoads: catalogue.small || Boolean(feed.loadTime && written.at(-1)?.indexedWith.length),
    catalogue,
    wantedIndex: wantedIndex.every(({ name }) => name !== null) ? wantedIndex : null,
  };
}
