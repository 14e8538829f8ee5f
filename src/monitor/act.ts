import { incidentById } from '../store/incidents.js';
import { change } from '../store/store.js';
import { type Action, type Refusal, respondTo } from '../triage/actions.js';
import { type Incident, openMembers } from '../triage/incident.js';
import { reviewStrikes } from './flags.js';
import type { Monitor } from './monitor.js';
import { recordEvent } from './notices.js';
import { sweepFeed } from './sweep.js';

/** Records what somebody did about an incident. Null if it was done; otherwise why not. */
export function act(monitor: Monitor, incidentId: number, action: Action, by: string): Promise<Refusal | null> {
  return change(monitor.store, async (sql) => {
    const now = monitor.clock();
    const incident = await incidentById(sql, incidentId);
    if (!incident) return { refused: 'ended' };
    const response = respondTo(incident, action, by, now);
    if ('refused' in response) return response;
    await recordEvent(sql, monitor, incidentId, response, now);
    if (action.kind === 'acknowledge' || action.kind === 'close')
      await reviewStrikes(sql, monitor, incident.members, now);
    return null;
  });
}

/** Sweeps an incident's feeds out of turn, and gives the incident as it then stands. */
export async function checkNow(monitor: Monitor, incidentId: number, by: string): Promise<Incident | Refusal> {
  const before = await incidentById(monitor.store, incidentId);
  const names = new Set(before ? openMembers(before).map(({ feed }) => feed) : []);
  if (names.size === 0) return { refused: 'ended' };
  await Promise.all(
    monitor.config.feeds.filter(({ name }) => names.has(name)).map((feed) => sweepFeed(monitor, feed, true)),
  );
  // Recorded afterwards, so that the message is edited with what was found, even if that ended the incident.
  return change(monitor.store, async (sql) => {
    await recordEvent(sql, monitor, incidentId, { kind: 'checked', by }, monitor.clock());
    return (await incidentById(sql, incidentId)) ?? { refused: 'ended' };
  });
}
