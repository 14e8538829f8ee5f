import type { Portfolio } from '../../checks/checks.js';
import type { CalendarFinding } from '../../freshness/calendar-findings.js';
import type { Result } from '../../freshness/result.js';
import type { Instant, Span } from '../../freshness/time.js';
import { addEvent, channelOfIncident } from '../../store/incidents.js';
import { enqueue, type Method, withdrawUnsent } from '../../store/outbox.js';
import type { Sql } from '../../store/store.js';
import type { Happening, Incident } from '../../triage/incident.js';
import { type PagerAction, pagerActions } from '../../triage/pager.js';
import type { Snooze } from '../../triage/snooze.js';
import type { Flag } from '../../triage/strikes.js';
import type { Digest } from '../reports/digest.js';
import type { Report } from '../reports/report.js';

export type Announcement = { channel: string; replaces?: number } & (
  | { kind: 'flags'; flags: Flag[] }
  | { kind: 'flags_cleared'; flags: Flag[]; by: string; reason: string }
  | { kind: 'snoozes_ended'; ended: { snooze: Snooze; result: Result }[] }
  | { kind: 'calendar'; findings: CalendarFinding[] }
  | { kind: 'blind'; span: Span; zone: string }
  | { kind: 'digest'; digest: Digest }
  | { kind: 'report'; report: Report }
);

/** These are worded as they are sent, from the incident's state by then. */
type IncidentNotice = { incidentId: number } & (
  | { kind: 'incident'; pageId: number | null }
  | { kind: 'reply'; eventId: number }
  | { kind: 'forward'; eventId: number; action: PagerAction }
);

/** Something people must be told. */
export type Notice = Announcement | IncidentNotice;

const PRIORITY = { page: 0, news: 1, reading: 2 };

export async function announce(sql: Sql, notice: Announcement, now: Instant): Promise<void> {
  const { kind, channel } = notice;
  const reading = kind === 'digest' || kind === 'report';
  const to = {
    thread: `${kind} ${channel}`,
    method: 'post',
    channel,
    priority: reading ? PRIORITY.reading : PRIORITY.news,
  } as const;
  // After a long outage people need today's digest, not each day's in turn.
  const replaces = reading ? await withdrawUnsent(sql, to.thread) : 0;
  await enqueue(sql, to, { ...notice, replaces }, now);
}

export function threadOf(incidentId: number, method: Method): string {
  return `${method === 'pagerduty' ? method : 'incident'} ${incidentId}`;
}

async function enqueueFor(
  sql: Sql,
  notice: IncidentNotice,
  method: Method,
  urgent: boolean,
  now: Instant,
): Promise<void> {
  const channel = await channelOfIncident(sql, notice.incidentId);
  const priority = urgent ? PRIORITY.page : PRIORITY.news;
  return enqueue(sql, { thread: threadOf(notice.incidentId, method), method, channel, priority }, notice, now);
}

export function refreshMessage(sql: Sql, incidentId: number, now: Instant): Promise<void> {
  return enqueueFor(sql, { kind: 'incident', incidentId, pageId: null }, 'update', false, now);
}

/**
 * Adds an event to an incident together with the messages it calls for, so that neither exists without the other.
 * @param reply Whether it must notify people. An edit alone does not.
 */
export async function recordEvent(
  sql: Sql,
  { config }: Portfolio,
  incidentId: number,
  happening: Happening,
  now: Instant,
  reply: boolean = happening.kind === 'page' || happening.kind === 'escalated',
): Promise<void> {
  const eventId = await addEvent(sql, incidentId, happening, now);
  for (const action of config.pagerDuty ? pagerActions(happening) : []) {
    await enqueueFor(
      sql,
      { kind: 'forward', incidentId, eventId, action },
      'pagerduty',
      happening.kind === 'page',
      now,
    );
  }
  if (happening.kind === 'page' && happening.reason === 'opened') {
    return enqueueFor(sql, { kind: 'incident', incidentId, pageId: eventId }, 'post', true, now);
  }
  if (reply) await enqueueFor(sql, { kind: 'reply', incidentId, eventId }, 'post', happening.kind !== 'ended', now);
  await refreshMessage(sql, incidentId, now);
}

/** For a planned snooze, which is no event of the incident. */
export async function quietPager(
  sql: Sql,
  { config }: Portfolio,
  { id, events }: Incident,
  now: Instant,
): Promise<void> {
  const notice = { kind: 'forward', incidentId: id, eventId: events.at(-1)?.id ?? 0, action: 'acknowledge' } as const;
  if (config.pagerDuty) await enqueueFor(sql, notice, 'pagerduty', false, now);
}
