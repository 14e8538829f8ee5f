import type { Duration, Instant } from '../freshness/time.js';
import { type Sql, time } from './store.js';

export async function makeFeedsDue(sql: Sql, feeds: readonly string[]): Promise<void> {
  await sql.query(
    `insert into showfresh.feeds (feed) select unnest($1::text[]) on conflict (feed) do update set next_sweep_at = null`,
    [feeds],
  );
}

/** Takes the feeds whose sweep is due. Due times fall on a grid, so that wake-ups a moment late add no drift. */
export async function claimFeeds(sql: Sql, feeds: readonly string[], now: Instant, every: Duration): Promise<string[]> {
  const next = (Math.floor(now / every) + 1) * every;
  // A due time beyond the next one means that the clock was set back.
  const rows = await sql.query<{ feed: string }>(
    `update showfresh.feeds set next_sweep_at = $3
     where feed = any($1::text[]) and (next_sweep_at is null or next_sweep_at <= $2 or next_sweep_at > $4)
     returning feed`,
    [feeds, time(now), time(next), time(next + every)],
  );
  return rows.map(({ feed }) => feed);
}

/** A new store owes nothing for the time before it began. */
export async function beginSchedules(sql: Sql, names: readonly string[], now: Instant): Promise<void> {
  await sql.query('insert into showfresh.schedules select unnest($1::text[]), $2 on conflict do nothing', [
    names,
    time(now),
  ]);
}

export async function coveredUntil(sql: Sql): Promise<Map<string, Instant>> {
  const rows = await sql.query<{ name: string; at: Instant }>(
    'select name, covered_until as at from showfresh.schedules',
  );
  return new Map(rows.map(({ name, at }) => [name, at]));
}

/** False if another process got there first. */
export async function advanceSchedule(sql: Sql, name: string, from: Instant, until: Instant): Promise<boolean> {
  const rows = await sql.query(
    'update showfresh.schedules set covered_until = $3 where name = $1 and covered_until = $2 returning name',
    [name, time(from), time(until)],
  );
  return rows.length > 0;
}
