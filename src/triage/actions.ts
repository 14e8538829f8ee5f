import type { Duration, Instant } from '../freshness/time.js';
import {
  type EventOf,
  type Happening,
  type Incident,
  isOpen,
  type Outcome,
  openMembers,
  sinceLastPage,
} from './incident.js';
import { acknowledgementOf, holdOf } from './paging.js';
import { snoozeEnd } from './snooze.js';

export type Action =
  { kind: 'acknowledge' } | { kind: 'snooze'; length: Duration } | { kind: 'close'; outcome: Outcome; note: string };

/** Why a click changed nothing: it came late, or twice. */
export type Refusal = { refused: 'ended' } | { refused: 'done'; event: EventOf<'acknowledged' | 'snoozed' | 'closed'> };

/** Snoozes that end this close together are one, clicked twice. */
const SAME_SNOOZE: Duration = 60_000;

/** The closing that stands: a later page takes the question up again. */
export function closingOf(incident: Incident): EventOf<'closed'> | null {
  return sinceLastPage(incident, 'closed');
}

export function respondTo(incident: Incident, action: Action, by: string, now: Instant): Happening | Refusal {
  const closing = closingOf(incident);
  if (action.kind === 'close') {
    // An outcome is worth having after recovery too.
    return closing ? { refused: 'done', event: closing } : { ...action, kind: 'closed', by };
  }
  if (!isOpen(incident)) return { refused: 'ended' };
  if (closing) return { refused: 'done', event: closing };

  if (action.kind === 'acknowledge') {
    const acknowledgement = acknowledgementOf(incident);
    return acknowledgement ? { refused: 'done', event: acknowledgement } : { kind: 'acknowledged', by };
  }
  const phaseEnds = openMembers(incident).map(({ latest }) => latest.phaseUntil);
  const until = snoozeEnd(phaseEnds, action.length, now);
  const hold = holdOf(incident);
  const repeated = hold?.event.kind === 'snoozed' && Math.abs(hold.until - until) < SAME_SNOOZE;
  return repeated ? { refused: 'done', event: hold.event } : { kind: 'snoozed', by, until };
}
