import type { Moment, Watch } from '../source.js';
import { all, Conditions, literal } from './conditions.js';
import type { Layout } from './describe.js';
import { seconds } from './time-column.js';

// Both queries give the columns: key, edition, newest_0 (and newest_1), future, postdated.
// Their own names start with sf_, so that they cannot capture a name in the user's SQL.

export const MOST_GROUPS = 50_000;

/** Without a helpful index: one pass over the table, whatever the number of shows. It also gives `loaded`. */
export function scanSql(layout: Layout, watches: readonly Watch[], moment: Moment): string {
  const { table, where, show, edition, clocks, load } = layout;
  const is = new Conditions(layout, watches, moment);
  const groups = [show && 1, edition && 2].filter(Boolean);
  const newest = (sql: string, condition: string): string => seconds(`max(${sql}) filter (where ${condition})`);
  return `
    select ${show ?? 'null'}::text as key, ${edition ?? 'null'}::text as edition,
      ${clocks.map((clock, at) => `${newest(clock.sql, is.valid(clock))} as newest_${at}`)},
      count(*) filter (where ${clocks.map((clock) => is.future(clock)).join(' or ')}) as future,
      count(*) filter (where ${clocks.map((clock) => is.postdated(clock)).join(' or ')}) as postdated,
      ${load ? newest(load.sql, is.seen(load)) : 'null'} as loaded
    from ${table} where ${all(where, is.recentEnough(watches))}
    ${groups.length > 0 ? `group by ${groups}` : ''} limit ${MOST_GROUPS + 1}`;
}

/** Hops through the index from one show to the next. The values keep their own type, so that lookups use it too. */
export function showValuesSql({ table, show }: Layout): string {
  if (!show) return 'sf_shows (sf_show) as (select null::text)';
  const next = (condition: string): string => `(select ${show} from ${table} where ${condition} order by 1 limit 1)`;
  return `
    sf_hops (sf_show) as (
      ${next(`${show} is not null`)}
      union all select ${next(`${show} > sf_show`)} from sf_hops where sf_show is not null),
    sf_shows as (select sf_show from sf_hops where sf_show is not null limit ${MOST_GROUPS + 1})`;
}

/** With an index on (show, time): one lookup a show, in a single statement. */
export function lookupSql(layout: Layout, watches: readonly Watch[], moment: Moment): string {
  const { table, where, show, clocks } = layout;
  const is = new Conditions(layout, watches, moment, 'sf_show');
  const ofShow = all(show && `${show} = sf_show`, where);
  const values = watches.map(({ key, edition, owns, zone }) => {
    const bounds = clocks.map((clock) => clock.startingAt(owns.from, zone));
    return `(true, ${literal(key)}, ${literal(edition)}, ${bounds})`;
  });
  const lookups = clocks.map((clock, at) => {
    const rows = `${table} where sf_watched and ${ofShow} and ${is.ofEdition('sf_edition', `${clock.sql} >= sf_from_${at}`)}`;
    return `
      cross join lateral (select max(${clock.sql}) as sf_newest_${at} from ${rows} and ${is.valid(clock)}) as sf_a${at}
      cross join lateral (
        select count(*) filter (where ${is.future(clock)}) as sf_future_${at},
          count(*) filter (where ${is.postdated(clock)}) as sf_postdated_${at}
        from ${rows} and ${is.timedBy(clock)} and ${clock.sql} > coalesce(sf_newest_${at}, '-infinity')) as sf_b${at}`;
  });
  const each = (column: (at: number) => string): string[] => clocks.map((_, at) => column(at));
  return `
    with recursive ${showValuesSql(layout)}
    select sf_show::text as key, sf_edition as edition,
      ${each((at) => `${seconds(`sf_newest_${at}`)} as newest_${at}`)},
      ${each((at) => `sf_future_${at}`).join(' + ')} as future,
      ${each((at) => `sf_postdated_${at}`).join(' + ')} as postdated
    from sf_shows
    left join (values ${values}) as sf_watches (sf_watched, sf_key, sf_edition, ${each((at) => `sf_from_${at}`)})
      on ${show ? 'sf_key = sf_show::text' : 'true'}
    ${lookups.join('')}
    where sf_watched or (select true from ${table} where ${ofShow} order by ${clocks[0].sql} desc limit 1)`;
}
