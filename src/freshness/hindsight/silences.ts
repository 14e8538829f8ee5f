import { eachArrival } from '../arrivals.js';
import { flat, type Rule } from '../expectation.js';
import type { Plan } from '../plan.js';
import { DAY, type Day, type Duration, dayOf, type Instant, MINUTE, SECOND } from '../time.js';
import { roundedUp } from '../words.js';
import type { EditionTrial } from './backtest.js';
import { ascending, type Past, percentile, watchedSpans } from './past.js';
import { replay } from './replay.js';

/** Each edition's open hours and dates, with no rungs in the way. */
export function barePlans(past: Past, rule: Rule): Plan[] {
  return past.plansFor({ ...rule, expect: flat(DAY) });
}

/**
 * Visits each wait that the live bot would have sat through: from the newest row until a newer one was seen.
 * @param visit `lastAt` is null before an edition's first row, and `until` is Infinity after its last.
 */
export function eachSilence(
  past: Past,
  plans: readonly Plan[],
  visit: (edition: number, lastAt: Instant | null, until: Instant) => void,
): void {
  const newest: (Instant | null)[] = plans.map(() => null);
  replay(past, plans, (edition, _, lastAt, visibleAt) => {
    const before = newest[edition] ?? null;
    if (lastAt === before) return;
    visit(edition, before, visibleAt);
    newest[edition] = lastAt;
  });
  for (const [edition, lastAt] of newest.entries()) if (lastAt !== null) visit(edition, lastAt, Infinity);
}

/** The tightest flat window that, in hindsight, pages between rows no more often than the trials did. */
export function flatRival(past: Past, rule: Rule, trials: readonly EditionTrial[]): Rule {
  const plans = barePlans(past, rule);
  const spans = watchedSpans(plans, past.now);
  const lengths: Duration[] = [];
  eachSilence(past, plans, (edition, lastAt, until) => {
    const [plan, span] = [plans[edition], spans[edition]];
    if (!plan || !span || lastAt === null || until === Infinity || until <= span.from) return;
    lengths.push(plan.hours.between(Math.max(lastAt, plan.onSale ?? lastAt), Math.min(until, span.until)));
  });
  const allowed = trials.flatMap(({ pages }) => pages).filter(({ silence }) => silence === 'between_rows').length;
  return { ...rule, expect: flat(roundedUp(Math.max(MINUTE, ascending(lengths).at(-1 - allowed) ?? 0))) };
}

/** No window can usefully be shorter than the time between loads, or than a date column's day. */
export function shortestWindow({ arrivals, loadEvery, dateOnly }: Past): Duration {
  const intervals: Duration[] = [];
  let lastLoad: Instant | null = null;
  let rowsInLoad = 0;
  eachArrival(arrivals, (_, eventAt, visibleAt, endsLoad) => {
    rowsInLoad++;
    if (!endsLoad) return;
    if (lastLoad !== null && (visibleAt > eventAt || rowsInLoad > 1)) intervals.push(visibleAt - lastLoad);
    [lastLoad, rowsInLoad] = [visibleAt, 0];
  });
  // Empty loads leave no trace, so the longer intervals are several loads each.
  return Math.max(dateOnly ? DAY : SECOND, loadEvery ?? percentile(ascending(intervals), 10) ?? 0);
}

export interface DailyGap {
  edition: string | null;
  day: Day;
  daysToOpen: number;
  gap: Duration;
}

/** The longest silence that began on each day, up to each edition's close. */
export function dailyGaps(past: Past, rule: Rule): DailyGap[] {
  const plans = barePlans(past, rule);
  const spans = watchedSpans(plans, past.now);
  const longest = plans.map(() => new Map<Day, Duration>());
  eachSilence(past, plans, (edition, lastAt, until) => {
    const [plan, days] = [plans[edition], longest[edition]];
    if (!plan || !days || lastAt === null || until > (spans[edition]?.until ?? 0)) return;
    const day = dayOf(lastAt, plan.zone);
    days.set(day, Math.max(days.get(day) ?? 0, plan.hours.between(lastAt, until)));
  });
  return plans.flatMap(({ edition, zone }, index) =>
    [...(longest[index] ?? [])]
      .filter(([, gap]) => gap > 0)
      .map(([day, gap]) => ({
        edition: edition?.edition ?? null,
        day,
        daysToOpen: (edition?.opens ?? dayOf(past.now, zone)) - day,
        gap,
      })),
  );
}

/** The rule's window on each day to open: a ladder's rungs, or for `auto` each day's longest in the newest edition. */
export function dailyWindows(
  past: Past,
  rule: Rule,
  days: readonly number[],
): { daysToOpen: number; window: Duration | null }[] {
  const { kind, rungs } = rule.expect;
  if (kind !== 'auto') {
    return days.map((daysToOpen) => ({
      daysToOpen,
      window: rungs.findLast(({ from }) => daysToOpen <= (from ?? Infinity))?.within ?? null,
    }));
  }
  const windows = new Map<number, Duration>();
  let newest = -1;
  replay(past, past.plansFor(rule), (index, { edition, zone, steps }, lastAt) => {
    const window = lastAt === null ? null : steps.findLast(({ from }) => from <= lastAt)?.rung.within;
    if (lastAt === null || !window || index < newest) return;
    if (index > newest) windows.clear();
    newest = index;
    const daysToOpen = (edition?.opens ?? dayOf(past.now, zone)) - dayOf(lastAt, zone);
    windows.set(daysToOpen, Math.max(window, windows.get(daysToOpen) ?? 0));
  });
  return days.flatMap((daysToOpen) =>
    windows.has(daysToOpen) ? { daysToOpen, window: windows.get(daysToOpen) ?? null } : [],
  );
}
