import type { Feed } from '../config/config.js';
import { type Duration, type Instant, SECOND } from '../freshness/time.js';
import { incidentById } from '../store/incidents.js';
import { writeInTurn } from '../store/store.js';
import { type Action, type Refusal, respondTo } from '../triage/actions.js';
import { type Incident, openMembers } from '../triage/incident.js';
import { reviewStrikes } from './flags.js';
import type { Monitor } from './monitor.js';
import { recordEvent } from './outbox/notices.js';
import { sweepFeed } from './sweep/sweep.js';

interface Click {
  incidentId: number;
  action: Action;
  by: string;
  at: Instant;
}

/** By then, whoever took a click has applied it or has died. */
const ABANDONED_AFTER: Duration = 10 * SECOND;

/**
 * Records what somebody did about an incident. Null if it was done; otherwise why not.
 * @param alreadySince An answer of theirs from then on is this one, or has replaced it.
 */
export function act(
  monitor: Monitor,
  incidentId: number,
  action: Action,
  by: string,
  alreadySince: Instant = Infinity,
): Promise<Refusal | null> {
  return writeInTurn(monitor.store, async (sql) => {
    const now = monitor.clock();
    const incident = await incidentById(sql, incidentId);
    if (!incident) return { refused: 'ended' };
    if (
      incident.events.some(
        (event) => 'by' in event && event.by === by && event.kind !== 'checked' && event.at >= alreadySince,
      )
    )
      return null;
    const response = respondTo(incident, action, by, now);
    if ('refused' in response) return response;
    await recordEvent(sql, monitor, incidentId, response, now);
    if (action.kind === 'acknowledge' || action.kind === 'close')
      await reviewStrikes(sql, monitor, incident.members, now);
    return null;
  });
}

/** As `act`, for a click that must be confirmed at once. @param received Called when no crash can lose it. */
export async function actPromptly(
  monitor: Monitor,
  incidentId: number,
  action: Action,
  by: string,
  received: () => Promise<void>,
): Promise<Refusal | null> {
  const { inbox } = monitor.store;
  const id = await inbox.put({ incidentId, action, by, at: monitor.clock() } satisfies Click);
  await received();
  const refusal = await act(monitor, incidentId, action, by);
  await inbox.remove(id);
  return refusal;
}

/** Applies the clicks that a crash or an outage left in the inbox. */
export async function actOnAbandoned(monitor: Monitor, age: Duration = ABANDONED_AFTER): Promise<void> {
  const { inbox } = monitor.store;
  const left = (await inbox.list<Click>()).filter(({ click }) => monitor.clock() - click.at >= age);
  for (const { id, click } of left.sort((a, b) => a.click.at - b.click.at)) {
    await act(monitor, click.incidentId, click.action, click.by, click.at);
    await inbox.remove(id);
  }
}

/** Sweeps an incident's feeds out of turn, and gives the incident as it then stands. */
export async function checkNow(monitor: Monitor, incidentId: number, by: string): Promise<Incident | Refusal> {
  const before = await incidentById(monitor.store, incidentId);
  const names = new Set(before ? openMembers(before).map(({ feed }) => feed) : []);
  if (names.size === 0) return { refused: 'ended' };
  // A scheduled sweep that asks no source can overtake the first try.
  const insist = async (feed: Feed): Promise<unknown> =>
    (await sweepFeed(monitor, feed, true)) ?? sweepFeed(monitor, feed, true);
  await Promise.all(monitor.config.feeds.filter(({ name }) => names.has(name)).map(insist));
  // Recorded afterwards, so that the message is edited with what was found, even if that ended the incident.
  return writeInTurn(monitor.store, async (sql) => {
    await recordEvent(sql, monitor, incidentId, { kind: 'checked', by }, monitor.clock());
    return (await incidentById(sql, incidentId)) ?? { refused: 'ended' };
  });
}
