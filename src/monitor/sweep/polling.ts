import { checksOf } from '../../checks/checks.js';
import { type Answered, type Evaluation, evaluateFeed, fingerprint, liveMoment } from '../../checks/evaluate.js';
import type { Config, Feed } from '../../config/config.js';
import { redacted } from '../../config/secrets.js';
import { needsAttention, type Result } from '../../freshness/result.js';
import { type Duration, type Instant, MINUTE, SECOND, type Span } from '../../freshness/time.js';
import { keptReading } from '../../store/due.js';
import { incidentsSince } from '../../store/incidents.js';
import { latestSnoozes } from '../../store/snoozes.js';
import { isOpen } from '../../triage/incident.js';
import { followUp } from '../../triage/paging.js';
import type { Monitor } from '../monitor.js';

// A feed is judged at every sweep, but its source need not be asked at each. New rows can only make a check fresher,
// so an earlier answer stands until it would change a status, and then the source is asked at once.

/** A source's answer, and what followed from it. */
export interface Kept extends Answered {
  until: Instant;
  statuses: string;
  /** Replicas differ in their config while a new one is rolled out. */
  settings: string;
}

const RESTS_A_WINDOW = 100;
/** From a sweep's start to its paging, where it asks no source. */
const LONGEST_SWEEP: Duration = 10 * SECOND;
const LONGEST_REST: Duration = 30 * MINUTE;

export function sweepEvery({ checkEvery }: Config, feed: Feed): Duration {
  return Math.min(checkEvery, feed.checkEvery ?? Infinity);
}

/** Files cost nothing to look at, and whoever sweeps every few seconds wants each sweep to be real. */
function mayRest({ checkEvery, sources }: Config, feed: Feed): boolean {
  if (feed.checkEvery !== null) return feed.checkEvery > checkEvery;
  return checkEvery >= MINUTE && 'url' in (sources.get(feed.source) ?? {});
}

function restAfter(feed: Feed, results: readonly Result[]): Duration {
  if (feed.checkEvery !== null) return feed.checkEvery;
  if (results.some(needsAttention)) return 0;
  return Math.min(LONGEST_REST, ...results.map(({ warn, window }) => (warn ?? window ?? Infinity) / RESTS_A_WINDOW));
}

function settingsOf({ sources }: Config, feed: Feed): string {
  return fingerprint([feed, redacted(JSON.stringify(sources.get(feed.source)))]);
}

function statusesOf(results: readonly Result[]): string {
  return results.map(({ status, paused }) => `${status}${paused ? ' paused' : ''}`).join();
}

/** Nobody is disturbed on an old answer: the feed may have recovered since. */
async function wouldDisturb(
  { store, config }: Monitor,
  feed: Feed,
  results: readonly Result[],
  span: Span,
): Promise<boolean> {
  if (!results.some(({ status, tier }) => status === 'stale' && tier === 'page')) return false;
  const snoozes = await latestSnoozes(store, [feed.name]);
  const incidents = (await incidentsSince(store, span.until, [feed.name])).filter(isOpen);
  return (
    snoozes.some(({ until }) => span.from < until && until <= span.until) ||
    incidents.some((incident) => followUp(incident, config.paging, snoozes, span.until))
  );
}

/**
 * Evaluates a feed, and gives what to keep for its next sweep.
 * @param insist Ask the source, however lately it answered.
 */
export async function poll(
  monitor: Monitor,
  feed: Feed,
  now: Instant,
  insist: boolean,
): Promise<Evaluation & { kept: Kept | null }> {
  const { config, store } = monitor;
  const checks = checksOf(monitor, [feed]);
  const resting = mayRest(config, feed);
  const kept = resting && !insist ? await keptReading<Kept>(store, feed.name) : null;
  // Sweeps begin a moment late by varying amounts, so the nearest one counts.
  if (
    kept &&
    kept.at <= now &&
    now + config.checkEvery / 2 < kept.until &&
    kept.settings === settingsOf(config, feed)
  ) {
    const recalled = await evaluateFeed(monitor, feed, checks, now, liveMoment(now), kept);
    const unchanged = recalled.answered === kept && statusesOf(recalled.results) === kept.statuses;
    const sinceAnswer = { from: kept.at, until: now + LONGEST_SWEEP };
    if (unchanged && !(await wouldDisturb(monitor, feed, recalled.results, sinceAnswer))) return { ...recalled, kept };
  }
  const evaluation = await evaluateFeed(monitor, feed, checks, now);
  const { answered, results } = evaluation;
  const rest = resting ? restAfter(feed, results) : 0;
  const worthKeeping = answered !== null && rest > config.checkEvery;
  return {
    ...evaluation,
    kept: worthKeeping
      ? { ...answered, until: now + rest, statuses: statusesOf(results), settings: settingsOf(config, feed) }
      : null,
  };
}
