import { randomUUID } from 'node:crypto';
import type { Feed } from '../config/config.js';
import { findingText, PLAIN } from '../freshness/explain.js';
import type { Result } from '../freshness/result.js';
import { type Duration, type Instant, iso, MINUTE, SECOND, type Span } from '../freshness/time.js';
import { PERIODS } from './manifest.js';

/** The version of dbt whose file this one is modelled on. */
const DBT_VERSION = '1.11.7';
/** What dbt writes for a table with no rows. */
const NO_ROWS: Instant = Date.parse('0001-01-01T00:00:00Z');
const STATUSES = { fresh: 'pass', idle: 'pass', warning: 'warn', stale: 'error' } as const;

/** dbt counts in whole minutes at the finest. */
function threshold(duration: Duration | null): { count: number | null; period: string | null } {
  if (duration === null) return { count: null, period: null };
  const [period, length] = Object.entries(PERIODS).find(([, each]) => duration % each === 0) ?? ['minute', MINUTE];
  return { count: Math.ceil(duration / length), period };
}

function resultJson(result: Result, feed: Feed | undefined, { from, until }: Span): object {
  const { status, show, edition, daysToOpen, cause, checkedAt } = result;
  const id = feed?.dbtId ?? `source.showfresh.${result.source}.${result.feed}`;
  const unique_id = feed?.showColumn ? `${id}.${show}` : id;
  if (status === 'unknown') return { unique_id, error: result.error, status: 'runtime error' };
  const newest = result.lastEventAt ?? NO_ROWS;
  const details = { _message: findingText(result, PLAIN), status, cause, show, edition, days_to_open: daysToOpen };
  return {
    unique_id,
    max_loaded_at: iso(newest).replace('Z', '+00:00').replace('.000+', '+'),
    snapshotted_at: iso(checkedAt).replace('Z', '+00:00'),
    max_loaded_at_time_ago_in_s: Math.max(0, checkedAt - newest) / SECOND,
    status: STATUSES[status],
    criteria: {
      warn_after: threshold(result.warn),
      error_after: threshold(result.window),
      filter: feed?.where ?? null,
    },
    adapter_response: Object.fromEntries(
      Object.entries(details).flatMap(([key, value]) => (value === null ? [] : [[key, String(value)]])),
    ),
    // dbt writes both steps.
    timing: [
      { name: 'compile', started_at: iso(from), completed_at: iso(from) },
      { name: 'execute', started_at: iso(from), completed_at: iso(until) },
    ],
    thread_id: 'showfresh',
    execution_time: (until - from) / SECOND,
  };
}

/** dbt's sources.json, version 3. @param run When the checks were really made. */
export function sourcesJson(results: readonly Result[], feeds: readonly Feed[], run: Span): string {
  const byName = new Map(feeds.map((feed) => [feed.name, feed]));
  const metadata = {
    dbt_schema_version: 'https://schemas.getdbt.com/dbt/sources/v3.json',
    dbt_version: DBT_VERSION,
    generated_at: iso(run.until),
    invocation_id: randomUUID(),
    invocation_started_at: iso(run.from),
    env: { generated_by: 'showfresh' },
  };
  const listed = results.map((result) => resultJson(result, byName.get(result.feed), run));
  return JSON.stringify({ metadata, results: listed, elapsed_time: (run.until - run.from) / SECOND }, null, 2);
}
