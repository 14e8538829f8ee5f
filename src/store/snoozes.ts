import type { CheckId } from '../freshness/result.js';
import type { Instant } from '../freshness/time.js';
import type { Snooze } from '../triage/snooze.js';
import { amongChecks, checkList, keyColumns, type Sql, time } from './store.js';

const COLUMNS = `feed, nullif(show, '') as show, from_at as "from", until_at as until, set_by as by, reason`;

/** Each check's latest snooze, over or not. */
export function latestSnoozes(sql: Sql, feeds: readonly string[]): Promise<Snooze[]> {
  return sql.query(
    `select distinct on (s.feed, s.show) ${COLUMNS} from showfresh.snoozes s
     where feed = any($1::text[]) order by s.feed, s.show, until_at desc`,
    [feeds],
  );
}

export function activeSnoozes(sql: Sql, now: Instant): Promise<Snooze[]> {
  return sql.query(`select ${COLUMNS} from showfresh.snoozes where until_at > $1 order by until_at, id`, [time(now)]);
}

/** @param announce False when a new snooze takes their place. */
export function endSnoozes(sql: Sql, checks: readonly CheckId[], now: Instant, announce: boolean): Promise<Snooze[]> {
  return sql.query(
    `update showfresh.snoozes set until_at = $2, end_announced = $3
     where until_at > $2 and ${amongChecks('$1')} returning ${COLUMNS}`,
    [checkList(checks), time(now), !announce],
  );
}

export async function addSnoozes(sql: Sql, snoozes: readonly Snooze[]): Promise<void> {
  const rows = snoozes.map((snooze) => ({
    ...keyColumns(snooze),
    from_at: time(snooze.from),
    until_at: time(snooze.until),
    set_by: snooze.by,
    reason: snooze.reason,
  }));
  await sql.query(
    `insert into showfresh.snoozes (feed, show, from_at, until_at, set_by, reason)
     select feed, show, from_at, until_at, set_by, reason
     from jsonb_populate_recordset(null::showfresh.snoozes, $1::text::jsonb)`,
    [JSON.stringify(rows)],
  );
}

/** Each ended snooze is handed out once. */
export function takeEndedSnoozes(sql: Sql, feed: string, now: Instant): Promise<Snooze[]> {
  return sql.query(
    `update showfresh.snoozes set end_announced = true
     where feed = $1 and until_at <= $2 and not end_announced returning ${COLUMNS}`,
    [feed, time(now)],
  );
}
