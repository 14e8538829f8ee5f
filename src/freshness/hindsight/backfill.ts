import { ArrivalsBuilder, eachArrival } from '../arrivals.js';
import { DAY } from '../time.js';
import type { Past } from './past.js';

/** No regular load takes so long. These rows were backfilled, or their table is rewritten whole. */
function isBackfilled({ loadEvery }: Past, eventAt: number, visibleAt: number): boolean {
  return visibleAt - eventAt > 2 * Math.max(DAY, loadEvery ?? 0);
}

export function backfilledShare(past: Past): number {
  let count = 0;
  eachArrival(past.arrivals, (_, eventAt, visibleAt) => {
    if (isBackfilled(past, eventAt, visibleAt)) count++;
  });
  return count / past.arrivals.edition.length;
}

/** Takes backfilled rows to have come when they happened, since their load times say nothing of the feed's pace. */
export function withoutBackfill(past: Past): Past {
  if (backfilledShare(past) === 0) return past;
  const builder = new ArrivalsBuilder();
  eachArrival(past.arrivals, (edition, eventAt, visibleAt) =>
    builder.add(edition, eventAt, isBackfilled(past, eventAt, visibleAt) ? null : visibleAt),
  );
  return { ...past, arrivals: builder.build() };
}
