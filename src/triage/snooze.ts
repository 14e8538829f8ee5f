import { type CheckId, type Result, sameCheck } from '../freshness/result.js';
import { DAY, type Duration, type Instant } from '../freshness/time.js';

/** Planned silence for one check. Whether it holds follows from its times, so nothing has to expire it. */
export interface Snooze extends CheckId {
  from: Instant;
  until: Instant;
  by: string;
  reason: string;
}

export const LONGEST_SNOOZE: Duration = 90 * DAY;

/** A snooze never runs into a new phase, where the stakes are higher than when it was set. */
export function snoozeEnd(phaseEnds: readonly Result['phaseUntil'][], length: Duration, now: Instant): Instant {
  return Math.max(now, Math.min(now + Math.min(length, LONGEST_SNOOZE), ...phaseEnds.map((end) => end ?? Infinity)));
}

/** When the check's latest snooze ends or ended. */
export function snoozedUntil(snoozes: readonly Snooze[], check: CheckId): Instant {
  return Math.max(...snoozes.filter((snooze) => sameCheck(snooze, check)).map(({ until }) => until));
}
