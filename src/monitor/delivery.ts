import { keyOf } from '../freshness/result.js';
import { type Duration, type Instant, SECOND } from '../freshness/time.js';
import { raisedFlags } from '../store/flags.js';
import { incidentById, markDelivered, setMessage } from '../store/incidents.js';
import { claimNext, type OutboxRow, type Progress, putBack, removeSent } from '../store/outbox.js';
import { activeSnoozes } from '../store/snoozes.js';
import type { Incident } from '../triage/incident.js';
import type { Paging } from '../triage/paging.js';
import type { Snooze } from '../triage/snooze.js';
import type { Monitor } from './monitor.js';
import type { Notice } from './notices.js';

export type Delivery = OutboxRow<Notice>;

/** What a message about an incident may need beyond the incident itself. */
export interface Surroundings {
  at: Instant;
  paging: Paging;
  /** Keys of the checks that are flagged. */
  buggy: ReadonlySet<string>;
  snoozes: Snooze[];
}

/** What sending a notice achieved. */
export interface Receipt {
  /** The incident's top-level message, if this made a new one. */
  message?: { incidentId: number; channel: string; ts: string };
  /** The event that people have now been told of. */
  deliveredEvent?: number | null;
}

const LEASE: Duration = 20 * SECOND;

export function nextDelivery({ store, clock }: Monitor): Promise<Delivery | null> {
  const now = clock();
  return claimNext(store, now, now + LEASE);
}

export async function surroundingsOf({ store, clock, config }: Monitor): Promise<Surroundings> {
  const at = clock();
  const buggy = new Set((await raisedFlags(store)).map(keyOf));
  return { at, paging: config.paging, buggy, snoozes: await activeSnoozes(store, at) };
}

export function currentIncident({ store }: Monitor, id: number): Promise<Incident | null> {
  return incidentById(store, id);
}

/** Called only after Slack has taken the message: a crash in between repeats it, and never loses it. */
export function completeDelivery({ store, clock }: Monitor, { id }: Delivery, receipt: Receipt): Promise<void> {
  return store.transaction(async (sql) => {
    if (receipt.message) await setMessage(sql, receipt.message.incidentId, receipt.message);
    if (receipt.deliveredEvent) await markDelivered(sql, receipt.deliveredEvent, clock());
    await removeSent(sql, id);
  });
}

export function deferDelivery(
  { store, clock }: Monitor,
  delivery: Delivery,
  wait: Duration,
  progress: Progress | null = delivery.progress,
): Promise<void> {
  return putBack(store, delivery.id, clock() + wait, progress);
}
