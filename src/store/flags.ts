import { type CheckId, keyOf } from '../freshness/result.js';
import type { Instant } from '../freshness/time.js';
import type { Flag } from '../triage/strikes.js';
import { amongChecks, checkList, type Sql, time } from './store.js';

const COLUMNS = `id, feed, nullif(show, '') as show, raised_at as "raisedAt", strikes, proposal, result`;

export function raisedFlags(sql: Sql): Promise<Flag[]> {
  return sql.query(`select ${COLUMNS} from showfresh.flags where cleared_at is null order by id`);
}

/** A flag that is already raised gets the newer evidence. */
export function raiseFlag(
  sql: Sql,
  { result, strikes, proposal }: Pick<Flag, 'result' | 'strikes' | 'proposal'>,
  now: Instant,
): Promise<Flag[]> {
  return sql.query(
    `insert into showfresh.flags (feed, show, raised_at, strikes, proposal, result)
     values ($1, $2, $3, $4::text::jsonb, $5::text::jsonb, $6::text::jsonb)
     on conflict (feed, show) where cleared_at is null do update set strikes = excluded.strikes, proposal = excluded.proposal
     returning ${COLUMNS}`,
    [result.feed, result.show ?? '', time(now), ...[strikes, proposal, result].map((value) => JSON.stringify(value))],
  );
}

/** Returns those that were still raised. `byHand` is null when the flag fell by itself. */
export function clearFlags(
  sql: Sql,
  ids: readonly number[],
  byHand: { by: string; reason: string } | null,
  now: Instant,
): Promise<Flag[]> {
  return sql.query(
    `update showfresh.flags set cleared_at = $2, cleared_by = $3, reason = $4
     where id = any($1::bigint[]) and cleared_at is null returning ${COLUMNS}`,
    [ids, time(now), byHand?.by ?? null, byHand?.reason ?? null],
  );
}

/** When a person last cleared each check's flag, by the check's key. */
export async function lastClearedByHand(sql: Sql, checks: readonly CheckId[]): Promise<Map<string, Instant>> {
  const rows = await sql.query<CheckId & { at: Instant }>(
    `select feed, nullif(show, '') as show, max(cleared_at) as at from showfresh.flags
     where cleared_by is not null and ${amongChecks('$1')} group by feed, show`,
    [checkList(checks)],
  );
  return new Map(rows.map((row) => [keyOf(row), row.at]));
}
