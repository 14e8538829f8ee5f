import { dayOf, type Instant, isNight, WEEKEND, weekdayOf } from '../freshness/time.js';
import { durationText } from '../freshness/words.js';
import type { Flag } from './strikes.js';

export interface Advice {
  change: 'Window' | 'Hours' | 'Tier' | 'Calendar';
  text: string;
}

/** What to change about a buggy check, likeliest first. */
export function adviceFor({ strikes, result: { zone, countsOpenHours } }: Pick<Flag, 'strikes' | 'result'>): Advice[] {
  const advice: Advice[] = [];
  const most = (test: (at: Instant) => boolean): boolean =>
    !countsOpenHours && strikes.filter(({ at }) => test(at)).length * 2 > strikes.length;
  const gaps = strikes.flatMap(({ ended, lastEventAt }) =>
    ended?.ending === 'recovered' && lastEventAt !== null ? ended.at - lastEventAt : [],
  );

  if (strikes.some(({ cause }) => cause === 'no_rows')) {
    advice.push({ change: 'Calendar', text: 'It paged before the edition had any rows. Set or correct `on_sale`.' });
  }
  if (most((at) => isNight(at, zone))) {
    advice.push({ change: 'Hours', text: 'Most of these came at night. If nights are quiet, set `hours`.' });
  } else if (most((at) => WEEKEND.includes(weekdayOf(dayOf(at, zone))))) {
    advice.push({ change: 'Hours', text: 'Most of these came at the weekend. If weekends are quiet, set `days`.' });
  }
  advice.push({
    change: 'Window',
    text:
      gaps.length > 0
        ? `Rows came back unaided after gaps of up to ${durationText(Math.max(...gaps))}. If that is normal, widen \`expect\`.`
        : 'Rows have not come back, so first rule out a real outage. If this silence is normal, widen `expect`.',
  });
  advice.push({ change: 'Tier', text: 'If no decision hangs on it within hours, set `tier: digest`.' });
  return advice;
}
