import type { Result } from '../freshness/result.js';
import { type Duration, HOUR, type Instant, SECOND, type Span } from '../freshness/time.js';
import { keyColumns, type Sql, time } from './store.js';

export interface Change {
  result: Result;
  at: Instant;
}

/** Lengthens the feed's latest stretch of being watched, or begins another. True if there was no break. */
export async function recordSweep(
  sql: Sql,
  feed: string,
  covers: Span,
  grace: Duration,
  hypothetical: boolean,
): Promise<boolean> {
  const extended = await sql.query(
    `update showfresh.sweeps set until_at = greatest(until_at, $3)
     where feed = $1 and from_at <= $2 and until_at >= $4 and hypothetical = $5 returning feed`,
    [feed, time(covers.from), time(covers.until), time(covers.from - grace), hypothetical],
  );
  if (extended.length > 0) return true;
  await sql.query('insert into showfresh.sweeps values ($1, $2, $3, $4) on conflict do nothing', [
    feed,
    time(covers.from),
    time(covers.until),
    hypothetical,
  ]);
  return false;
}

export async function recordChanges(sql: Sql, changes: readonly Change[], hypothetical: boolean): Promise<void> {
  if (changes.length === 0) return;
  const rows = changes.map(({ result, at }) => ({
    ...keyColumns(result),
    from_at: time(at),
    status: result.status,
    cause: result.cause,
    edition: result.edition,
    rung: result.rung,
    days_to_open: result.daysToOpen,
    window_seconds: result.window && result.window / SECOND,
    last_event_at: time(result.lastEventAt),
    error: result.error,
  }));
  const ended = await sql.query(
    `update showfresh.changes c set until_at = greatest(c.from_at, n.from_at)
     from jsonb_populate_recordset(null::showfresh.changes, $1::text::jsonb) n
     where (c.feed, c.show) = (n.feed, n.show) and c.until_at is null
     returning c.id`,
    [JSON.stringify(rows)],
  );
  await sql.query(
    `insert into showfresh.changes (feed, show, from_at, status_since, status, cause, edition, rung, days_to_open,
       window_seconds, last_event_at, error, hypothetical)
     select n.feed, n.show, n.from_at, coalesce(c.status_since, n.from_at), n.status, n.cause, n.edition, n.rung,
       n.days_to_open, n.window_seconds, n.last_event_at, n.error, $3
     from jsonb_populate_recordset(null::showfresh.changes, $1::text::jsonb) n
     left join showfresh.changes c on c.id = any($2::bigint[]) and (c.feed, c.show, c.status) = (n.feed, n.show, n.status)
       and c.edition is not distinct from n.edition`,
    [JSON.stringify(rows), ended.map(({ id }) => id), hypothetical],
  );
}

export async function dropHypothetical(sql: Sql, feed: string, now: Instant): Promise<void> {
  await sql.query('delete from showfresh.changes where hypothetical and feed = $1', [feed]);
  await sql.query('delete from showfresh.sweeps where hypothetical and feed = $1', [feed]);
  await sql.query('update showfresh.changes set until_at = greatest(from_at, $2) where feed = $1 and until_at > $2', [
    feed,
    time(now),
  ]);
}

/** Counts only a load that moved the feed's newest event on; an empty one would measure quiet, not lag. */
export async function recordLag(sql: Sql, feed: string, eventAt: Instant, loadAt: Instant): Promise<void> {
  await sql.query(
    `with advanced as (
       insert into showfresh.feeds as f (feed, last_event_at) values ($1, $2)
       on conflict (feed) do update set last_event_at = $2 where ($2 <= f.last_event_at) is not true returning feed)
     insert into showfresh.lags as l select feed, $3, 1, $4, $4 from advanced
     on conflict (feed, hour) do update
       set loads = l.loads + 1, total_seconds = l.total_seconds + $4, most_seconds = greatest(l.most_seconds, $4)`,
    [feed, time(eventAt), time(Math.floor(loadAt / HOUR) * HOUR), Math.max(0, loadAt - eventAt) / SECOND],
  );
}

/** Open incidents, raised flags and each check's present state are kept whatever their age. */
export async function pruneHistory(sql: Sql, before: Instant): Promise<void> {
  const statements = [
    'delete from showfresh.changes where until_at < $1',
    'delete from showfresh.sweeps where until_at < $1',
    'delete from showfresh.calendar_changes where at < $1',
    'delete from showfresh.settled_clicks where at < $1',
    'delete from showfresh.lags where hour < $1',
    'delete from showfresh.snoozes where until_at < $1',
    'delete from showfresh.flags where cleared_at < $1',
    `delete from showfresh.incidents i where opened_at < $1 and not exists (
       select from showfresh.incident_checks where incident_id = i.id and (ended_at is null or ended_at >= $1))`,
  ];
  for (const statement of statements) await sql.query(statement, [time(before)]);
}
