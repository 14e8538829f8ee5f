import type { Plan, Step } from './plan.js';
import type { Duration, Instant } from './time.js';

/** When a check turns stale if nothing more arrives, and which window says so. */
export interface Deadline {
  /** -Infinity: it has never had a row, and always needed one. */
  at: Instant;
  window: Duration;
  /** When the check stops being stale without a row: the close, or a rung that expects nothing. */
  endsAt: Instant;
}

type WindowOf = (step: Step) => Duration | null;

/**
 * The one rule of freshness. Null means never: the edition closes, or expects nothing, before any window runs out.
 * @param now Picks the stretch of the plan to answer for, since a rung that expects nothing wipes the slate.
 */
export function deadline(
  plan: Plan,
  lastAt: Instant | null,
  now: Instant,
  windowOf: WindowOf = ({ rung }) => rung.within,
): Deadline | null {
  if (plan.rule.expect.kind === 'once' && lastAt !== null) return null;
  // An edition may not have begun yet. A whole table has no such excuse.
  const needsRowsAlways = plan.rule.expect.kind === 'flat' || !plan.edition;
  let [at, window, endsAt] = [Infinity, 0, -Infinity];
  for (const step of plan.steps) {
    const own = windowOf(step);
    if (own === null) {
      if (at < endsAt && now < endsAt) break;
      at = Infinity;
      continue;
    }
    endsAt = step.until;
    const countedFrom = Math.max(lastAt ?? -Infinity, step.from);
    if (countedFrom >= step.until || (countedFrom === -Infinity && !needsRowsAlways)) continue;
    const runsOut = countedFrom === -Infinity ? countedFrom : plan.hours.add(countedFrom, own);
    if (runsOut < at) {
      at = runsOut;
      window = own;
    }
  }
  return at < endsAt && now < endsAt ? { at, window, endsAt } : null;
}

export function hasPassed(due: Deadline | null, now: Instant): boolean {
  return due !== null && now > due.at;
}
