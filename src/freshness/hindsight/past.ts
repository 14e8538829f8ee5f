import type { Arrivals } from '../arrivals.js';
import { closesAt } from '../calendar.js';
import type { Rule } from '../expectation.js';
import type { Plan } from '../plan.js';
import { type Duration, type Instant, type Span, startOfDay } from '../time.js';

/** All of one check's history. */
export interface Past {
  rule: Rule;
  /** Lays a rule out over every edition, earliest first. */
  plansFor(rule: Rule): Plan[];
  arrivals: Arrivals;
  dateOnly: boolean;
  loadEvery: Duration | null;
  now: Instant;
}

/** The stretches of an edition that are told apart: the standard ladder's rungs, and the show itself. */
export const STAGES = [
  { from: null, name: 'over 180 days out' },
  { from: 180, name: '180 to 61 days' },
  { from: 60, name: '60 to 15 days' },
  { from: 14, name: '14 to 1 days' },
  { from: 0, name: 'show days' },
] as const;

/** When each stage begins. Without a calendar, all time is the first. */
export function stageStarts({ edition, zone }: Plan): Instant[] {
  return STAGES.map(({ from }) =>
    from === null ? -Infinity : edition ? startOfDay(edition.opens - from, zone) : Infinity,
  );
}

export function stageAt(starts: readonly Instant[], at: Instant): number {
  let stage = starts.length - 1;
  while (at < (starts[stage] ?? -Infinity)) stage--;
  return stage;
}

/** When each edition was the one being watched. */
export function watchedSpans(plans: readonly Plan[], now: Instant): Span[] {
  let from = -Infinity;
  return plans.map(({ edition }) => {
    const span = { from, until: Math.min(now, edition ? closesAt(edition) : Infinity) };
    from = Math.max(from, span.until);
    return span;
  });
}

/** By nearest rank, of values in rising order. */
export function percentile(sorted: ArrayLike<number>, percent: number): number | null {
  return sorted[Math.max(0, Math.ceil((percent * sorted.length) / 100) - 1)] ?? null;
}

export function ascending(values: readonly number[]): Float64Array {
  return Float64Array.from(values).sort();
}
