import type { Result } from '../freshness/result.js';
import type { Instant } from '../freshness/time.js';
import { addEvent } from '../store/incidents.js';
import { enqueue } from '../store/outbox.js';
import type { Sql } from '../store/store.js';
import type { Happening } from '../triage/incident.js';
import type { Snooze } from '../triage/snooze.js';
import type { Flag } from '../triage/strikes.js';
import type { Digest } from './digest.js';
import type { Report } from './report.js';

/** Something people must be told. Those about an incident are worded as they are sent, from its state by then. */
export type Notice =
  | { kind: 'incident'; incidentId: number; pageId: number | null }
  | { kind: 'reply'; incidentId: number; eventId: number }
  | { kind: 'flags'; channel: string; flags: Flag[] }
  | { kind: 'flags_cleared'; channel: string; flags: Flag[]; by: string; reason: string }
  | { kind: 'snoozes_ended'; channel: string; ended: { snooze: Snooze; result: Result }[] }
  | { kind: 'digest'; channel: string; digest: Digest }
  | { kind: 'report'; channel: string; report: Report };

const PRIORITY = { page: 0, news: 1, reading: 2 };

export function announce(sql: Sql, notice: Extract<Notice, { channel: string }>, now: Instant): Promise<void> {
  const priority = notice.kind === 'digest' || notice.kind === 'report' ? PRIORITY.reading : PRIORITY.news;
  return enqueue(sql, `${notice.kind} ${notice.channel}`, priority, notice, now);
}

function enqueueFor(
  sql: Sql,
  notice: Extract<Notice, { incidentId: number }>,
  urgent: boolean,
  now: Instant,
): Promise<void> {
  return enqueue(sql, `incident ${notice.incidentId}`, urgent ? PRIORITY.page : PRIORITY.news, notice, now);
}

export function refreshMessage(sql: Sql, incidentId: number, now: Instant): Promise<void> {
  return enqueueFor(sql, { kind: 'incident', incidentId, pageId: null }, false, now);
}

/**
 * Adds an event to an incident together with the messages it calls for, so that neither exists without the other.
 * @param reply Whether it must notify people. An edit alone does not.
 */
export async function recordEvent(
  sql: Sql,
  incidentId: number,
  happening: Happening,
  now: Instant,
  reply: boolean = happening.kind === 'page' || happening.kind === 'escalated',
): Promise<void> {
  const eventId = await addEvent(sql, incidentId, happening, now);
  if (happening.kind === 'page' && happening.reason === 'opened') {
    return enqueueFor(sql, { kind: 'incident', incidentId, pageId: eventId }, true, now);
  }
  if (reply) await enqueueFor(sql, { kind: 'reply', incidentId, eventId }, happening.kind !== 'ended', now);
  await refreshMessage(sql, incidentId, now);
}
