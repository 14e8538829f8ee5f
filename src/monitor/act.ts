import type { Instant } from '../freshness/time.js';
import { markSettled, refusalOfClick } from '../store/inbox.js';
import { incidentById } from '../store/incidents.js';
import { type Sql, writeInTurn } from '../store/store.js';
import { type Action, type Refusal, respondTo } from '../triage/actions.js';
import { reviewStrikes } from './flags.js';
import type { Monitor } from './monitor.js';
import { recordEvent } from './outbox/notices.js';

interface Answer {
  incidentId: number;
  action: Action;
  by: string;
}

interface Click extends Answer {
  at: Instant;
}

async function apply(
  sql: Sql,
  monitor: Monitor,
  { incidentId, action, by }: Answer,
  now: Instant,
): Promise<Refusal | null> {
  const incident = await incidentById(sql, incidentId);
  if (!incident) return { refused: 'ended' };
  const response = respondTo(incident, action, by, now);
  if ('refused' in response) return response;
  await recordEvent(sql, monitor, incidentId, response, now);
  if (action.kind !== 'snooze') await reviewStrikes(sql, monitor, incident.members, now);
  return null;
}

/** Any process may come upon a click in the inbox, and more than once. Its first verdict stands. */
async function settle(sql: Sql, monitor: Monitor, id: string, answer: Answer, now: Instant): Promise<Refusal | null> {
  const earlier = await refusalOfClick(sql, id);
  if (earlier !== undefined) return earlier;
  const refusal = await apply(sql, monitor, answer, now);
  await markSettled(sql, id, refusal, now);
  return refusal;
}

/** A transaction that may change incidents. Clicks already received come first, so that nothing overtakes them. */
export async function changeIncidents<T>(monitor: Monitor, work: (sql: Sql, now: Instant) => Promise<T>): Promise<T> {
  const { store, clock } = monitor;
  const { result, waiting } = await writeInTurn(store, async (sql) => {
    const now = clock();
    const waiting = (await store.inbox.list<Click>(sql)).sort((a, b) => a.click.at - b.click.at);
    for (const { id, click } of waiting) await settle(sql, monitor, id, click, now);
    return { result: await work(sql, now), waiting };
  });
  for (const { id } of waiting) await store.inbox.remove(id);
  return result;
}

/**
 * Records what somebody did about an incident. Null if it was done; otherwise why not.
 * @param received For a click that must be confirmed at once: called as soon as no crash can lose it.
 */
export async function act(monitor: Monitor, answer: Answer, received?: () => Promise<void>): Promise<Refusal | null> {
  const clickId = received && (await monitor.store.inbox.put({ ...answer, at: monitor.clock() } satisfies Click));
  await received?.();
  return changeIncidents(monitor, (sql, now) =>
    clickId ? settle(sql, monitor, clickId, answer, now) : apply(sql, monitor, answer, now),
  );
}
