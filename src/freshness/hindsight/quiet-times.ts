import { eachArrival } from '../arrivals.js';
import type { TimeRange } from '../calendar.js';
import type { Rule } from '../expectation.js';
import type { Plan } from '../plan.js';
import { DAY, HOUR, toWall, WEEKEND, weekdayOf } from '../time.js';
import { type Past, STAGES, stageAt, stageStarts } from './past.js';

/** Hours or days with at most this share of the rows are dead. */
const DEAD_SHARE = 0.01;
const FEWEST = { rows: 200, days: 5, weeks: 4, deadHours: 4 };

function sum(counts: readonly number[]): number {
  return counts.reduce((a, b) => a + b, 0);
}

/** What is left of the day without its longest dead stretch. Every histogram must agree that it is dead. */
function liveHours(histograms: readonly number[][]): TimeRange | null {
  for (let length = 23; length >= FEWEST.deadHours; length--) {
    const stretches = Array.from({ length: 24 }, (_, start) => {
      const share = (counts: number[]): number =>
        sum([...counts, ...counts].slice(start, start + length)) / (sum(counts) || 1);
      return { start, share: Math.max(...histograms.map(share)) };
    });
    const [deadest] = stretches.sort((a, b) => a.share - b.share);
    if (deadest && deadest.share <= DEAD_SHARE) {
      const opens = ((deadest.start + length) % 24) * HOUR;
      return { opens, closes: opens + (24 - length) * HOUR };
    }
  }
  return null;
}

/** Adds `hours` and `days` where nights or weekends are dead, unless the rule has its own. */
export function withQuietTimes(past: Past, plans: readonly Plan[], counts: (edition: number) => boolean): Rule {
  const starts = plans.map(stageStarts);
  // Show days are counted apart, since a show may be busy at hours when the rest of the year is not.
  const [before, during] = [Array<number>(24).fill(0), Array<number>(24).fill(0)];
  const byWeekday = Array<number>(7).fill(0);
  const days = new Set<number>();
  eachArrival(past.arrivals, (edition, eventAt) => {
    const plan = plans[edition];
    if (!plan || !counts(edition)) return;
    const wall = toWall(eventAt, plan.zone);
    const day = Math.floor(wall / DAY);
    const byHour = stageAt(starts[edition] ?? [], eventAt) === STAGES.length - 1 ? during : before;
    const hour = Math.floor((wall - day * DAY) / HOUR);
    byHour[hour] = (byHour[hour] ?? 0) + 1;
    byWeekday[weekdayOf(day)] = (byWeekday[weekdayOf(day)] ?? 0) + 1;
    days.add(day);
  });
  const { rule } = past;
  const rows = sum(byWeekday);
  if (rows < FEWEST.rows || days.size < FEWEST.days || past.dateOnly) return rule;

  // `days` would blind the check on a show day that falls on one.
  const showWeekdays = plans.flatMap(({ edition }) =>
    edition
      ? Array.from({ length: edition.closes - edition.opens + 1 }, (_, day) => weekdayOf(edition.opens + day))
      : [],
  );
  const weeks = new Set([...days].map((day) => Math.floor(day / 7))).size;
  const dead = WEEKEND.filter((day) => (byWeekday[day] ?? 0) <= DEAD_SHARE * rows && !showWeekdays.includes(day));
  const liveDays =
    dead.length > 0 && weeks >= FEWEST.weeks ? [...byWeekday.keys()].filter((day) => !dead.includes(day)) : null;
  return { ...rule, hours: rule.hours ?? liveHours([before, during]), days: rule.days ?? liveDays };
}
