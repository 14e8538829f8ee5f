import type { Note } from '../../freshness/reading.js';
import { type Duration, type Instant, MINUTE } from '../../freshness/time.js';
import { timeText } from '../../freshness/words.js';
import type { Moment, Watch } from '../source.js';
import { Conditions } from './conditions.js';
import type { Layout, Query } from './engine.js';
import { all } from './spelling.js';

/** Rows of one load may be stamped some way apart. */
const ONE_LOAD: Duration = 10 * MINUTE;

/** Looks for a file that was loaded twice, where a table or a load log keeps each file's hash. */
export async function repeatsIn(query: Query, layout: Layout, watches: Watch[], moment: Moment): Promise<Note[]> {
  const { dialect, table, where, hash, load, clocks } = layout;
  if (!hash || !load) return [];
  const rows = `${table} where ${all(where, new Conditions(layout, watches, moment).seen(load))}`;
  const earlier = `${load.sql} < sf_began`;
  const newestEvent = (condition: string): string => `max(case when ${condition} then ${clocks[0].sql} end)`;
  const { rows: found } = await query(`
    select ${dialect.seconds(`min(case when ${dialect.text(hash)} = sf_hash and ${earlier} then ${load.sql} end)`)} as sf_first,
      ${dialect.seconds(`max(${load.sql})`)} as sf_last,
      case when ${newestEvent(`${load.sql} >= sf_began`)} <= ${newestEvent(earlier)} then 1 end as sf_stalled
    from (
      select ${dialect.later(load, -ONE_LOAD)} as sf_began, ${dialect.text(hash)} as sf_hash
      from ${rows} order by ${load.sql} desc, 2 limit 1) as sf_newest
    cross join ${rows}`);
  const zone = watches[0]?.zone ?? 'UTC';
  const [first, last] = [found[0]?.sf_first, found[0]?.sf_last].map((value) => load.loadInstant(value, zone));
  const named = (at: Instant): string => `load of ${timeText(at, zone)}`;
  if (first && last)
    return [{ kind: 'repeated_file', text: `The ${named(last)} has the same file as the ${named(first)}.` }];
  return last && found[0]?.sf_stalled
    ? [{ kind: 'no_advance', text: `The ${named(last)} has no row newer than the loads before it.` }]
    : [];
}
