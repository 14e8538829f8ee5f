import { Gauge, Registry } from 'prom-client';
import { ageOf, type Result, STATUSES } from '../freshness/result.js';
import { type Duration, SECOND } from '../freshness/time.js';
import { type Health, outboxBacklog } from '../monitor/health.js';
import type { Monitor } from '../monitor/monitor.js';
import { overviewOf } from '../monitor/reports/status.js';

const CHECK = ['feed', 'show', 'tier'];

function sourceLag({ loads, lastEventAt }: Result): Duration | null {
  return loads.times[0] === undefined || lastEventAt === null ? null : Math.max(0, loads.times[0] - lastEventAt);
}

/** Read from the store at each scrape, so that every replica gives the same, and a removed check is gone. */
export async function metricsOf(monitor: Monitor, health: Health): Promise<Registry> {
  const registry = new Registry();
  const gauge = (name: string, help: string, labelNames: string[] = []): Gauge =>
    new Gauge({ name: `showfresh_${name}`, help, labelNames, registers: [registry] });
  const healthy = gauge('healthy', 'Whether a part of the bot is well', ['part']);
  for (const [part, problem] of Object.entries(health)) healthy.set({ part }, Number(problem === null));
  if (health.store !== null) return registry;

  const status = gauge('check_status', 'One for the status that a check has, zero for the others', [
    ...CHECK,
    'status',
  ]);
  const durations: [Gauge, (result: Result) => Duration | null][] = [
    [gauge('check_age_seconds', 'Age of the newest event at the last sweep', CHECK), ageOf],
    [gauge('check_source_lag_seconds', "From the newest event to the feed's last load", CHECK), sourceLag],
    [gauge('check_window_seconds', 'The window in force', CHECK), ({ window }) => window],
  ];
  const { standings, incidents, at } = await overviewOf(monitor, { feed: null, show: null });
  for (const { result } of standings) {
    const labels = { feed: result.feed, show: result.show ?? '', tier: result.tier };
    for (const each of STATUSES) status.set({ ...labels, status: each }, Number(result.status === each));
    for (const [metric, read] of durations) {
      const duration = read(result);
      if (duration !== null) metric.set(labels, duration / SECOND);
    }
  }
  const { waiting, oldestAt } = await outboxBacklog(monitor);
  gauge('open_incidents', 'Incidents that are open').set(incidents.length);
  gauge('outbox_messages', 'Messages waiting to be sent').set(waiting);
  gauge('outbox_age_seconds', 'How long the oldest of them has waited').set((at - (oldestAt ?? at)) / SECOND);
  return registry;
}
