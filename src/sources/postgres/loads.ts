import type { Feed } from '../../config/config.js';
import type { Note } from '../../freshness/reading.js';
import type { Instant } from '../../freshness/time.js';
import { LOADS_SHOWN, type Moment, newestLoads, SourceError, type Watch } from '../source.js';
import { all, Conditions, literal } from './conditions.js';
import { enclosed, type Layout, timeColumn } from './describe.js';
import { showValuesSql } from './newest-sql.js';
import { repeatsInLog } from './repeats.js';
import type { Query } from './session.js';
import { seconds, type TimeColumn } from './time-column.js';

/** How far back through each show's rows to look for loads, in a large table with no index on the load time. */
const NEWEST_ROWS = 5000;
/** Shared among the shows: the newest rows that are all searched, in case older ones among them were loaded again. */
const SEARCHED_ROWS = 20_000;

/** Steps down from one load time to the next, which is far cheaper than sorting or grouping the table. */
function loadsSql(layout: Layout, load: TimeColumn, watches: Watch[], moment: Moment, count: number): string {
  const { table, where, show, clocks } = layout;
  const is = new Conditions(layout, watches, moment);
  const inZone = show && load.followsShow && `${show}::text in (${watches.map(({ key }) => literal(key))})`;
  const rows = all(where, inZone, is.seen(load), !layout.cheapLoads && is.recentEnough(watches));
  const newestRows = `
    select ${load.sql} as sf_load from ${table} where ${all(show && `${show} = sf_show`, rows, is.seen(clocks[0]))}
    order by ${clocks[0].sql} desc limit ${NEWEST_ROWS}`;
  const newestBefore = (limit: string): string =>
    layout.indexed && !layout.cheapLoads
      ? `(select max(sf_load) from sf_shows,
          lateral (select sf_load from (${newestRows}) as sf_rows where sf_load < ${limit} limit 1) as sf_first)`
      : `(select max(${load.sql}) from ${table} where ${rows} and ${load.sql} < ${limit})`;
  const searched = `(select max(sf_load) from sf_shows,
    lateral (select sf_load from (${newestRows}) as sf_rows limit ${Math.ceil(SEARCHED_ROWS / watches.length)}) as sf_some)`;
  return `
    with recursive ${layout.indexed ? `${showValuesSql(layout)},` : ''} sf_loads (sf_at, sf_count) as (
      select ${layout.indexed && !layout.cheapLoads && count > 1 ? searched : newestBefore("'infinity'")}, 1
      union all select ${newestBefore('sf_at')}, sf_count + 1 from sf_loads where sf_at is not null and sf_count < ${count})
    select ${seconds('sf_at')} as at from sf_loads`;
}

export async function loadsInRows(
  query: Query,
  layout: Layout,
  watches: Watch[],
  moment: Moment,
  count: number,
): Promise<Instant[]> {
  const { load } = layout;
  if (!load) return [];
  // Wall times of different venues cannot be compared until they are instants.
  const zones = load.followsShow ? [...new Set(watches.map(({ zone }) => zone))] : ['UTC'];
  const parts = zones.map((zone) => {
    const inZone = load.followsShow ? watches.filter((watch) => watch.zone === zone) : watches;
    return `select ${literal(zone)} as zone, at from (${loadsSql(layout, load, inZone, moment, count)}) as sf_part`;
  });
  const { rows } = await query(parts.join(' union all '));
  const times = rows.map(({ at, zone }) => load.loadInstant(at, zone ?? 'UTC'));
  return newestLoads(times, moment, count);
}

export async function loadsInLog(
  query: Query,
  feed: Feed,
  log: string,
  moment: Moment,
  zone: string,
): Promise<{ times: Instant[]; notes: Note[] }> {
  const from = `${enclosed(log)} as sf_log (sf_at)`;
  const { fields } = await query(`select * from ${from} limit 0`);
  const written = { key: 'load_log', column: { sql: log }, sql: 'sf_at' };
  const column = await timeColumn(query, feed, written, fields[0]?.dataTypeID ?? 0);
  if (column.followsShow) throw new SourceError('load_log belongs to no venue, so it must give a timestamptz.');
  const times = await newestOf(query, column, `${from} where sf_at <= ${column.upTo(moment.horizon, 'UTC')}`, moment);
  return {
    times,
    notes: fields.some(({ name }) => name === 'hash') ? await repeatsInLog(query, feed, column, moment, zone) : [],
  };
}

async function newestOf(query: Query, column: TimeColumn, from: string, moment: Moment): Promise<Instant[]> {
  const { rows } = await query(`
    select ${seconds('sf_at')} as at
    from (select distinct ${column.sql} from ${from} order by 1 desc limit ${LOADS_SHOWN}) as sf_newest (sf_at)`);
  const times = rows.map(({ at }) => column.loadInstant(at, 'UTC'));
  return newestLoads(times, moment, LOADS_SHOWN);
}

/**
 * After a scan, which gave each group's newest load. The third newest of those bounds the rest, and one more pass finds
 * them. Null if the groups share too few loads for that.
 */
export async function loadsAfterScan(
  query: Query,
  layout: Layout,
  watches: Watch[],
  moment: Moment,
  known: Instant[],
): Promise<Instant[] | null> {
  const { table, where, load } = layout;
  const bound = known[LOADS_SHOWN - 1];
  if (load?.type !== 'timestamptz' || bound === undefined) return null;
  const is = new Conditions(layout, watches, moment);
  const rows = all(where, is.recentEnough(watches), `${load.sql} >= ${load.startingAt(bound, 'UTC')}`, is.seen(load));
  return newestOf(query, load, `${table} where ${rows}`, moment);
}
