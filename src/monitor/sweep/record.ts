import { type Config, patienceFor } from '../../config/config.js';
import { CLOCK_SKEW } from '../../freshness/reading.js';
import { keyOf, lastReadAt, type Result } from '../../freshness/result.js';
import { type Instant, iso } from '../../freshness/time.js';
import { InputError } from '../../input/problems.js';
import { type Change, dropHypothetical, recordChanges, recordLag, recordSweep } from '../../store/record.js';
import { latestResults, type StoredResult, saveResults } from '../../store/results.js';
import type { Sql } from '../../store/store.js';
import { shelfLife } from '../monitor.js';

function differs(before: Result, after: Result): boolean {
  return (['status', 'cause', 'edition', 'rung'] as const).some((key) => before[key] !== after[key]);
}

/**
 * Stores one sweep of a whole feed. Null if a newer sweep got there first.
 * @param present The real time, where the results are a replay of another instant.
 */
export async function recordResults(
  sql: Sql,
  config: Config,
  results: readonly Result[],
  present: Instant | null = null,
): Promise<StoredResult[] | null> {
  const [first] = results;
  if (!first) return [];
  const { feed, checkedAt: now } = first;
  const previous = new Map((await latestResults(sql, feed)).map((stored) => [keyOf(stored.result), stored]));
  const recordedAt = Math.max(...[...previous.values()].map(({ result }) => result.checkedAt));
  if (recordedAt > now) {
    if (present !== null) {
      throw new InputError(`${feed} has results recorded up to ${iso(recordedAt)}, so ${iso(now)} cannot be added.`);
    }
    const longestSweep = CLOCK_SKEW + patienceFor(config, first.source);
    if (recordedAt - now <= longestSweep) return null;
    // What is stored lies ahead of the clock. It must not stand in for the present.
    await dropHypothetical(sql, feed, now);
    previous.clear();
  }

  const readAt = Math.max(...[...previous.values()].map(({ result }) => lastReadAt(result)));
  // Another process may have asked the source since this one recalled its answer.
  if (results.some((result) => (result.readAt ?? Infinity) < readAt)) return null;

  const hypothetical = present !== null && now > present;
  const covers = { from: now, until: now + config.checkEvery };
  const unbroken = await recordSweep(sql, feed, covers, shelfLife(config) - config.checkEvery, hypothetical);
  const changes: Change[] = [];
  const stored = results.map((result): StoredResult => {
    const before = previous.get(keyOf(result));
    if (!before || differs(before.result, result)) {
      // A check turned stale when its deadline passed, not when that was noticed.
      const turned = unbroken && before && result.status === 'stale' && before.result.status !== 'stale';
      changes.push({ result, at: turned ? Math.max(result.dueAt ?? now, before.result.checkedAt) : now });
    }
    return { result, unknownSweeps: result.status === 'unknown' ? (before?.unknownSweeps ?? 0) + 1 : 0 };
  });
  await recordChanges(sql, changes, hypothetical);

  const newestEvent = Math.max(...results.map(({ lastEventAt }) => lastEventAt ?? -Infinity));
  const newestLoad = results.find(({ loads }) => loads.times.length > 0)?.loads.times[0];
  const timedByLoad = first.notes.some(({ kind }) => kind === 'load_time_only');
  const justLoaded = newestLoad !== undefined && unbroken && newestLoad > readAt - CLOCK_SKEW;
  const showsLag = justLoaded && Number.isFinite(newestEvent) && !timedByLoad && !hypothetical;
  await Promise.all([
    saveResults(sql, stored, [...previous.values()]),
    showsLag && recordLag(sql, feed, newestEvent, newestLoad),
  ]);
  return stored;
}
