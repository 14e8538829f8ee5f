import { redacted } from '../../config/secrets.js';
import { keyOf } from '../../freshness/result.js';
import { type Duration, SECOND } from '../../freshness/time.js';
import { raisedFlags } from '../../store/flags.js';
import { incidentById, markDelivered, setMessage } from '../../store/incidents.js';
import {
  anyDue,
  claimNext,
  type Method,
  noteChannel,
  type OutboxRow,
  type Progress,
  pause,
  putBack,
  removeSent,
  renewLease,
  type Unsure,
} from '../../store/outbox.js';
import { activeSnoozes } from '../../store/snoozes.js';
import { writeInTurn } from '../../store/store.js';
import type { Incident } from '../../triage/incident.js';
import type { Paging } from '../../triage/paging.js';
import type { Snooze } from '../../triage/snooze.js';
import type { Monitor } from '../monitor.js';
import type { Notice } from './notices.js';

export type Delivery = OutboxRow<Notice>;

/** What a message about an incident may need beyond the incident itself. */
export interface MessageContext {
  paging: Paging;
  /** The slash command. */
  command: string;
  /** Keys of the checks that are flagged. */
  buggy: ReadonlySet<string>;
  snoozes: Snooze[];
}

/** What sending a notice achieved. */
export interface Receipt {
  posted?: { channel: string; ts: string };
  /** What was posted is this incident's top-level message. */
  messageOf?: number;
  /** The event that people have now been told of. */
  deliveredEvent?: number | null;
  /** Set while the notice has more parts to send. */
  progress?: Progress;
  /** Why nothing needed sending. */
  skipped?: string;
}

/** A notice was not sent, and stays in the outbox. The message is safe to show. */
export class TryLater extends Error {
  /** @param scope Who waits: this notice, this notice and longer with each failure, or all that use its method. */
  constructor(
    message: string,
    readonly wait: Duration,
    readonly scope: 'notice' | 'backoff' | 'method' = 'notice',
  ) {
    super(redacted(message));
  }
}

/** Twice the time limit of a call, and renewed before each. */
const LEASE: Duration = 20 * SECOND;
const LONGEST_BACKOFF: Duration = 30 * SECOND;

export async function nextDelivery(
  { store, clock, postEvery }: Monitor,
  methods: readonly Method[],
): Promise<Delivery | null> {
  if (!(await anyDue(store, methods, clock()))) return null;
  return writeInTurn(store, async (sql) => {
    const now = clock();
    const delivery = await claimNext<Notice>(sql, methods, now, now + LEASE);
    if (delivery?.method === 'post') await pause(sql, 'post', delivery.channel, now + postEvery);
    return delivery;
  });
}

/** Call before each request. A sender that was frozen past its lease must leave the notice to whoever has it now. */
export async function holdLease({ store, clock }: Monitor, delivery: Delivery, unsure: Unsure | null): Promise<void> {
  if (!(await renewLease(store, delivery, clock() + LEASE, unsure))) throw new TryLater('another sender has it', 0);
}

export function channelRefused({ store, clock }: Monitor, channel: string): Promise<void> {
  return noteChannel(store, channel, clock());
}

export async function messageContextOf({ store, clock, config, slack }: Monitor): Promise<MessageContext> {
  const at = clock();
  const buggy = new Set((await raisedFlags(store)).map(keyOf));
  return { paging: config.paging, command: slack.command, buggy, snoozes: await activeSnoozes(store, at) };
}

export function currentIncident({ store }: Monitor, id: number): Promise<Incident | null> {
  return incidentById(store, id);
}

/** Called only after the message is out, so a crash in between cannot lose it. */
export function completeDelivery({ store, clock }: Monitor, delivery: Delivery, receipt: Receipt): Promise<void> {
  const { posted, messageOf, deliveredEvent, progress } = receipt;
  return writeInTurn(store, async (sql) => {
    if (posted) await noteChannel(sql, posted.channel, null);
    if (posted && messageOf) await setMessage(sql, messageOf, posted);
    if (deliveredEvent) await markDelivered(sql, deliveredEvent, clock());
    if (progress) await putBack(sql, { ...delivery, progress, unsure: null }, clock(), null);
    else await removeSent(sql, delivery.id);
  });
}

export function deferDelivery(
  { store, clock }: Monitor,
  delivery: Delivery,
  { message, wait, scope }: TryLater,
): Promise<void> {
  const backoff = scope === 'backoff' ? Math.min(2 ** delivery.failures * SECOND, LONGEST_BACKOFF) : 0;
  return writeInTurn(store, async (sql) => {
    const until = clock() + Math.max(wait, backoff);
    if (scope === 'method') await pause(sql, delivery.method, null, until);
    await putBack(sql, delivery, until, message);
  });
}
