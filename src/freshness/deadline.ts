import type { Plan, Step } from './plan.js';
import type { Duration, Instant } from './time.js';

/** When a check turns stale if nothing more arrives, and which window says so. */
export interface Deadline {
  /** -Infinity: it has never had a row, and always needed one. */
  at: Instant;
  window: Duration;
  /** The last row, or the start of a rung if that came later. */
  countedFrom: Instant;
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
  let earliest: Deadline | null = null;
  let runEnds = -Infinity;
  for (const step of plan.steps) {
    const window = windowOf(step);
    if (window === null) {
      if (earliest && earliest.at < runEnds && now < runEnds) break;
      earliest = null;
      continue;
    }
    runEnds = step.until;
    const countedFrom = Math.max(lastAt ?? -Infinity, step.from);
    const overtaken = countedFrom >= step.until;
    if (overtaken || (countedFrom === -Infinity && plan.rule.expect.kind === 'ladder')) continue;
    const at = countedFrom === -Infinity ? countedFrom : plan.hours.add(countedFrom, window);
    if (!earliest || at < earliest.at) earliest = { at, window, countedFrom };
  }
  return earliest && earliest.at < runEnds && now < runEnds ? earliest : null;
}

export function hasPassed(due: Deadline | null, now: Instant): boolean {
  return due !== null && now > due.at;
}
