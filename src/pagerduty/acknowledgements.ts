import pLimit from 'p-limit';
import * as z from 'zod';
import type { Instant } from '../freshness/time.js';
import { act } from '../monitor/act.js';
import type { Monitor } from '../monitor/monitor.js';
import { awaitingPager } from '../monitor/pager.js';
import { VIA_PAGERDUTY } from '../triage/pager.js';
import { call, dedupKey } from './api.js';

const agent = z.object({ type: z.string().nullish(), summary: z.string().nullish() }).nullish();
const listing = z.object({
  incidents: z.array(
    z.object({
      status: z.string(),
      last_status_change_at: z.string().nullish(),
      last_status_change_by: agent,
      acknowledgements: z.array(z.object({ at: z.string().nullish(), acknowledger: agent })).nullish(),
    }),
  ),
});

const LOOKUPS_AT_ONCE = 4;

/** Resolving by hand is an answer too. Our own events show as the service's doing, and are none. */
function whoAnswered({ incidents }: z.infer<typeof listing>, since: Instant): string | null {
  for (const { status, acknowledgements, last_status_change_at, last_status_change_by } of incidents) {
    const { at = last_status_change_at, acknowledger: by = last_status_change_by } = acknowledgements?.at(-1) ?? {};
    const byPerson = by?.type?.startsWith('user') ?? status === 'acknowledged';
    if (status !== 'triggered' && byPerson && !(Date.parse(at ?? '') < since))
      return by?.summary?.slice(0, 100) || 'Somebody';
  }
  return null;
}

/** Brings back answers given in PagerDuty, so that nobody is escalated to or earns a strike for giving them there. */
export async function collectAcknowledgements(monitor: Monitor): Promise<void> {
  const { apiToken, apiUrl } = monitor.config.pagerDuty ?? {};
  if (!apiToken) return;
  const headers = { authorization: `Token token=${apiToken}`, accept: 'application/vnd.pagerduty+json;version=2' };
  const limit = pLimit(LOOKUPS_AT_ONCE);
  const lookUps = (await awaitingPager(monitor)).map((incident) =>
    limit(async () => {
      const url = `${apiUrl}/incidents?${new URLSearchParams({ incident_key: dedupKey(incident), date_range: 'all' })}`;
      const name = whoAnswered(listing.parse(JSON.parse(await call(url, { headers }))), incident.since);
      if (name)
        await act(monitor, { incidentId: incident.id, action: { kind: 'acknowledge' }, by: VIA_PAGERDUTY + name });
    }),
  );
  // After one failure, such as a rate limit, the rest wait for the next sweep.
  await Promise.all(lookUps).finally(() => limit.clearQueue());
}
