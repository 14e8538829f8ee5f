import { type Duration, type Instant, SECOND } from '../freshness/time.js';
import { openIncidents } from '../store/incidents.js';
import { threadsWaiting } from '../store/outbox.js';
import { eventsOf } from '../triage/incident.js';
import { rings } from '../triage/pager.js';
import { holdOf } from '../triage/paging.js';
import type { Monitor } from './monitor.js';
import { threadOf } from './outbox/notices.js';

/** The pager's clock is not ours, and it gives whole seconds. */
const CLOCK_SLACK: Duration = 5 * SECOND;

/** Open incidents that nobody has answered here. An answer from before `since` was to an earlier page. */
export async function awaitingPager({ store }: Monitor): Promise<{ id: number; key: string; since: Instant }[]> {
  const incidents = await openIncidents(store);
  const untold = await threadsWaiting(store, 'pagerduty');
  return incidents
    .filter((incident) => !holdOf(incident) && !untold.has(threadOf(incident.id, 'pagerduty')))
    .map((incident) => {
      const rangAt = eventsOf(incident, 'page').findLast(rings)?.at ?? incident.openedAt;
      return { id: incident.id, key: incident.key, since: rangAt - CLOCK_SLACK };
    });
}
