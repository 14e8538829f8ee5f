import type { Moment, Since, TimesVisitor } from '../source.js';
import { all, Conditions, literal } from './conditions.js';
import type { Layout } from './describe.js';
import { showValuesSql } from './newest-sql.js';
import type { Query } from './session.js';
import { seconds } from './time-column.js';

const ROWS_A_FETCH = 20_000;

function timesSql(layout: Layout, shows: readonly Since[], moment: Moment): string {
  const { table, where, show, edition, clocks, load } = layout;
  // All of a table is quicker to scan than to look up, and its newest rows are not.
  const lookUp = layout.indexed && show && shows.every(({ after }) => after > -Infinity);
  const is = new Conditions(layout, shows, moment, lookUp ? 'sf_show' : show);
  const columns = [
    show && `${show}::text as k`,
    edition && `${edition}::text as e`,
    ...clocks.map(({ sql }, at) => `${seconds(sql)} as t${at}`),
    load && `${seconds(load.sql)} as l`,
  ].filter(Boolean);
  const select = (...conditions: (string | null)[]): string =>
    `select ${columns} from ${table} where ${all(where, ...conditions)}`;
  const timed = (after: (at: number) => string): string =>
    `(${clocks.map((clock, at) => all(is.valid(clock), `${clock.sql} >= ${after(at)}`)).join(' or ')})`;
  if (!lookUp) {
    const earliest = shows.reduce((a, b) => (b.after < a.after ? b : a));
    const after = (at: number): string =>
      `least(${[...new Set(shows.map(({ zone }) => clocks[at]?.startingAt(earliest.after, zone)))]})`;
    return select(show && `${show}::text in (${shows.map(({ key }) => literal(key))})`, timed(after));
  }
  const values = shows.map(
    ({ key, after, zone }) => `(${literal(key)}, ${clocks.map((clock) => clock.startingAt(after, zone))})`,
  );
  return `
    with recursive ${showValuesSql(layout)}
    select sf_rows.* from sf_shows
    join (values ${values}) as sf_since (sf_key, ${clocks.map((_, at) => `sf_after_${at}`)}) on sf_key = sf_show::text
    cross join lateral (${select(
      `${show} = sf_show`,
      timed((at) => `sf_after_${at}`),
    )} offset 0) as sf_rows`;
}

/** Streams through a cursor, so that neither memory nor the time limit bounds the table's size. */
export async function streamTimes(
  query: Query,
  layout: Layout,
  shows: readonly Since[],
  moment: Moment,
  visit: TimesVisitor,
): Promise<void> {
  const { clocks, load } = layout;
  const [clock, fallback] = clocks;
  const byKey = new Map(shows.map((show) => [show.key, show]));
  await query(`declare sf_times no scroll cursor for ${timesSql(layout, shows, moment)}`);
  for (let more = true; more; ) {
    const { rows } = await query(`fetch ${ROWS_A_FETCH} from sf_times`);
    for (const { k: key = null, e: edition = null, t0, t1, l } of rows) {
      const show = byKey.get(key);
      const eventAt = show && (t0 === null ? fallback?.instant(t1, show.zone) : clock.instant(t0, show.zone));
      if (show && typeof eventAt === 'number' && eventAt > show.after) {
        visit(key, edition, eventAt, load?.loadInstant(l, show.zone) ?? null);
      }
    }
    more = rows.length === ROWS_A_FETCH;
  }
}
