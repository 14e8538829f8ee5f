import { type Duration, iso, SECOND, type WallTime } from '../../freshness/time.js';
import type { TimeType } from '../source.js';
import type { Dialect } from './engine.js';

// Pieces of standard SQL. Names of our own start with sf_, so that they cannot capture a name in the user's SQL.

export function all(...conditions: (string | null | false)[]): string {
  return conditions.filter(Boolean).join(' and ') || 'true';
}

/** On lines of its own, so that a trailing comment ends there. */
export function enclosed(sql: string): string {
  return `(\n${sql.trimEnd().replace(/;+$/, '')}\n)`;
}

export function quoted(text: string, mark: string): string {
  return `${mark}${text.replaceAll(mark, mark + mark)}${mark}`;
}

export function textOrNull(dialect: Dialect, text: string | null): string {
  return text === null ? dialect.text('null') : dialect.literal(text);
}

export function interval(duration: Duration): string {
  return `interval '${duration / SECOND}' second`;
}

export function valuesList(rows: readonly string[]): string {
  return `values ${rows.map((row) => `(${row})`)}`;
}

const YEARS = { first: Date.parse('1000-01-02'), last: Date.parse('9999-12-30') };

/** For databases that have no infinity. @param zone Follows the time. */
export function finiteTime(type: TimeType, value: WallTime, microseconds: string, zone: string = ''): string {
  const text = iso(Math.min(Math.max(value, YEARS.first), YEARS.last));
  if (type === 'date') return `date '${text.slice(0, 10)}'`;
  return `timestamp '${text.slice(0, -1).replace('T', ' ')}${microseconds}${zone}'`;
}

/** A user's query as a table whose columns have these names, since some engines cannot name an unnamed one. */
export function renamed(query: string, names: readonly string[]): string {
  return `(with sf_query (${names}) as ${enclosed(query)} select * from sf_query) as sf_renamed`;
}
