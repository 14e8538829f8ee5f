import { type Check, idOf, targetAt } from '../checks/checks.js';
import { phaseAt } from '../freshness/plan.js';
import { type CheckId, keyOf } from '../freshness/result.js';
import type { Duration, Instant } from '../freshness/time.js';
import { incidentsOfChecks, openIncidents } from '../store/incidents.js';
import { activeSnoozes, addSnoozes, endSnoozes } from '../store/snoozes.js';
import type { Sql } from '../store/store.js';
import { type Incident, openMembers } from '../triage/incident.js';
import { holdOf } from '../triage/paging.js';
import { type Snooze, snoozedUntil, snoozeEnd } from '../triage/snooze.js';
import { changeIncidents } from './act.js';
import type { Monitor } from './monitor.js';
import { quietPager, recordEvent, refreshMessage } from './outbox/notices.js';

/** A snooze pressed on a page, as one for each of its checks. */
function snoozesOfIncident(incident: Incident, now: Instant): Snooze[] {
  const hold = holdOf(incident);
  if (hold?.event.kind !== 'snoozed' || hold.until <= now) return [];
  const { at, by, until } = hold.event;
  return openMembers(incident).map(({ feed, show }) => ({ feed, show, from: at, until, by, reason: '' }));
}

/** Planned snoozes and those pressed on pages, soonest to end first. */
export async function snoozesInForce(sql: Sql, incidents: readonly Incident[], now: Instant): Promise<Snooze[]> {
  const pressed = incidents.flatMap((incident) => snoozesOfIncident(incident, now));
  return [...(await activeSnoozes(sql, now)), ...pressed].sort((a, b) => a.until - b.until);
}

export async function listSnoozes({ store, clock }: Monitor): Promise<Snooze[]> {
  return snoozesInForce(store, await openIncidents(store), clock());
}

export function snoozeChecks(
  monitor: Monitor,
  checks: readonly Check[],
  { length, by, reason }: { length: Duration; by: string; reason: string },
): Promise<Snooze[]> {
  return changeIncidents(monitor, async (sql, now) => {
    const snoozes = checks.map((check): Snooze => {
      const target = targetAt(check, now);
      const until = snoozeEnd([target && phaseAt(target.plan, now).until], length, now);
      return { ...idOf(check), from: now, until, by, reason };
    });
    await endSnoozes(sql, snoozes, now, false);
    await addSnoozes(sql, snoozes);
    const inForce = await activeSnoozes(sql, now);
    for (const incident of await incidentsOfChecks(sql, snoozes, 'open')) {
      await refreshMessage(sql, incident.id, now);
      if (openMembers(incident).every((member) => snoozedUntil(inForce, member) > now))
        await quietPager(sql, monitor, incident, now);
    }
    return snoozes;
  });
}

/** Ends the checks' snoozes early, and gives the checks that had one. */
export function unsnoozeChecks(monitor: Monitor, checks: readonly Check[], by: string): Promise<CheckId[]> {
  return changeIncidents(monitor, async (sql, now) => {
    const ids = checks.map(idOf);
    const ended = await endSnoozes(sql, ids, now, true);
    for (const incident of await incidentsOfChecks(sql, ids, 'open')) {
      const pressed = snoozesOfIncident(incident, now);
      if (pressed.length > 0) await recordEvent(sql, monitor, incident.id, { kind: 'snoozed', by, until: now }, now);
      ended.push(...pressed);
    }
    return [...new Map(ended.map((snooze) => [keyOf(snooze), snooze])).values()];
  });
}
