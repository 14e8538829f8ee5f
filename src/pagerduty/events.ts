import type { PagerDutyConfig } from '../config/config.js';
import { causeText, PLAIN, paceText, stageText, verdictText } from '../freshness/explain.js';
import { keyOf, worstFirst } from '../freshness/result.js';
import { iso } from '../freshness/time.js';
import { editionTitle } from '../freshness/words.js';
import type { Monitor } from '../monitor/monitor.js';
import { currentIncident, type Delivery, type Receipt } from '../monitor/outbox/delivery.js';
import { eventsOf, type Incident, isOpen, openMembers } from '../triage/incident.js';
import { pagerActions } from '../triage/pager.js';
import { holdOf } from '../triage/paging.js';
import { call, dedupKey } from './api.js';

const MOST_SUMMARY = 1024;
const MOST_LISTED = 100;

/** The fields that the Events API needs for a trigger. */
function alertOf(incident: Incident): object | null {
  const results = openMembers(incident)
    .map(({ result }) => result)
    .sort(worstFirst);
  const [worst] = results;
  if (!worst) return null;
  const { showName, edition, daysToOpen, loads, runbook } = worst;
  const place =
    daysToOpen === null ? worst.feed : `${worst.feed}, ${editionTitle(showName ?? '', edition)}, ${stageText(worst)}`;
  const others = results.length > 1 ? `, and ${results.length - 1} more checks` : '';
  return {
    client: 'Showfresh',
    payload: {
      summary: `${verdictText(worst, PLAIN)} (${place}${others})`.slice(0, MOST_SUMMARY),
      source: worst.table,
      severity: 'critical',
      custom_details: {
        checks: results.slice(0, MOST_LISTED).map(keyOf),
        usual_pace: paceText(worst) ?? undefined,
        likely_cause: causeText(worst) ?? undefined,
        why_it_matters: worst.why ?? undefined,
        last_loads: loads.times.map(iso),
      },
    },
    links: runbook ? [{ href: runbook, text: 'Runbook' }] : [],
  };
}

function send({ eventsUrl, routingKey }: PagerDutyConfig, event: object): Promise<string> {
  const body = JSON.stringify({ routing_key: routingKey, ...event });
  return call(eventsUrl, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
}

/** Sending an event twice does no harm, as the dedup key makes one alert of it. */
export async function forward(monitor: Monitor, { notice }: Delivery): Promise<Receipt> {
  const { pagerDuty } = monitor.config;
  if (notice.kind !== 'forward' || !pagerDuty) return { skipped: 'PagerDuty is no longer configured' };
  const incident = await currentIncident(monitor, notice.incidentId);
  if (!incident) return { skipped: 'its incident has been pruned' };
  // A later page that resolves and triggers anew leaves the pager right by itself.
  const overtaken = eventsOf(incident, 'page').some(
    (page) => page.id > notice.eventId && pagerActions(page).includes('resolve'),
  );
  if (overtaken) return { skipped: 'later events have overtaken it' };
  const triggers = notice.action === 'trigger';
  if (triggers && (!isOpen(incident) || holdOf(incident))) return { skipped: 'it was answered or ended first' };
  await send(pagerDuty, {
    event_action: notice.action,
    dedup_key: dedupKey(incident),
    ...(triggers && alertOf(incident)),
  });
  return {};
}
