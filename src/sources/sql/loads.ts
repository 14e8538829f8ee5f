import type { Feed } from '../../config/config.js';
import type { Note } from '../../freshness/reading.js';
import type { Instant } from '../../freshness/time.js';
import { LOADS_SHOWN, type Moment, newestLoads, SourceError, type Watch } from '../source.js';
import { Conditions } from './conditions.js';
import { describeQuery } from './describe.js';
import type { Dialect, Layout, Query, Row } from './engine.js';
import { repeatsIn } from './repeats.js';
import { all } from './spelling.js';
import type { TimeColumn } from './time-column.js';

/** Shared among the shows of a large table: the newest rows that are searched for loads. */
export const SEARCHED_ROWS = 20_000;

/** A table under this is searched whole. */
export const SMALL_TABLE_BYTES = 16_000_000;

/** The rows whose loads count. */
export function loadedRows(layout: Layout, load: TimeColumn, watches: Watch[], moment: Moment): string {
  const is = new Conditions(layout, watches, moment);
  const inZone = load.followsShow && is.ofShows(watches);
  return all(layout.where, inZone, is.seen(load), !layout.cheapLoads && is.recentEnough(watches));
}

/** @param from A table and its conditions. */
export async function distinctLoads(
  query: Query,
  dialect: Dialect,
  load: TimeColumn,
  from: string,
  zone: string,
): Promise<Instant[]> {
  const { rows } = await query(`
    select ${dialect.seconds('sf_at')} as sf_seconds
    from (select distinct ${load.sql} as sf_at from ${from} order by 1 desc limit ${LOADS_SHOWN}) as sf_newest`);
  return rows.flatMap((row) => load.loadInstant(row.sf_seconds, zone) ?? []);
}

/** Steps down from one load time to the next, which is far cheaper than sorting or grouping the table. */
async function stepDown(
  query: Query,
  { dialect, table }: Layout,
  load: TimeColumn,
  rows: string,
  zone: string,
  count: number,
  found: Instant[],
): Promise<Instant[]> {
  while (found.length < count) {
    const last = found.at(-1);
    const before = last !== undefined && `${load.sql} < ${load.startingAt(last, zone)}`;
    const answer = await query(
      `select ${dialect.seconds(`max(${load.sql})`)} as sf_at from ${table} where ${all(rows, before)}`,
    );
    const at = load.loadInstant(answer.rows[0]?.sf_at, zone);
    if (at === null) break;
    found.push(at);
  }
  return found;
}

/** @param groups What the table said of each show. A scan's have each one's newest load. */
export async function loadsInRows(
  query: Query,
  layout: Layout,
  watches: Watch[],
  moment: Moment,
  groups: readonly Row[],
  count: number,
): Promise<Instant[]> {
  const { dialect, table, load, lookup } = layout;
  if (!load) return [];
  const inZone = async (zone: string, own: Watch[]): Promise<Instant[]> => {
    const keys = [...new Set(groups.flatMap(({ sf_key }) => sf_key ?? []))];
    if (lookup && !layout.cheapLoads) return lookup.loads(query, layout, own, moment, keys, count);
    const rows = loadedRows(layout, load, own, moment);
    if (lookup || load.followsShow) return stepDown(query, layout, load, rows, zone, count, []);
    const scanned = groups.map(({ sf_loaded }) => load.loadInstant(sf_loaded, zone));
    const known = newestLoads(scanned, moment, count);
    const bound = known[count - 1];
    if (count === 1) return known;
    if (bound === undefined) return stepDown(query, layout, load, rows, zone, count, known.slice(0, 1));
    // The third newest of the shows' last loads bounds the rest, and one more pass finds them.
    const recent = all(rows, `${load.sql} >= ${load.startingAt(bound, zone)}`);
    return distinctLoads(query, dialect, load, `${table} where ${recent}`, zone);
  };
  // Wall times of different venues cannot be compared until they are instants.
  const times: Instant[] = [];
  for (const zone of new Set(load.followsShow ? watches.map((watch) => watch.zone) : ['UTC'])) {
    times.push(...(await inZone(zone, load.followsShow ? watches.filter((watch) => watch.zone === zone) : watches)));
  }
  return newestLoads(times, moment, count);
}

export async function loadsInLog(
  query: Query,
  layout: Layout,
  feed: Feed,
  log: string,
  watches: Watch[],
  moment: Moment,
): Promise<{ times: Instant[]; notes: Note[] }> {
  const { table, time, hash } = await describeQuery(query, layout.dialect, feed, 'load_log', log);
  if (time.followsShow) throw new SourceError('load_log belongs to no venue, so it must give a time with a zone.');
  const seen = `${table} where ${time.sql} <= ${time.upTo(moment.horizon, 'UTC')}`;
  // A load that found no file has no hash.
  const files: Layout = {
    ...layout,
    table,
    where: `${hash} is not null`,
    show: null,
    hash,
    clocks: [time],
    load: time,
  };
  return {
    times: newestLoads(await distinctLoads(query, layout.dialect, time, seen, 'UTC'), moment, LOADS_SHOWN),
    notes: await repeatsIn(query, files, watches, moment),
  };
}
