import type { Instant } from '../freshness/time.js';
import { type Sql, time } from './store.js';

/** How far a notice of several messages has got. */
export interface Progress {
  sent: number;
  channel: string;
  ts: string;
}

export interface OutboxRow<Notice> {
  id: number;
  notice: Notice;
  attempts: number;
  progress: Progress | null;
}

export async function enqueue(sql: Sql, thread: string, priority: number, notice: object, now: Instant): Promise<void> {
  await sql.query(
    `insert into showfresh.outbox (thread, priority, notice, created_at, next_attempt_at)
     values ($1, $2, $3::text::jsonb, $4, $4)`,
    [thread, priority, JSON.stringify(notice), time(now)],
  );
}

/** Takes the most urgent row that heads its thread. If the taker dies, it is due again at `leaseUntil`. */
export async function claimNext<Notice>(
  sql: Sql,
  now: Instant,
  leaseUntil: Instant,
): Promise<OutboxRow<Notice> | null> {
  const [row] = await sql.query<OutboxRow<Notice>>(
    `update showfresh.outbox set next_attempt_at = $2, attempts = attempts + 1
     where id = (
       select id from showfresh.outbox o
       where next_attempt_at <= $1
         and not exists (select from showfresh.outbox earlier where earlier.thread = o.thread and earlier.id < o.id)
       order by priority, id limit 1 for update skip locked)
     returning id, notice, attempts, progress`,
    [time(now), time(leaseUntil)],
  );
  return row ?? null;
}

export async function putBack(sql: Sql, id: number, nextAttemptAt: Instant, progress: Progress | null): Promise<void> {
  await sql.query('update showfresh.outbox set next_attempt_at = $2, progress = $3::text::jsonb where id = $1', [
    id,
    time(nextAttemptAt),
    progress && JSON.stringify(progress),
  ]);
}

export async function removeSent(sql: Sql, id: number): Promise<void> {
  await sql.query('delete from showfresh.outbox where id = $1', [id]);
}
