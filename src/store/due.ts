import { CLOCK_SKEW } from '../freshness/reading.js';
import type { Duration, Instant } from '../freshness/time.js';
import { json, type Sql, time } from './store.js';

export async function makeFeedsDue(sql: Sql, feeds: readonly string[]): Promise<void> {
  await sql.query(
    `insert into showfresh.feeds (feed) select unnest($1::text[]) on conflict (feed) do update set next_sweep_at = null, kept = null`,
    [feeds],
  );
}

/** Takes some of the feeds whose sweep is due. Due times fall on a grid, so that wake-ups a moment late add no drift. */
export async function claimFeeds(
  sql: Sql,
  feeds: readonly { name: string; every: Duration }[],
  most: number,
  now: Instant,
): Promise<string[]> {
  const wanted = feeds.map(({ name, every }, place) => {
    const next = (Math.floor(now / every) + 1) * every;
    // A due time well beyond the next one means that the clock was set back.
    return { feed: name, place, next: time(next), beyond: time(next + every + CLOCK_SKEW) };
  });
  const rows = await sql.query<{ feed: string }>(
    `update showfresh.feeds f set next_sweep_at = due.next
     from (
       select feed, next from showfresh.feeds
       join jsonb_to_recordset($1::text::jsonb) as w (feed text, place integer, next timestamptz, beyond timestamptz) using (feed)
       where next_sweep_at is null or next_sweep_at <= $2 or next_sweep_at > beyond
       order by place limit $3 for update of feeds skip locked) due
     where f.feed = due.feed returning f.feed`,
    [JSON.stringify(wanted), time(now), most],
  );
  return rows.map(({ feed }) => feed);
}

export interface Swept {
  at: Instant;
  kept: object | null;
  /** Null: as they were. */
  strangers: readonly object[] | null;
}

/** Gives when any feed was last swept before this. */
export async function markSwept(sql: Sql, feed: string, { at, kept, strangers }: Swept): Promise<Instant | null> {
  const [row] = await sql.query<{ before: Instant | null }>(
    `update showfresh.feeds set swept_at = $2, kept = $3::text::jsonb, strangers = coalesce($4::text::jsonb, strangers)
     where feed = $1 returning (select max(swept_at) from showfresh.feeds) as before`,
    [feed, time(at), json(kept), json(strangers)],
  );
  return row?.before ?? null;
}

export async function keptReading<Kept>(sql: Sql, feed: string): Promise<Kept | null> {
  return (
    (await sql.query<{ kept: Kept | null }>('select kept from showfresh.feeds where feed = $1', [feed]))[0]?.kept ??
    null
  );
}

/** When a running bot last finished a sweep of each feed. */
export async function sweptAt(sql: Sql): Promise<Map<string, Instant>> {
  const rows = await sql.query<{ feed: string; at: Instant }>(
    'select feed, swept_at as at from showfresh.feeds where swept_at is not null',
  );
  return new Map(rows.map(({ feed, at }) => [feed, at]));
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
