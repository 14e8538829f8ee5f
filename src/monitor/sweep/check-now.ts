import type { Feed } from '../../config/config.js';
import { incidentById } from '../../store/incidents.js';
import type { Refusal } from '../../triage/actions.js';
import { type Incident, openMembers } from '../../triage/incident.js';
import { changeIncidents } from '../act.js';
import type { Monitor } from '../monitor.js';
import { recordEvent } from '../outbox/notices.js';
import { sweepFeed } from './sweep.js';

/** Sweeps an incident's feeds out of turn, and gives the incident as it then stands. */
export async function checkNow(monitor: Monitor, incidentId: number, by: string): Promise<Incident | Refusal> {
  const before = await incidentById(monitor.store, incidentId);
  const names = new Set(before ? openMembers(before).map(({ feed }) => feed) : []);
  if (names.size === 0) return { refused: 'ended' };
  // A scheduled sweep that asks no source can overtake the first try.
  const insist = async (feed: Feed): Promise<void> => {
    if ((await sweepFeed(monitor, feed, true)) === 'overtaken') await sweepFeed(monitor, feed, true);
  };
  await Promise.all(monitor.config.feeds.filter(({ name }) => names.has(name)).map(insist));
  // Recorded afterwards, so that the message is edited with what was found, even if that ended the incident.
  return changeIncidents(monitor, async (sql, now) => {
    await recordEvent(sql, monitor, incidentId, { kind: 'checked', by }, now);
    return (await incidentById(sql, incidentId)) ?? { refused: 'ended' };
  });
}
