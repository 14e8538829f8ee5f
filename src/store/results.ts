import { isDeepStrictEqual } from 'node:util';
import { type CheckId, keyOf, type Result } from '../freshness/result.js';
import type { Instant } from '../freshness/time.js';
import { amongChecks, checkList, type Sql, time } from './store.js';

export interface StoredResult {
  result: Result;
  unknownSweeps: number;
}

export async function latestResults(
  sql: Sql,
  feed: string | null,
  show: string | null = null,
): Promise<StoredResult[]> {
  const feeds = await sql.query<{ common: Result; checks: [Partial<Result>, number][] | null }>(
    `select common, (
       select json_agg(json_build_array(result, unknown_sweeps)) from showfresh.checks c
       where c.feed = f.feed and ($2::text is null or show = $2)) as checks
     from showfresh.feeds f where $1::text is null or feed = $1`,
    [feed, show],
  );
  return feeds.flatMap(({ common, checks }) => {
    // Copying an object that has every key already is several times faster than adding keys to each.
    const blanks = Object.keys(checks?.[0]?.[0] ?? {}).map((key) => [key, undefined]);
    const shared: Result = Object.fromEntries([...blanks, ...Object.entries(common)]);
    return (checks ?? []).map(([own, unknownSweeps]) => ({ result: { ...shared, ...own }, unknownSweeps }));
  });
}

export function resultsOfDownSource(sql: Sql, source: string): Promise<StoredResult[]> {
  return sql.query(
    `select result, unknown_sweeps as "unknownSweeps" from showfresh.latest
     where unknown_sweeps > 0 and result @> $1::text::jsonb order by feed, show`,
    [JSON.stringify({ source, sourceDown: true })],
  );
}

function alike(a: unknown, b: unknown): boolean {
  return a === b || (typeof a === 'object' && isDeepStrictEqual(a, b));
}

/**
 * Stores what a feed's results have in common once, and of the rest only what has changed.
 * Any kept reading is dropped, as these may be newer.
 * @param previous All that was stored of the feed. A check that this sweep lacks stays as it was.
 */
export async function saveResults(
  sql: Sql,
  stored: readonly StoredResult[],
  previous: readonly StoredResult[],
): Promise<void> {
  const swept = new Set(stored.map(({ result }) => keyOf(result)));
  const all = [...stored, ...previous.filter(({ result }) => !swept.has(keyOf(result)))];
  const first = all[0]?.result;
  if (!first) return;
  const keys = Object.keys(first) as (keyof Result)[];
  const differing = keys.filter((key) => all.some(({ result }) => !alike(result[key], first[key])));
  const common = keys.filter((key) => !differing.includes(key));
  const rows = all.map(({ result, unknownSweeps }, at) => {
    const own: Record<string, unknown> = at < stored.length ? {} : { ...result };
    for (const key of differing) own[key] = result[key];
    return { show: result.show ?? '', result: own, sweeps: unknownSweeps };
  });
  await sql.query(
    `with shared as (
       insert into showfresh.feeds (feed, common) values ($1, $2::text::jsonb)
       on conflict (feed) do update set common = excluded.common, kept = null)
     insert into showfresh.checks (feed, show, result, unknown_sweeps)
     select $1, r.* from jsonb_to_recordset($3::text::jsonb) as r (show text, result jsonb, sweeps integer)
     where (select (c.result, c.unknown_sweeps) = (r.result, r.sweeps) from showfresh.checks c where (c.feed, c.show) = ($1, r.show)) is not true
     on conflict (feed, show) do update set result = excluded.result, unknown_sweeps = excluded.unknown_sweeps`,
    [first.feed, JSON.stringify(Object.fromEntries(common.map((key) => [key, first[key]]))), JSON.stringify(rows)],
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
