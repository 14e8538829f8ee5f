import type { Feed } from '../../config/config.js';
import type { Note } from '../../freshness/reading.js';
import type { Instant } from '../../freshness/time.js';
import { timeText } from '../../freshness/words.js';
import type { Moment, Watch } from '../source.js';
import { all, Conditions } from './conditions.js';
import { enclosed, type Layout } from './describe.js';
import type { Query } from './session.js';
import { seconds, type TimeColumn } from './time-column.js';

/** Rows of one load may be stamped some way apart. */
const ONE_LOAD = "interval '10 minutes'";

interface Loaded {
  /** SQL for the loads, with the columns sf_at, sf_hash and, where they are rows, sf_event. */
  sql: string;
  time: TimeColumn;
}

async function notesOn(query: Query, { sql, time }: Loaded, zone: string): Promise<Note[]> {
  const { rows } = await query(`
    with sf_loaded as not materialized (${sql}), sf_last as (select * from sf_loaded order by sf_at desc limit 1)
    select ${seconds('min(l.sf_at) filter (where l.sf_hash = n.sf_hash and l.sf_at < n.sf_at - sf_apart)')} as first_at,
      ${seconds('min(n.sf_at)')} as last_at,
      max(l.sf_event) filter (where l.sf_at >= n.sf_at - sf_apart) <= max(l.sf_event) filter (where l.sf_at < n.sf_at - sf_apart) as stalled
    from sf_loaded l, sf_last n, (select ${ONE_LOAD} as sf_apart) as sf_rule`);
  const [first, last] = [rows[0]?.first_at, rows[0]?.last_at].map((value) => time.loadInstant(value, zone));
  const named = (at: Instant): string => `load of ${timeText(at, zone)}`;
  if (first && last)
    return [{ kind: 'repeated_file', text: `The ${named(last)} has the same file as the ${named(first)}.` }];
  return last && rows[0]?.stalled === 't'
    ? [{ kind: 'no_advance', text: `The ${named(last)} has no row newer than the loads before it.` }]
    : [];
}

/** Looks for a file that was loaded twice, where the table or its load log keeps each file's hash. */
export function repeatsInRows(query: Query, layout: Layout, watches: Watch[], moment: Moment): Promise<Note[]> {
  const { table, where, hash, load, clocks } = layout;
  if (!hash || !load) return Promise.resolve([]);
  const rows = all(where, new Conditions(layout, watches, moment).seen(load));
  const sql = `select ${load.sql} as sf_at, ${hash} as sf_hash, ${clocks[0].sql} as sf_event from ${table} where ${rows}`;
  return notesOn(query, { sql, time: load }, watches[0]?.zone ?? 'UTC');
}

export function repeatsInLog(
  query: Query,
  { loadLog }: Feed,
  time: TimeColumn,
  moment: Moment,
  zone: string,
): Promise<Note[]> {
  // A load that found no file has no hash.
  const sql = `
    select sf_at, hash as sf_hash, null::date as sf_event from ${enclosed(loadLog ?? '')} as sf_log (sf_at)
    where hash is not null and sf_at <= ${time.upTo(moment.horizon, zone)}`;
  return notesOn(query, { sql, time }, zone);
}
