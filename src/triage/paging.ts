import { DAY, type Duration, type Instant } from '../freshness/time.js';
import {
  type EventOf,
  eventsOf,
  type Happening,
  type Incident,
  openMembers,
  type PageReason,
  pageAbout,
  sinceLastPage,
} from './incident.js';
import { type Snooze, snoozedUntil } from './snooze.js';

export interface Paging {
  repeatEvery: Duration;
  escalateAfter: Duration;
  escalateTo: string | null;
}

export const PAGES_A_PHASE = 3;
/** How long an acknowledgement or a closing keeps a stale check quiet. */
export const QUIET: Duration = DAY;

/** Somebody's answer to the latest page, which keeps the incident quiet for a while. */
export interface Hold {
  event: EventOf<'acknowledged' | 'snoozed' | 'closed'>;
  until: Instant;
}

const RESUMES: Record<Hold['event']['kind'], PageReason> = {
  acknowledged: 'ack_lapsed',
  snoozed: 'snooze_ended',
  closed: 'quiet_ended',
};

/** The latest answer replaces earlier ones, and the next page clears it. */
export function holdOf({ events }: Incident): Hold | null {
  for (const event of events.toReversed()) {
    if (event.kind === 'page') return null;
    if (event.kind === 'snoozed') return { event, until: event.until };
    if (event.kind === 'acknowledged' || event.kind === 'closed') return { event, until: event.at + QUIET };
  }
  return null;
}

/** Whoever acknowledged the latest page. A snooze afterwards does not take it from them. */
export function acknowledgementOf(incident: Incident): EventOf<'acknowledged'> | null {
  return sinceLastPage(incident, 'acknowledged');
}

/** The pages that count towards this phase's cap. */
export function cappedPages(incident: Incident): EventOf<'page'>[] {
  const phaseFrom = Math.max(...openMembers(incident).map(({ latest }) => latest.phaseFrom ?? -Infinity));
  const outsideCap: PageReason[] = [...Object.values(RESUMES), 'blind'];
  return eventsOf(incident, 'page').filter(({ at, reason }) => at >= phaseFrom && !outsideCap.includes(reason));
}

/** When people were first paged without anyone having answered since. */
function unansweredSince({ events }: Incident): Instant | null {
  const reset = events.findLastIndex(
    (event) => event.kind in RESUMES || (event.kind === 'page' && event.reason === 'reopened'),
  );
  return events.slice(Math.max(reset, 0)).find(({ kind }) => kind === 'page')?.deliveredAt ?? null;
}

/** What an open incident owes people now, if anything. */
export function followUp(
  incident: Incident,
  paging: Paging,
  snoozes: readonly Snooze[],
  now: Instant,
): Happening | null {
  const awake = openMembers(incident).filter((member) => !member.latest.paused && now >= snoozedUntil(snoozes, member));
  const lastPage = eventsOf(incident, 'page').at(-1);
  const hold = holdOf(incident);
  if (awake.length === 0 || !lastPage || (hold && now < hold.until)) return null;

  const page = (reason: PageReason): Happening =>
    pageAbout(
      reason,
      awake.map(({ result }) => result),
    );
  if (hold) return page(RESUMES[hold.event.kind]);
  if (awake.some((member) => snoozedUntil(snoozes, member) > lastPage.at)) return page('snooze_ended');
  // Nobody can be late in answering a page that has not reached them.
  if (lastPage.deliveredAt === null) return null;

  const waitingSince = unansweredSince(incident);
  const overdue = waitingSince !== null && now >= waitingSince + paging.escalateAfter;
  if (overdue && paging.escalateTo && eventsOf(incident, 'escalated').length === 0) {
    return { kind: 'escalated', to: paging.escalateTo };
  }
  const capped = cappedPages(incident).length;
  if (capped >= PAGES_A_PHASE || now < lastPage.deliveredAt + paging.repeatEvery) return null;
  return page(capped === 0 ? 'new_phase' : 'repeat');
}
