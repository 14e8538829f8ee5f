import { type CheckId, type Result, sameCheck } from '../freshness/result.js';
import type { Duration, Instant } from '../freshness/time.js';
import {
  type Ending,
  type EventOf,
  eventsOf,
  type Incident,
  type IncidentEvent,
  type Outcome,
  type PagedCheck,
  wasOpen,
} from './incident.js';

export const STRIKES_TO_FLAG = 3;

/** A page that nobody acted on, and what followed it. */
export interface Strike extends Pick<PagedCheck, 'cause' | 'daysToOpen' | 'window' | 'lastEventAt' | 'missedLoads'> {
  incidentId: number;
  at: Instant;
  ended: { ending: Ending; at: Instant } | null;
  outcome: Outcome | null;
  snoozed: boolean;
}

/** A change to paste into the config or the calendar, and how many of the strikes it would have avoided. */
export interface Proposal {
  change: string;
  avoids: number;
}

/** A check that was called buggy. */
export interface Flag extends CheckId {
  id: number;
  raisedAt: Instant;
  strikes: Strike[];
  proposal: Proposal;
  /** The check as it stood then. */
  result: Result;
}

function isNeedless(outcome: Outcome | undefined): boolean {
  return outcome === 'expected' || outcome === 'false_alarm';
}

/** The closing that judges an event is the first to follow it. */
function outcomeAfter(incident: Incident, { id }: IncidentEvent): Outcome | undefined {
  return eventsOf(incident, 'closed').find((closed) => closed.id >= id)?.outcome;
}

export function isAction(incident: Incident, event: IncidentEvent): boolean {
  return (event.kind === 'acknowledged' || event.kind === 'closed') && !isNeedless(outcomeAfter(incident, event));
}

/** An answer to a shared page is about the checks that were still stale, or about all once none is. */
function concerns(incident: Incident, answer: IncidentEvent, check: CheckId): boolean {
  return wasOpen(incident, check, answer) || !incident.members.some((member) => wasOpen(incident, member, answer));
}

function strikeOf(incident: Incident, page: EventOf<'page'>, paged: PagedCheck): Strike {
  const later = incident.events.filter(({ id }) => id > page.id);
  const [ended = null] = later.flatMap((event) => {
    const ending = event.kind === 'ended' && event.checks.find((check) => sameCheck(check, paged))?.ending;
    return ending ? [{ ending, at: event.at }] : [];
  });
  const { cause, daysToOpen, window, lastEventAt, missedLoads } = paged;
  const nextStep = later.find(({ kind }) => kind === 'snoozed' || kind === 'page');
  const outcome = outcomeAfter(incident, page) ?? null;
  return {
    incidentId: incident.id,
    at: page.at,
    cause,
    daysToOpen,
    window,
    lastEventAt,
    missedLoads,
    ended,
    outcome,
    snoozed: nextStep?.kind === 'snoozed',
  };
}

/**
 * A check's strikes, oldest first, derived from its incidents.
 * @param clearedAt When somebody last cleared its flag by hand.
 */
export function strikesOf(
  check: Pick<Result, 'feed' | 'show' | 'ruleId'>,
  incidents: readonly Incident[],
  clearedAt: Instant,
  timeToAnswer: Duration,
  now: Instant,
): Strike[] {
  const history = incidents
    .flatMap((incident) => incident.events.map((event) => ({ incident, event })))
    .sort((a, b) => a.event.id - b.event.id);
  let strikes: Strike[] = [];
  for (const { incident, event } of history) {
    // A source that cannot be reached says nothing about whether a threshold is right.
    if (incident.kind !== 'stale') continue;
    if (isAction(incident, event) && concerns(incident, event, check)) strikes = [];
    if (event.kind !== 'page' || event.reason === 'blind' || event.at <= clearedAt) continue;
    const paged = event.checks.find((each) => sameCheck(each, check));
    if (paged && paged.ruleId !== check.ruleId) strikes = [];
    if (paged?.ruleId !== check.ruleId || event.deliveredAt === null) continue;
    const strike = strikeOf(incident, event, paged);
    if (strike.ended && strike.ended.at < event.deliveredAt) continue;
    if (now >= event.deliveredAt + timeToAnswer || strike.ended || strike.outcome) strikes.push(strike);
  }
  return strikes;
}
