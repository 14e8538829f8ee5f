import { eachArrival } from '../arrivals.js';
import { SHORTEST_LEARNED } from '../auto/windows.js';
import { closesAt } from '../calendar.js';
import { type Rule, type Rung, STANDARD } from '../expectation.js';
import type { Plan } from '../plan.js';
import { type Duration, type Instant, overlap, type Span } from '../time.js';
import { roundedUp } from '../words.js';
import { ascending, type Past, percentile, STAGES, stageAt, stageStarts, watchedSpans } from './past.js';
import { withQuietTimes } from './quiet-times.js';
import { barePlans, eachSilence, shortestWindow } from './silences.js';

/** A percentile of the gaps, or so many false pages an edition. */
export type Method = { percentile: number } | { budget: number };

/** A rung, with the gaps between consecutive rows that began in its stage. */
export interface LearnedRung extends Rung {
  stage: string;
  gaps: number;
  median: Duration | null;
  p95: Duration | null;
  longest: Duration | null;
  tooLittleHistory: boolean;
}

export interface Learned {
  rule: Rule;
  rungs: LearnedRung[];
  /** Those that it was learned from. */
  editions: (string | null)[];
  /** Gaps that were left out as recorded outages. */
  outageGaps: number;
}

const FEWEST_GAPS = 20;
const MOST_STRETCH = 3;
/** The next edition will not repeat the last exactly. */
const MARGIN = 1.25;

/** The editions to learn from, and what to leave out of them. */
interface Evidence {
  past: Past;
  plans: Plan[];
  counts(edition: number): boolean;
  isOutage(from: Instant, until: Instant): boolean;
}

function gapsByStage({ past, plans, counts, isOutage }: Evidence): {
  gaps: Float64Array[];
  leftOut: number;
  firstStages: number[];
} {
  const times: Instant[][] = plans.map(() => []);
  eachArrival(past.arrivals, (edition, eventAt) => void (counts(edition) && times[edition]?.push(eventAt)));
  const gaps: Duration[][] = STAGES.map(() => []);
  const firstStages: number[] = [];
  let leftOut = 0;
  for (const [edition, plan] of plans.entries()) {
    const starts = stageStarts(plan);
    const [begins, ends] = [plan.onSale ?? -Infinity, plan.edition ? closesAt(plan.edition) : Infinity];
    let previous = -Infinity;
    for (const at of ascending(times[edition] ?? []).filter((time) => time >= begins && time < ends)) {
      const gap = previous > -Infinity ? plan.hours.between(previous, at) : 0;
      if (gap > 0 && isOutage(previous, at)) leftOut++;
      else if (gap > 0) gaps[stageAt(starts, previous)]?.push(gap);
      if (previous === -Infinity) firstStages.push(stageAt(starts, at));
      previous = at;
    }
  }
  return { gaps: gaps.map(ascending), leftOut, firstStages };
}

/** By stage: the window that each silence would have needed. A rung's deadline stands even after the rung has ended. */
function demandsByStage({ past, plans, counts, isOutage }: Evidence, gaps: readonly Float64Array[]): Float64Array[] {
  const demands: Duration[][] = STAGES.map(() => []);
  const [spans, allStarts] = [watchedSpans(plans, past.now), plans.map(stageStarts)];
  eachSilence(past, plans, (edition, lastAt, seenAt) => {
    const [plan, span, starts] = [plans[edition], spans[edition], allStarts[edition]];
    if (!plan || !span || !starts || !counts(edition)) return;
    const [from, until] = [
      Math.max(lastAt ?? -Infinity, plan.steps[0]?.from ?? Infinity),
      Math.min(seenAt, span.until),
    ];
    if (from >= until || until <= span.from || isOutage(from, until)) return;
    for (let stage = stageAt(starts, from); (starts[stage] ?? Infinity) < until; stage++) {
      const countedFrom = Math.max(from, starts[stage] ?? from);
      if (countedFrom === -Infinity) continue;
      const demand = plan.hours.between(countedFrom, until);
      // A rung wide enough for a feed that had not begun, or had ended, would watch nothing. Those are left to page.
      const atAnEnd = lastAt === null || seenAt === Infinity;
      if (!atAnEnd || demand <= MOST_STRETCH * (gaps[stage]?.at(-1) ?? Infinity)) demands[stage]?.push(demand);
    }
  });
  return demands.map(ascending);
}

/** Starts with windows that never page, and spends each allowed page where it shortens the most rows' waits the most. */
function fitBudget(
  demands: readonly Float64Array[],
  weights: readonly number[],
  pages: number,
  floor: Duration,
): Duration[] {
  const spent = demands.map(() => 0);
  const windowOf = (stage: number, allowed: number): Duration =>
    Math.max(floor, MARGIN * (demands[stage]?.at(-1 - allowed) ?? 0));
  for (let left = pages; left > 0; ) {
    let best = { stage: 0, more: 0, gain: 0 };
    for (const [stage, already] of spent.entries()) {
      // Several at a time, since one page gains nothing where the longest silences are alike.
      for (let more = 1; more <= Math.min(left, (demands[stage]?.length ?? 0) - 1 - already); more++) {
        const gain =
          ((weights[stage] ?? 0) * Math.log(windowOf(stage, already) / windowOf(stage, already + more))) / more;
        if (gain > best.gain) best = { stage, more, gain };
      }
    }
    if (best.more === 0) break;
    spent[best.stage] = (spent[best.stage] ?? 0) + best.more;
    left -= best.more;
  }
  return spent.map((allowed, stage) => windowOf(stage, allowed));
}

/** Derives a ladder from the editions that have closed. Null if none of them has rows. */
export function learn(past: Past, method: Method, outages: readonly Span[]): Learned | null {
  const given = barePlans(past, past.rule);
  const withRows = new Set(past.arrivals.edition);
  const usable = given.map(({ edition }, index) => withRows.has(index) && (!edition || closesAt(edition) <= past.now));
  const editions = given.filter((_, index) => usable[index]).map(({ edition }) => edition?.edition ?? null);
  if (editions.length === 0) return null;
  const counts = (edition: number): boolean => usable[edition] === true;
  const rule = 'budget' in method ? withQuietTimes(past, given, counts) : past.rule;
  const isOutage = (from: Instant, until: Instant): boolean =>
    outages.some((outage) => overlap(outage, { from, until }) > 0);
  const evidence = { past, plans: barePlans(past, rule), counts, isOutage };

  const { gaps, leftOut, firstStages } = gapsByStage(evidence);
  // Before most editions had begun, a rung would only page about a feed that has not started.
  const usualFirstStage = 'budget' in method ? (percentile(ascending(firstStages), 50) ?? 0) : 0;
  const demands = demandsByStage(evidence, gaps);
  const floor = shortestWindow(past);
  const weights = gaps.map(({ length }, stage) => (length < FEWEST_GAPS || stage < usualFirstStage ? 0 : length));
  const windows =
    'budget' in method
      ? fitBudget(demands, weights, Math.floor(method.budget * editions.length), Math.max(floor, SHORTEST_LEARNED))
      : gaps.map((sorted) => percentile(sorted, method.percentile) ?? 0);

  const rungs = STAGES.slice(0, given[0]?.edition ? undefined : 1).map(({ from, name }, stage): LearnedRung => {
    const sorted = gaps[stage] ?? [];
    const tooLittleHistory = sorted.length < FEWEST_GAPS;
    const standard = STANDARD.rungs.findLast((rung) => (rung.from ?? Infinity) >= (from ?? Infinity))?.within ?? 0;
    const window = tooLittleHistory
      ? Math.max(standard, MARGIN * (demands[stage]?.at(-1) ?? 0))
      : (windows[stage] ?? 0);
    return {
      from,
      within: sorted.length === 0 || stage < usualFirstStage ? null : roundedUp(Math.max(window, floor)),
      warn: null,
      stage: given[0]?.edition ? name : 'all the time',
      gaps: sorted.length,
      median: percentile(sorted, 50),
      p95: percentile(sorted, 95),
      longest: percentile(sorted, 100),
      tooLittleHistory,
    };
  });
  // A ladder that expects nothing at all would be worse than none.
  if (rungs.every(({ within }) => within === null)) return null;
  const expect = { kind: 'ladder' as const, rungs: rungs.map(({ from, within, warn }) => ({ from, within, warn })) };
  return { rule: { ...rule, expect }, rungs, editions, outageGaps: leftOut };
}
