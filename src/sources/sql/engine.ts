import type { SourceConfig } from '../../config/config.js';
import type { Duration, Instant, WallTime } from '../../freshness/time.js';
import type { Moment, Since, TimeType, Watch } from '../source.js';
import type { Fault } from './failure.js';
import type { TimeColumn } from './time-column.js';

// What a database must supply for the SQL in this folder to run on it.

/** Every value is text: a driver would read zoneless times in this process's zone. */
export type Row = Record<string, string | null>;

export interface Field {
  name: string;
  /** In the database's own words. */
  type: string;
}

export type Query = (sql: string) => Promise<{ fields: Field[]; rows: Row[] }>;

/** Its statements run in UTC, cannot write, and are stopped by the server at the source's timeout. */
export interface Session {
  query: Query;
  /** For rows that must not be held in memory. A whole history is given longer. */
  stream(sql: string, visit: (row: Row) => void, wholeHistory: boolean): Promise<void>;
}

export interface Driver {
  connect(): Promise<Session & { begin(): Promise<unknown>; release(healthy: boolean): Promise<void> }>;
  /** Null unless the error is the server's answer to a statement. */
  faultOf(error: Error): Fault | null;
  close(): Promise<void>;
}

export interface Catalogue {
  /** `indexedWith`: for each index that the column leads, the second column, or '' if there is none.
   * `exactly`: SQL to use in its place, where the column itself takes different spellings as equal. */
  columns: { name: string; indexedWith: string[]; tooLongToIndex?: boolean; exactly?: string }[];
  small: boolean;
  /** Null if the database does not tell. */
  writable: boolean | null;
  /** The role is shown only some of the rows. */
  hidesRows?: boolean;
  /** How a statement that adds an index begins. Null for a view, or an engine without indexes. */
  createIndex: string | null;
}

/** A feed's table as it really is. Every string is SQL, ready to use. */
export interface Layout {
  dialect: Dialect;
  table: string;
  where: string;
  show: string | null;
  edition: string | null;
  hash: string | null;
  /** A row's time is the first of these that it has. */
  clocks: [TimeColumn, ...TimeColumn[]];
  load: TimeColumn | null;
  /** Set if an index leads to each show's newest row. */
  lookup: Lookup | null;
  /** Load times can be had from the whole table at little cost. */
  cheapLoads: boolean;
}

/** Ways to use an index on (show, time), which no two planners find for the same SQL. */
export interface Lookup {
  /** The rows that `scanSql` would give. */
  newest(query: Query, layout: Layout, watches: readonly Watch[], moment: Moment): Promise<Row[]>;
  /** The newest loads among each show's newest rows. @param keys The shows that the table has. */
  loads(
    query: Query,
    layout: Layout,
    watches: Watch[],
    moment: Moment,
    keys: string[],
    count: number,
  ): Promise<Instant[]>;
  /** The rows that `timesSql` would give. */
  timesSql(layout: Layout, shows: readonly Since[], moment: Moment): string;
}

/** Since the epoch; 20270413; ISO 8601 in three forms; or anything else. */
export type TimeSpelling = 'seconds' | 'milliseconds' | 'digits' | 'offset' | 'zoneless' | 'date' | 'other';

export interface Dialect {
  /** One part of a table's name, which the config may have quoted. */
  namePart(name: string, quoted: boolean): string;
  identifier(name: string): string;
  /** To compare with what `text` gives. */
  literal(text: string): string;
  /** A value as text that compares exactly. */
  text(sql: string): string;
  /** @param microseconds Three digits, to follow the milliseconds. */
  time(type: TimeType, value: WallTime, microseconds: string): string;
  /** Since the epoch, with a zoneless value taken as UTC. */
  seconds(sql: string): string;
  later(column: TimeColumn, by: Duration): string;
  /** A query that gives these rows, each a list of values. */
  rows(rows: readonly string[]): string;
  /** @param sql What gave a value of the type, if that is known. */
  timeType(type: string, sql?: string): TimeType | null;
  /** Expressions that make a time of a column of numbers or text. */
  casts(column: string): Record<TimeSpelling, string>;
  catalogue(query: Query, table: string, parts: readonly string[]): Promise<Catalogue>;
  /** Gives `sf_schema`, `sf_table`, `sf_column` and `sf_type` for all that may be read. */
  columnsSql: string;
  lookup: Lookup | null;
}

export interface Engine {
  name: string;
  dialect: Dialect;
  driverFor(config: SourceConfig): Driver;
}
