import type { EventOf, Happening, PageReason } from './incident.js';

export type PagerAction = 'trigger' | 'acknowledge' | 'resolve';

/** Marks somebody who answered in PagerDuty, and so has a name there instead of a Slack id. */
export const VIA_PAGERDUTY = 'pagerduty:';

/** These pages may follow an acknowledgement, and a pager does not ring for an alert that it holds as acknowledged. */
const RING_ANEW: readonly PageReason[] = ['ack_lapsed', 'snooze_ended', 'reopened'];

export function rings({ reason }: EventOf<'page'>): boolean {
  return reason === 'opened' || reason === 'quiet_ended' || RING_ANEW.includes(reason);
}

/** What a pager must be told of an event. */
export function pagerActions(happening: Happening): PagerAction[] {
  switch (happening.kind) {
    case 'page':
      return RING_ANEW.includes(happening.reason) ? ['resolve', 'trigger'] : ['trigger'];
    case 'acknowledged':
    case 'snoozed':
      return happening.by.startsWith(VIA_PAGERDUTY) ? [] : ['acknowledge'];
    case 'closed':
      return ['resolve'];
    case 'ended':
      return happening.last ? ['resolve'] : [];
    default:
      return [];
  }
}
