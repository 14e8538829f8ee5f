import { type Duration, MINUTE } from '../../freshness/time.js';
import type { Moment, Since, Watch } from '../source.js';
import { Conditions } from '../sql/conditions.js';
import type { Layout, Lookup } from '../sql/engine.js';
import { loadedRows, SEARCHED_ROWS } from '../sql/loads.js';
import { MOST_GROUPS } from '../sql/scan.js';
import { all, textOrNull, valuesList } from '../sql/spelling.js';
import type { TimeColumn } from '../sql/time-column.js';
import { selectTimes } from '../sql/times.js';

// With an index on (show, time): one lookup a show, in a single statement.

/** Earlier loads are looked for this far back, in the rows of this many of the shows that were loaded last. */
const NEWEST_ROWS = 5000;
const LIVELY_SHOWS = 10;
const JUST_LOADED: Duration = 7 * MINUTE;

/** Hops through the index from one show to the next. The values keep their own type, so that lookups use it too. */
function showValuesSql({ table, show }: Layout): string {
  if (!show) return 'sf_shows (sf_show) as (select null::text)';
  const next = (condition: string): string => `(select ${show} from ${table} where ${condition} order by 1 limit 1)`;
  return `
    sf_hops (sf_show) as (
      ${next(`${show} is not null`)}
      union all select ${next(`${show} > sf_show`)} from sf_hops where sf_show is not null),
    sf_shows as (select sf_show from sf_hops where sf_show is not null limit ${MOST_GROUPS + 1})`;
}

/** The same for shows that have been found already. The empty array gives their text the column's type. */
function knownShowsSql({ dialect, table, show }: Layout, keys: readonly string[]): string {
  const values = dialect.literal(`{${keys.map((key) => `"${key.replace(/["\\]/g, '\\$&')}"`)}}`);
  return `sf_shows (sf_show) as (select unnest(array(select ${show} from ${table} where false) || ${values}))`;
}

function newestSql(layout: Layout, watches: readonly Watch[], moment: Moment): string {
  const { dialect, table, where, show, clocks } = layout;
  const is = new Conditions(layout, watches, moment, show && 'sf_show');
  const ofShow = all(show && `${show} = sf_show`, where);
  const watched = watches.map(({ key, edition, owns, zone }) => {
    const bounds = clocks.map((clock) => clock.startingAt(owns.from, zone));
    return `true, ${textOrNull(dialect, key)}, ${textOrNull(dialect, edition)}, ${bounds}`;
  });
  const lookups = clocks.map((clock, at) => {
    const rows = `${table} where sf_watched and ${ofShow} and ${is.ofEdition('sf_edition', `${clock.sql} >= sf_from_${at}`)}`;
    return `
      cross join lateral (select max(${clock.sql}) as sf_max_${at} from ${rows} and ${is.valid(clock)}) as sf_a${at}
      cross join lateral (
        select count(*) filter (where ${is.future(clock)}) as sf_future_${at},
          count(*) filter (where ${is.postdated(clock)}) as sf_postdated_${at}
        from ${rows} and ${is.timedBy(clock)} and ${clock.sql} > coalesce(sf_max_${at}, '-infinity')) as sf_b${at}`;
  });
  const each = (column: (at: number) => string): string[] => clocks.map((_, at) => column(at));
  return `
    with recursive ${showValuesSql(layout)}
    select sf_show::text as sf_key, sf_edition,
      ${each((at) => `${dialect.seconds(`sf_max_${at}`)} as sf_newest_${at}`)},
      ${each((at) => `sf_future_${at}`).join(' + ')} as sf_future,
      ${each((at) => `sf_postdated_${at}`).join(' + ')} as sf_postdated
    from sf_shows
    left join (${valuesList(watched)}) as sf_watches (sf_watched, sf_name, sf_edition, ${each((at) => `sf_from_${at}`)})
      on ${show ? 'sf_name = sf_show::text' : 'true'}
    ${lookups.join('')}
    where sf_watched or (select true from ${table} where ${ofShow} order by ${clocks[0].sql} desc limit 1)`;
}

/** Steps down from one load to the next. If the newest rows show no recent load, older ones may have been loaded again. */
function loadsSql(
  layout: Layout,
  load: TimeColumn,
  watches: Watch[],
  moment: Moment,
  keys: string[],
  count: number,
): string {
  const { dialect, table, show, clocks } = layout;
  const seen = new Conditions(layout, watches, moment).seen(clocks[0]);
  const newestRows = `
    select ${load.sql} as sf_load from ${table}
    where ${all(show && `${show} = sf_show`, loadedRows(layout, load, watches, moment), seen)}
    order by ${clocks[0].sql} desc limit ${NEWEST_ROWS}`;
  const some = (limit: string): string =>
    `lateral (select sf_load from (${newestRows}) as sf_rows ${limit}) as sf_some`;
  const lately = load.startingAt(moment.horizon - JUST_LOADED, watches[0]?.zone ?? 'UTC');
  const searched = `(select max(sf_load) from sf_tips, ${some(`limit ${Math.ceil(SEARCHED_ROWS / watches.length)}`)})`;
  return `
    with recursive ${show ? knownShowsSql(layout, keys) : showValuesSql(layout)},
      sf_tips (sf_show, sf_tip) as materialized (select * from sf_shows, ${some('limit 1')}),
      sf_lively as materialized (select sf_show from sf_tips where sf_tip is not null order by sf_tip desc limit ${LIVELY_SHOWS}),
      sf_loads (sf_at, sf_count) as (
        select case when max(sf_tip) >= ${lately} or ${count === 1} then max(sf_tip) else ${searched} end, 1 from sf_tips
        union all select greatest(
          (select max(sf_tip) from sf_tips where sf_tip < sf_at),
          (select max(sf_load) from sf_lively, ${some('where sf_load < sf_at limit 1')})), sf_count + 1
        from sf_loads where sf_at is not null and sf_count < ${count})
    select ${dialect.seconds('sf_at')} as sf_seconds from sf_loads`;
}

function timesSql(layout: Layout, shows: readonly Since[], moment: Moment): string {
  const { dialect, show, clocks } = layout;
  const is = new Conditions(layout, shows, moment, 'sf_show');
  const since = shows.map(
    ({ key, after, zone }) => `${textOrNull(dialect, key)}, ${clocks.map((clock) => clock.startingAt(after, zone))}`,
  );
  return `
    with recursive ${showValuesSql(layout)}
    select sf_rows.* from sf_shows
    join (${valuesList(since)}) as sf_since (sf_key, ${clocks.map((_, at) => `sf_after_${at}`)}) on sf_key = sf_show::text
    cross join lateral (${selectTimes(layout, is, `${show} = sf_show`, (at) => `sf_after_${at}`)} offset 0) as sf_rows`;
}

export const POSTGRES_LOOKUP: Lookup = {
  newest: async (query, layout, watches, moment) => (await query(newestSql(layout, watches, moment))).rows,
  async loads(query, layout, watches, moment, keys, count) {
    const { load } = layout;
    const { rows } = load ? await query(loadsSql(layout, load, watches, moment, keys, count)) : { rows: [] };
    return rows.flatMap(({ sf_seconds }) => load?.loadInstant(sf_seconds, watches[0]?.zone ?? 'UTC') ?? []);
  },
  timesSql,
};
