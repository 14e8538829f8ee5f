import { setTimeout as sleep } from 'node:timers/promises';
import { type Duration, type Instant, SECOND } from '../freshness/time.js';
import { type Health, healthOf, pingStore } from '../monitor/health.js';
import { channelsToTry, type Monitor } from '../monitor/monitor.js';
import type { Connection } from '../slack/connect.js';
import type { Place } from '../slack/poster.js';
import { tellStoreBack, tellStoreDown } from '../slack/store-alarm.js';
import type { Jobs } from './jobs.js';
import { READING_PAGERDUTY } from './loops.js';

const STORE_ANSWERS_IN: Duration = 3 * SECOND;
/** Longer than a restart of the database. The spread keeps replicas from all speaking at once. */
const STORE_PATIENCE = { least: 10 * SECOND, spread: 10 * SECOND };

/** A store that hangs is as unreachable as one that refuses. */
function promptly<T>(work: Promise<T>): Promise<T | 'unreachable'> {
  const unreachable = 'unreachable' as const;
  return Promise.race([work.catch(() => unreachable), sleep(STORE_ANSWERS_IN, unreachable, { ref: false })]);
}

export function isWell(health: Health): boolean {
  return Object.values(health).every((problem) => problem === null);
}

/** Watches the watcher. */
export class Watchdog {
  private outage: { since: Instant; tellAt: Instant; told: boolean; place: Place | null } | null = null;
  private lastBeat: Instant = -Infinity;

  constructor(
    private readonly monitor: Monitor,
    private readonly connection: Connection,
    private readonly jobs: Jobs,
  ) {}

  async health(): Promise<Health> {
    const shared = await promptly(healthOf(this.monitor));
    const slack = this.connection.inlet.isUp() ? null : 'the socket is down';
    // Without its answers, people who acknowledge there would be escalated past.
    const pager: Health = this.monitor.config.pagerDuty?.apiToken
      ? { pagerduty: this.jobs.failureOf(READING_PAGERDUTY) }
      : {};
    return shared === 'unreachable' ? { store: shared, slack } : { store: null, ...shared, slack, ...pager };
  }

  /** Tells Slack once that the store is unreachable, and once that it is back. */
  async watchStore(): Promise<void> {
    const { monitor, connection } = this;
    const now = monitor.clock();
    if ((await promptly(pingStore(monitor))) !== 'unreachable') {
      if (this.outage?.place) await tellStoreBack(connection.app.client, this.outage.place);
      this.outage = null;
      return;
    }
    this.outage ??= {
      since: now,
      tellAt: now + STORE_PATIENCE.least + Math.random() * STORE_PATIENCE.spread,
      told: false,
      place: null,
    };
    if (this.outage.told || now < this.outage.tellAt) return;
    // If Slack fails too, it is tried again later.
    this.outage.tellAt = now + STORE_PATIENCE.least;
    this.outage.place = await tellStoreDown(
      connection.app.client,
      channelsToTry(monitor, monitor.slack.alerts),
      this.outage.since,
    );
    this.outage.told = true;
  }

  /** Silence is the signal, so it pings only while all is well. */
  async beat(): Promise<void> {
    const { heartbeat, checkEvery } = this.monitor.config;
    const now = this.monitor.clock();
    if (!heartbeat || Math.floor(now / checkEvery) === Math.floor(this.lastBeat / checkEvery)) return;
    if (!isWell(await this.health())) return;
    this.lastBeat = now;
    const response = await fetch(heartbeat, { signal: AbortSignal.timeout(10 * SECOND) });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`The heartbeat address answered ${response.status}`);
  }
}
