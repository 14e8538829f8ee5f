import type { Moment, Since, TimesVisitor } from '../source.js';
import { Conditions } from './conditions.js';
import type { Layout, Row, Session } from './engine.js';
import { all } from './spelling.js';

/** Rows' times, in short column names since there may be millions. @param after The bound for each clock. */
export function selectTimes(layout: Layout, is: Conditions, ofShow: string, after: (clock: number) => string): string {
  const { dialect, table, where, show, edition, clocks, load } = layout;
  const columns = [
    show && `${dialect.text(show)} as k`,
    edition && `${dialect.text(edition)} as e`,
    ...clocks.map(({ sql }, at) => `${dialect.seconds(sql)} as t${at}`),
    load && `${dialect.seconds(load.sql)} as l`,
  ].filter(Boolean);
  const timed = clocks.map((clock, at) => all(is.valid(clock), `${clock.sql} >= ${after(at)}`));
  return `select ${columns} from ${table} where ${all(where, ofShow, `(${timed.join(' or ')})`)}`;
}

export function timesSql(layout: Layout, shows: readonly Since[], moment: Moment): string {
  const is = new Conditions(layout, shows, moment);
  return selectTimes(layout, is, is.ofShows(shows), (at) => layout.clocks[at]?.earliestOf(shows) ?? '');
}

export function streamTimes(
  { stream }: Session,
  layout: Layout,
  shows: readonly Since[],
  moment: Moment,
  visit: TimesVisitor,
): Promise<void> {
  const { clocks, load, lookup } = layout;
  const [clock, fallback] = clocks;
  const byKey = new Map(shows.map((show) => [show.key, show]));
  const wholeHistory = shows.some(({ after }) => after === -Infinity);
  // All of a table is quicker to scan than to look up, and its newest rows are not.
  const sqlFor = lookup && layout.show && !wholeHistory ? lookup.timesSql : timesSql;
  const visitRow = ({ k: key = null, e: edition = null, t0, t1, l }: Row): void => {
    const show = byKey.get(key);
    const eventAt = show && (t0 === null ? fallback?.instant(t1, show.zone) : clock.instant(t0, show.zone));
    if (show && typeof eventAt === 'number' && eventAt > show.after) {
      visit(key, edition, eventAt, load?.loadInstant(l, show.zone) ?? null);
    }
  };
  return stream(sqlFor(layout, shows, moment), visitRow, wholeHistory);
}
