import type { Reading } from '../../freshness/reading.js';
import { addToReading, type Moment, type Watch } from '../source.js';
import { Conditions } from './conditions.js';
import type { Layout, Row } from './engine.js';
import { all } from './spelling.js';

export const MOST_GROUPS = 50_000;

/**
 * One pass over the table, whatever the number of shows.
 * It gives sf_key, sf_edition, sf_newest_0 (and sf_newest_1), sf_future, sf_postdated and sf_loaded.
 */
export function scanSql(layout: Layout, watches: readonly Watch[], moment: Moment): string {
  const { dialect, table, where, show, edition, clocks, load } = layout;
  const is = new Conditions(layout, watches, moment);
  const groups = [show && 1, edition && 2].filter(Boolean);
  const newest = (sql: string, condition: string): string =>
    dialect.seconds(`max(case when ${condition} then ${sql} end)`);
  const count = (conditions: string[]): string => `count(case when ${conditions.join(' or ')} then 1 end)`;
  return `
    select ${dialect.text(show ?? 'null')} as sf_key, ${dialect.text(edition ?? 'null')} as sf_edition,
      ${clocks.map((clock, at) => `${newest(clock.sql, is.valid(clock))} as sf_newest_${at}`)},
      ${count(clocks.map((clock) => is.future(clock)))} as sf_future,
      ${count(clocks.map((clock) => is.postdated(clock)))} as sf_postdated,
      ${load ? newest(load.sql, is.seen(load)) : 'null'} as sf_loaded
    from ${table} where ${all(where, is.recentEnough(watches))}
    ${groups.length > 0 ? `group by ${groups}` : ''} limit ${MOST_GROUPS + 1}`;
}

/** One for each watch, from the rows of a scan. */
export function readingsOf({ clocks }: Layout, watches: readonly Watch[], rows: readonly Row[]): Reading[] {
  const rowsByKey = new Map<string | null, Row[]>();
  for (const row of rows) {
    const group = rowsByKey.get(row.sf_key ?? null) ?? [];
    group.push(row);
    rowsByKey.set(row.sf_key ?? null, group);
  }
  return watches.map((watch) => {
    const reading: Reading = {
      lastEventAt: null,
      dateOnly: clocks[0].type === 'date',
      futureRows: 0,
      postdatedRows: 0,
    };
    for (const row of rowsByKey.get(watch.key) ?? []) {
      for (const [at, clock] of clocks.entries()) {
        addToReading(reading, watch, {
          edition: row.sf_edition ?? null,
          newest: clock.instant(row[`sf_newest_${at}`], watch.zone),
          dateOnly: clock.type === 'date',
          futureRows: at === 0 ? Number(row.sf_future) : 0,
          postdatedRows: at === 0 ? Number(row.sf_postdated) : 0,
        });
      }
    }
    return reading;
  });
}
