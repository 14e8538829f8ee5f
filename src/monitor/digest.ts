import { tighterSteps } from '../freshness/plan.js';
import { type CheckId, keyOf, needsAttention } from '../freshness/result.js';
import { type Duration, type Instant, WEEK } from '../freshness/time.js';
import { observedIn } from '../store/history.js';
import type { Incident } from '../triage/incident.js';
import type { Snooze } from '../triage/snooze.js';
import { type Check, checksOf, idOf, targetAt } from './checks.js';
import type { Monitor } from './monitor.js';
import { overviewOf, type Standing } from './status.js';

/** A check that was stale since the last digest and no longer is. */
export interface Blip extends CheckId {
  spells: number;
  staleFor: Duration;
  lastEnded: Instant;
  /** It stopped being stale because nothing more was expected, not because rows came. */
  excused: boolean;
}

export interface Tightening extends CheckId {
  at: Instant;
  zone: string;
  /** Null if nothing was expected before. */
  before: Duration | null;
  within: Duration;
}

export interface Digest {
  at: Instant;
  zone: string;
  fresh: number;
  idle: number;
  /** Worst first. */
  attention: Standing[];
  blips: Blip[];
  incidents: Incident[];
  snoozes: Snooze[];
  tightening: Tightening[];
}

function tighteningOf(check: Check, now: Instant): Tightening[] {
  const plan = targetAt(check, now)?.plan;
  if (!plan || plan.rule.expect.kind === 'auto') return [];
  return tighterSteps(plan)
    .filter(({ from }) => from > now && from <= now + WEEK)
    .map((step) => ({
      ...idOf(check),
      at: step.from,
      zone: plan.zone,
      before: plan.steps[plan.steps.indexOf(step) - 1]?.rung.within ?? null,
      within: step.rung.within ?? 0,
    }));
}

export async function digestOf(monitor: Monitor, since: Instant): Promise<Digest> {
  const { at, incidents, ...overview } = await overviewOf(monitor, { feed: null, show: null });
  const standings = overview.standings.filter(({ result }) => result.tier !== 'report');
  const statuses = new Map(standings.map(({ result }) => [keyOf(result), result.status]));

  const blips = new Map<string, Blip & { lastSince: Instant }>();
  for (const stretch of await observedIn(monitor.store, { from: since, until: at })) {
    const { feed, show, status, statusSince, from, until } = stretch;
    const blip = blips.get(keyOf(stretch));
    if (blip && status !== 'stale' && status !== 'idle' && status !== 'unknown') blip.excused = false;
    if (status !== 'stale' || (statuses.get(keyOf(stretch)) ?? 'stale') === 'stale') continue;
    blips.set(keyOf(stretch), {
      feed,
      show,
      spells: (blip?.spells ?? 0) + (blip?.lastSince === statusSince ? 0 : 1),
      staleFor: (blip?.staleFor ?? 0) + until - from,
      lastEnded: until,
      excused: statuses.get(keyOf(stretch)) === 'idle',
      lastSince: statusSince,
    });
  }
  return {
    at,
    zone: monitor.config.timezone,
    fresh: standings.filter(({ result }) => result.status === 'fresh').length,
    idle: standings.filter(({ result }) => result.status === 'idle').length,
    attention: standings.filter(({ result }) => needsAttention(result)),
    blips: [...blips.values()]
      .filter((blip) => statuses.get(keyOf(blip)) !== 'unknown')
      .sort((a, b) => b.staleFor - a.staleFor),
    incidents,
    snoozes: overview.snoozes.filter((snooze) => statuses.has(keyOf(snooze))),
    tightening: checksOf(monitor)
      .filter(({ settings }) => settings.tier !== 'report')
      .flatMap((check) => tighteningOf(check, at))
      .sort((a, b) => a.at - b.at),
  };
}
