import type { Instant } from '../freshness/time.js';
import { json, type Sql, time } from './store.js';

export type Method = 'post' | 'update' | 'pagerduty';

export interface Address {
  /** Rows of one thread go out in order, except that nothing waits for an edit. */
  thread: string;
  method: Method;
  channel: string;
  priority: number;
}

/** How far a notice of several messages has got, and where its first one is. */
export interface Progress {
  sent: number;
  channel: string;
  ts: string;
}

/** A post that may have landed. */
export interface Unsure {
  channel: string;
  threadTs: string | null;
  since: Instant;
  failedLooks: number;
}

export interface OutboxRow<Notice> extends Pick<Address, 'method' | 'channel'> {
  id: number;
  key: string;
  notice: Notice;
  /** Identifies this lease. */
  attempts: number;
  failures: number;
  progress: Progress | null;
  unsure: Unsure | null;
}

type Lease = Pick<OutboxRow<unknown>, 'id' | 'attempts'>;

/** An edit is worded as it is sent, so one that is still waiting serves for the next too. */
export async function enqueue(sql: Sql, to: Address, notice: object, now: Instant): Promise<void> {
  await sql.query(
    `insert into showfresh.outbox (thread, method, channel, priority, notice, created_at, next_attempt_at)
     select $1, $2, $3, $4, $5::text::jsonb, $6, $6
     where $2 <> 'update' or not exists (select from showfresh.outbox where thread = $1 and method = $2 and not leased and unsure is null)`,
    [to.thread, to.method, to.channel, to.priority, json(notice), time(now)],
  );
}

/** Withdraws what a newer notice makes pointless, unless it is being sent or a part is known to be out. Gives how many, with those they replaced. */
export async function withdrawUnsent(sql: Sql, thread: string): Promise<number> {
  const rows = await sql.query<{ earlier: number }>(
    `delete from showfresh.outbox where thread = $1 and not leased and progress is null
     returning (notice ->> 'replaces')::integer as earlier`,
    [thread],
  );
  return rows.reduce((sum, { earlier }) => sum + 1 + earlier, 0);
}

const DUE = `
  from showfresh.outbox o
  where next_attempt_at <= $1 and method = any($2::text[])
    and not exists (
      select from showfresh.outbox earlier
      where earlier.thread = o.thread and earlier.id < o.id and (earlier.method <> 'update' or o.method = 'update'))
    and not exists (select from showfresh.pauses where name in (method, method || ' ' || channel) and until_at > $1)`;

export async function anyDue(sql: Sql, methods: readonly Method[], now: Instant): Promise<boolean> {
  return (await sql.query(`select ${DUE} limit 1`, [time(now), methods])).length > 0;
}

/** Takes the most urgent row that may go now. If the taker dies, it is due again at `leaseUntil`. */
export async function claimNext<Notice>(
  sql: Sql,
  methods: readonly Method[],
  now: Instant,
  leaseUntil: Instant,
): Promise<OutboxRow<Notice> | null> {
  const [row] = await sql.query<OutboxRow<Notice>>(
    `update showfresh.outbox set next_attempt_at = $3, attempts = attempts + 1, leased = true
     where id = (select id ${DUE} order by priority, id limit 1) and next_attempt_at <= $1
     returning id, key, method, channel, notice, attempts, failures, progress, unsure`,
    [time(now), methods, time(leaseUntil)],
  );
  return row ?? null;
}

/** False if another sender has taken the row since. */
export async function renewLease(
  sql: Sql,
  { id, attempts }: Lease,
  until: Instant,
  unsure: Unsure | null,
): Promise<boolean> {
  const rows = await sql.query(
    'update showfresh.outbox set next_attempt_at = $3, unsure = $4::text::jsonb where id = $1 and attempts = $2 returning id',
    [id, attempts, time(until), json(unsure)],
  );
  return rows.length > 0;
}

export async function putBack(
  sql: Sql,
  row: OutboxRow<unknown>,
  nextAttemptAt: Instant,
  error: string | null,
): Promise<void> {
  await sql.query(
    `update showfresh.outbox set leased = false, next_attempt_at = $3, progress = $4::text::jsonb,
       unsure = $5::text::jsonb, last_error = $6, failures = case when $6::text is null then 0 else failures + 1 end
     where id = $1 and attempts = $2`,
    [row.id, row.attempts, time(nextAttemptAt), json(row.progress), json(row.unsure), error],
  );
}

export async function removeSent(sql: Sql, id: number): Promise<void> {
  await sql.query('delete from showfresh.outbox where id = $1', [id]);
}

export async function pause(sql: Sql, method: Method, channel: string | null, until: Instant): Promise<void> {
  await sql.query(
    `insert into showfresh.pauses as p values ($1, $2)
     on conflict (name) do update set until_at = greatest(p.until_at, excluded.until_at)`,
    [channel === null ? method : `${method} ${channel}`, time(until)],
  );
}

export interface Backlog {
  waiting: number;
  oldestAt: Instant | null;
  /** Of the rows whose last attempt failed. */
  oldestFailingAt: Instant | null;
  lastError: string | null;
}

export async function backlog(sql: Sql): Promise<Backlog> {
  const [row] = await sql.query<Backlog>(
    `select count(*) as waiting, min(created_at) as "oldestAt", max(last_error) as "lastError",
       min(created_at) filter (where failures > 0) as "oldestFailingAt"
     from showfresh.outbox`,
  );
  return row ?? { waiting: 0, oldestAt: null, oldestFailingAt: null, lastError: null };
}

export async function threadsWaiting(sql: Sql, method: Method): Promise<Set<string>> {
  const rows = await sql.query<{ thread: string }>('select thread from showfresh.outbox where method = $1', [method]);
  return new Set(rows.map(({ thread }) => thread));
}

/** @param refusedAt Null: the channel has taken a message. */
export async function noteChannel(sql: Sql, channel: string, refusedAt: Instant | null): Promise<void> {
  await sql.query('delete from showfresh.dead_channels where channel = $1', [channel]);
  if (refusedAt === null) return;
  await sql.query('insert into showfresh.dead_channels values ($1, $2) on conflict do nothing', [
    channel,
    time(refusedAt),
  ]);
}

export async function deadChannels(sql: Sql, since: Instant): Promise<string[]> {
  const rows = await sql.query<{ channel: string }>(
    'select channel from showfresh.dead_channels where refused_at >= $1',
    [time(since)],
  );
  return rows.map(({ channel }) => channel);
}
