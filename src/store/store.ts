import pLimit, { type LimitFunction } from 'p-limit';
import type { CheckId } from '../freshness/result.js';
import { type Instant, iso } from '../freshness/time.js';
import { Foreseen } from '../input/problems.js';

/** Both drivers give timestamps as instants and integers as numbers. */
export interface Sql {
  query<Row = never>(text: string, values?: unknown[]): Promise<Row[]>;
  /** Several statements, with no values. */
  script(text: string): Promise<void>;
}

/** Keeps clicks safe from a crash without waiting for a change that is under way. */
export interface Inbox {
  put(click: object): Promise<string>;
  /** @param sql The transaction under way. */
  list<Click>(sql: Sql): Promise<{ id: string; click: Click }[]>;
  remove(id: string): Promise<void>;
}

export interface Store extends Sql {
  inbox: Inbox;
  /** A transaction that no other process's overlaps. Use `writeInTurn`. */
  exclusively<T>(work: (sql: Sql) => Promise<T>): Promise<T>;
  /** The housekeeping that a database server would do for itself. */
  tidy(): Promise<void>;
  close(): Promise<void>;
}

export class StoreError extends Foreseen {}

/** By Postgres type id: timestamptz and bigint. */
export const PARSERS: Readonly<Record<number, (text: string) => number>> = { 1184: Date.parse, 20: Number };

const queues = new WeakMap<Store, LimitFunction>();

/** Changes take turns, across processes too, so each decides on what the last one wrote. They are all brief. */
export function writeInTurn<T>(store: Store, work: (sql: Sql) => Promise<T>): Promise<T> {
  // They queue here, so that those that wait hold up no reader.
  const inTurn = queues.get(store) ?? pLimit(1);
  queues.set(store, inTurn);
  return inTurn(() => store.exclusively(work));
}

export function time(at: Instant | null): string | null {
  return at === null ? null : iso(at);
}

export function json(value: object | null): string | null {
  return value && JSON.stringify(value);
}

/** A check as the tables key it. */
export function keyColumns({ feed, show }: CheckId): { feed: string; show: string } {
  return { feed, show: show ?? '' };
}

/** SQL for "this row's check is one of those that `checkList` put in the parameter". */
export function amongChecks(parameter: string): string {
  return `(feed, show) in (select * from jsonb_to_recordset(${parameter}::text::jsonb) as k (feed text, show text))`;
}

export function checkList(checks: readonly CheckId[]): string {
  return JSON.stringify(checks.map(keyColumns));
}
