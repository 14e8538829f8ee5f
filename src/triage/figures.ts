import type { Duration, Instant, Span } from '../freshness/time.js';
import { eventsOf, type Incident } from './incident.js';
import { isAction } from './strikes.js';

export interface PagingFigures {
  pages: number;
  /** Pages that somebody acted on before the next was sent. */
  actedOn: number;
  /** Medians. */
  toAcknowledge: Duration | null;
  toRecover: Duration | null;
}

function median(values: readonly number[]): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  return low === undefined || high === undefined ? null : (low + high) / 2;
}

export function pagingFigures(incidents: readonly Incident[], { from, until }: Span): PagingFigures {
  const inSpan = (at: Instant | null): at is Instant => at !== null && from <= at && at < until;
  const waits: Duration[] = [];
  const recoveries: Duration[] = [];
  let [pages, actedOn] = [0, 0];
  for (const incident of incidents) {
    let unanswered: { first: Instant; last: Instant } | null = null;
    for (const event of incident.events) {
      if (event.kind === 'page' && event.deliveredAt !== null) {
        const first: Instant = event.reason === 'reopened' || !unanswered ? event.deliveredAt : unanswered.first;
        unanswered = { first, last: event.deliveredAt };
        if (inSpan(event.deliveredAt)) pages++;
      } else if (unanswered && (event.kind === 'acknowledged' || event.kind === 'closed')) {
        if (isAction(incident, event) && inSpan(unanswered.last)) actedOn++;
        if (event.kind === 'acknowledged' && inSpan(event.at)) waits.push(event.at - unanswered.first);
        unanswered = null;
      }
    }
    for (const { at, checks } of eventsOf(incident, 'ended')) {
      const recovered = checks.filter(({ ending }) => ending === 'recovered');
      if (inSpan(at)) recoveries.push(...recovered.map(({ lasted }) => lasted));
    }
  }
  return { pages, actedOn, toAcknowledge: median(waits), toRecover: median(recoveries) };
}
