import { verdictText } from '../freshness/explain.js';
import { act } from '../monitor/act.js';
import type { Monitor } from '../monitor/monitor.js';
import { checkNow } from '../monitor/sweep/check-now.js';
import type { Action, Refusal } from '../triage/actions.js';
import { isOpen, openMembers } from '../triage/incident.js';
import { eventText } from './messages/incident-state.js';
import { SLACK } from './messages/text.js';

// Each gives what to tell the presser privately, or null if the edited message says it all.

export const OUTSIDER = 'Only members of the organisation that runs Showfresh can use these buttons.';

function refusalText(monitor: Monitor, refusal: Refusal): string {
  return refusal.refused === 'ended'
    ? 'This incident has already ended, so nothing changed.'
    : `Already done, so nothing changed. ${eventText(refusal.event, monitor.config.timezone)}`;
}

export async function pressAction(
  monitor: Monitor,
  incidentId: number,
  action: Action,
  user: string,
  stored: () => Promise<void>,
): Promise<string | null> {
  const refusal = await act(monitor, { incidentId, action, by: user }, stored);
  return refusal && refusalText(monitor, refusal);
}

export async function pressCheckNow(monitor: Monitor, incidentId: number, user: string): Promise<string> {
  const incident = await checkNow(monitor, incidentId, user);
  if ('refused' in incident) return refusalText(monitor, incident);
  const [first, ...others] = openMembers(incident);
  if (!isOpen(incident) || !first) return 'Checked just now: the incident is over.';
  return `Checked just now. ${verdictText(first.latest, SLACK)}${others.length > 0 ? ` (and ${others.length} more)` : ''}`;
}
