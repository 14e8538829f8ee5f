import type { Plan, Step } from '../plan.js';
import type { Note } from '../reading.js';
import { DAY, type Duration, HOUR, type Instant, MINUTE, SECOND } from '../time.js';
import type { Forecast } from './learner.js';

export const SHORTEST_LEARNED: Duration = 5 * MINUTE;
/** How long an edition's first row may take once it is expected. */
const FIRST_ROW: Duration = 2 * DAY;
/** A hall with its doors open is never quiet for longer. */
const DOORS_CEILING: Duration = 2 * HOUR;

/**
 * Turns a forecast into windows, so that `auto` goes through the same deadline function as every other rule.
 * @param plan Its own rungs are the ceilings.
 */
export function withForecast(plan: Plan, forecast: Forecast, lastAt: Instant | null, dateOnly: boolean): Plan {
  const { hours, rule } = plan;
  const { nextRowBy, loadAllowance, loadsGuessed, usualStart } = forecast;
  // A guess of daily loads would outlast the show.
  const allowance = loadsGuessed && rule.hours === 'doors' ? HOUR : loadAllowance;
  const learned =
    lastAt === null ? FIRST_ROW * hours.share : nextRowBy < Infinity ? hours.between(lastAt, nextRowBy) : Infinity;
  const steps = plan.steps.map(({ rung, from, until }): Step => {
    const ceiling = rule.hours === 'doors' ? DOORS_CEILING : (rung.within ?? 0) * hours.share;
    const silence = Math.min(learned, ceiling);
    // Loads run on the wall clock, so the wait for one is elapsed time even where the silence is open time.
    const countedFrom = Math.max(lastAt ?? from, from);
    const rowBy = hours.share < 1 && countedFrom > -Infinity ? hours.add(countedFrom, silence) : Infinity;
    const forLoad = rowBy < Infinity ? hours.between(rowBy, rowBy + allowance) : allowance;
    const window = Math.max(dateOnly ? DAY : SHORTEST_LEARNED, silence + forLoad);
    return {
      rung: { from: rung.from, within: Math.ceil(window / SECOND) * SECOND, warn: null },
      from: from === -Infinity ? (usualStart ?? from) : from,
      until,
    };
  });
  return { rule, edition: plan.edition, zone: plan.zone, onSale: plan.onSale, hours, steps };
}

/** Says where `auto` has less to go on than it would like. */
export function forecastNotes({ basis, firstEdition, loadsGuessed }: Forecast, hasEditions: boolean): Note[] {
  const texts = [
    basis === 'cautious' && 'There are too few rows to learn from yet, so the window is a cautious one.',
    basis === 'earlier_editions' &&
      'This edition has too few rows to show its pace, so the window is from earlier editions.',
    firstEdition && hasEditions && 'This is a first edition, with no earlier one to learn from.',
    loadsGuessed && 'Too few loads are on record, so it allows for slow ones. Set load_every to be told sooner.',
  ].filter(Boolean);
  return texts.length > 0 ? [{ kind: 'auto_fallback', text: texts.join(' ') }] : [];
}
