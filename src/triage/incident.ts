import { type CheckId, type Result, sameCheck } from '../freshness/result.js';
import type { Duration, Instant } from '../freshness/time.js';
import type { Cause } from '../freshness/verdict.js';

export type Ending = 'recovered' | 'readable' | 'not_expected' | 'not_watched' | 'reconfigured';
export const OUTCOMES = ['fixed', 'vendor', 'expected', 'false_alarm'] as const;
export type Outcome = (typeof OUTCOMES)[number];
export type PageReason =
  'opened' | 'repeat' | 'new_phase' | 'reopened' | 'blind' | 'ack_lapsed' | 'snooze_ended' | 'quiet_ended';

/** One check's part in an incident. */
export interface Member extends CheckId {
  since: Instant;
  endedAt: Instant | null;
  ending: Ending | null;
  /** The last result that showed the fault. */
  result: Result;
  /** The check's present result, which may be `unknown`. */
  latest: Result;
}

/** A check as a page described it, kept as evidence. */
export interface PagedCheck extends CheckId {
  ruleId: string;
  cause: Cause | null;
  daysToOpen: number | null;
  window: Duration | null;
  lastEventAt: Instant | null;
  missedLoads: boolean;
}

export interface EndedCheck extends CheckId {
  ending: Ending;
  lasted: Duration;
}

export type Happening =
  | { kind: 'page'; reason: PageReason; checks: PagedCheck[] }
  | { kind: 'escalated'; to: string }
  | { kind: 'acknowledged'; by: string }
  | { kind: 'snoozed'; by: string; until: Instant }
  | { kind: 'closed'; by: string; outcome: Outcome; note: string }
  | { kind: 'checked'; by: string }
  | { kind: 'ended'; checks: EndedCheck[]; last: boolean };

/** Ids rise with time across all incidents, and so order events that share an instant. */
export type IncidentEvent = Happening & { id: number; at: Instant; deliveredAt: Instant | null };
export type EventOf<Kind extends Happening['kind']> = Extract<IncidentEvent, { kind: Kind }>;

/** One fault and its one message. Who owns it and when it next pages follow from its events; neither is stored. */
export interface Incident {
  id: number;
  /** Unique beyond this store. */
  key: string;
  kind: 'stale' | 'unknown';
  /** The feed, or the source if that is what failed. */
  subject: string;
  channel: string;
  message: { channel: string; ts: string } | null;
  openedAt: Instant;
  members: Member[];
  events: IncidentEvent[];
}

export function openMembers({ members }: Incident): Member[] {
  return members.filter(({ endedAt }) => endedAt === null);
}

/** The open members whose present result shows the same fault. */
export function stillAtFault(incident: Incident): Member[] {
  return openMembers(incident).filter(
    ({ result, latest }) => latest.status === incident.kind && latest.edition === result.edition,
  );
}

export function isOpen(incident: Incident): boolean {
  return openMembers(incident).length > 0;
}

export function memberFor({ members }: Incident, check: CheckId): Member | undefined {
  return members.find((member) => sameCheck(member, check));
}

export function eventsOf<Kind extends Happening['kind']>({ events }: Incident, kind: Kind): EventOf<Kind>[] {
  return events.filter((event): event is EventOf<Kind> => event.kind === kind);
}

/** The latest event of a kind, unless a page has followed it. */
export function sinceLastPage<Kind extends Happening['kind']>(incident: Incident, kind: Kind): EventOf<Kind> | null {
  const last = eventsOf(incident, kind).at(-1);
  return last && last.id > (eventsOf(incident, 'page').at(-1)?.id ?? 0) ? last : null;
}

/** Whether the check was part of the fault just before an event. */
export function wasOpen({ events }: Incident, check: CheckId, { id }: IncidentEvent): boolean {
  const last = events.findLast(
    (event) => event.id < id && 'checks' in event && event.checks.some((each) => sameCheck(each, check)),
  );
  return last?.kind === 'page';
}

/** A message that waited in the outbox is not sent once events have passed it by. */
export function isOvertaken(incident: Incident, { id, kind }: IncidentEvent): boolean {
  const later = incident.events.filter((event) => event.id > id);
  const neverPaged = eventsOf(incident, 'page').every(({ deliveredAt }) => deliveredAt === null);
  if (kind === 'ended')
    return neverPaged || later.some((event) => event.kind === 'page' && event.reason === 'reopened');
  return !isOpen(incident) || later.some((event) => ['page', 'acknowledged', 'snoozed', 'closed'].includes(event.kind));
}

export function pageAbout(reason: PageReason, results: readonly Result[]): Happening {
  const checks = results.map(({ feed, show, ruleId, cause, daysToOpen, window, lastEventAt, missedLoads }) => ({
    feed,
    show,
    ruleId,
    cause,
    daysToOpen,
    window,
    lastEventAt,
    missedLoads,
  }));
  return { kind: 'page', reason, checks };
}
