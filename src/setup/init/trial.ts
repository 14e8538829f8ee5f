import { readPasts } from '../../checks/arrivals.js';
import type { Check } from '../../checks/checks.js';
import { replayMoment } from '../../checks/evaluate.js';
import type { Calendar } from '../../freshness/calendar.js';
import { withoutBackfill } from '../../freshness/hindsight/backfill.js';
import { type Candidate, candidatesFor } from '../../freshness/hindsight/choose.js';
import type { Instant } from '../../freshness/time.js';
import type { Sources } from '../../sources/open.js';
import { type Draft, feedOf } from './draft.js';

/**
 * Tries each kind of expectation on a feed's history.
 * @param shows The calendar, or until it has been filled in, the shows that the feed has.
 */
export async function tryOnHistory(
  sources: Sources,
  draft: Draft,
  shows: Calendar | string[],
  homeZone: string,
  now: Instant,
): Promise<Candidate[]> {
  const feed = feedOf(draft);
  const known: Calendar = Array.isArray(shows) ? new Map(shows.map((show) => [show, []])) : shows;
  const checks = (feed.showColumn ? [...known] : [[null, []] as const]).map(
    ([show, editions]): Check => ({ feed, show, editions, settings: feed.settings, homeZone }),
  );
  if (checks.length === 0) return [];
  const pasts = await readPasts(sources, feed, checks, replayMoment(now, now), () => {});
  return candidatesFor(pasts.map(({ past }) => withoutBackfill(past)));
}
