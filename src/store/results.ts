import type { CheckId, Result } from '../freshness/result.js';
import type { Instant } from '../freshness/time.js';
import { amongChecks, checkList, keyColumns, type Sql, time } from './store.js';

export interface StoredResult {
  result: Result;
  unknownSweeps: number;
}

const SELECT = 'select result, unknown_sweeps as "unknownSweeps" from showfresh.checks';

export function latestResults(sql: Sql, feed: string | null, show: string | null = null): Promise<StoredResult[]> {
  return sql.query(`${SELECT} where ($1::text is null or feed = $1) and ($2::text is null or show = $2)`, [feed, show]);
}

export function resultsOfDownSource(sql: Sql, source: string): Promise<StoredResult[]> {
  return sql.query(`${SELECT} where unknown_sweeps > 0 and result @> $1::text::jsonb order by feed, show`, [
    JSON.stringify({ source, sourceDown: true }),
  ]);
}

export async function saveResults(sql: Sql, stored: readonly StoredResult[]): Promise<void> {
  const rows = stored.map(({ result, unknownSweeps }) => ({ ...keyColumns(result), result, sweeps: unknownSweeps }));
  await sql.query(
    `insert into showfresh.checks (feed, show, result, unknown_sweeps)
     select * from jsonb_to_recordset($1::text::jsonb) as r (feed text, show text, result jsonb, sweeps integer)
     on conflict (feed, show) do update set result = excluded.result, unknown_sweeps = excluded.unknown_sweeps`,
    [JSON.stringify(rows)],
  );
}

export function storedChecks(sql: Sql): Promise<CheckId[]> {
  return sql.query(`select feed, nullif(show, '') as show from showfresh.checks`);
}

/** Their history stays, and stops here. */
export async function forgetChecks(sql: Sql, checks: readonly CheckId[], now: Instant): Promise<void> {
  await sql.query(`delete from showfresh.checks where ${amongChecks('$1')}`, [checkList(checks)]);
  await sql.query(
    `update showfresh.changes set until_at = greatest(from_at, $2) where until_at is null and ${amongChecks('$1')}`,
    [checkList(checks), time(now)],
  );
}
