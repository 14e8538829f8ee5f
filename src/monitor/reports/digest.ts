import { setTimeout as sleep } from 'node:timers/promises';
import { type Check, checksOf, idOf, targetAt } from '../../checks/checks.js';
import type { CalendarFinding } from '../../freshness/calendar-findings.js';
import { tighterSteps } from '../../freshness/plan.js';
import { LOAD_NOTES } from '../../freshness/reading.js';
import { type CheckId, keyOf, needsAttention } from '../../freshness/result.js';
import { type Duration, type Instant, MINUTE, WEEK } from '../../freshness/time.js';
import type { Trickle } from '../../freshness/trickle.js';
import { type Observed, observedIn } from '../../store/history.js';
import type { Incident } from '../../triage/incident.js';
import type { Snooze } from '../../triage/snooze.js';
import { calendarStanding } from '../calendar-watch.js';
import { type Monitor, shelfLife } from '../monitor.js';
import { tricklesAmong } from './day-counts.js';
import { overviewOf, type Standing } from './status.js';

/** A check that was stale, or could not be checked, since the last digest, and is now well. */
export interface Blip extends CheckId {
  status: 'stale' | 'unknown';
  spells: number;
  lasted: Duration;
  lastEnded: Instant;
  /** It ended because nothing more was expected, not because rows came. */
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
  /** Time since the last digest in which no check was watched. */
  unwatched: Duration;
  incidents: Incident[];
  snoozes: Snooze[];
  tightening: Tightening[];
  calendar: CalendarFinding[];
  /** On the loads of feeds, each said once. */
  loadNotes: { feed: string; text: string }[];
  trickles: (CheckId & Trickle)[];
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

/** @param stretches One check's, in order. */
function blipsOf(stretches: readonly Observed[]): Blip[] {
  return (['stale', 'unknown'] as const).flatMap((status) => {
    const own = stretches.filter((stretch) => stretch.status === status);
    const [first, last] = [own[0], own.at(-1)];
    const after = last ? stretches.slice(stretches.indexOf(last) + 1) : [];
    if (!first || !last) return [];
    return {
      feed: last.feed,
      show: last.show,
      status,
      spells: new Set(own.map(({ statusSince }) => statusSince)).size,
      // A spell that began before the last digest is told whole.
      lasted: own.reduce((sum, { from, until }) => sum + until - from, first.from - first.statusSince),
      lastEnded: last.until,
      excused: status === 'stale' && after[0]?.status === 'idle',
    };
  });
}

/** @param patience How long to wait for the sources' row counts, which is all that it asks of them. */
export async function digestOf(monitor: Monitor, since: Instant, patience: Duration = MINUTE): Promise<Digest> {
  const { at, incidents, ...overview } = await overviewOf(monitor, { feed: null, show: null });
  const standings = overview.standings.filter(({ result }) => result.tier !== 'report');

  const byCheck = new Map(standings.map(({ result }): [string, Observed[]] => [keyOf(result), []]));
  // A moment more, to see the status that this very sweep recorded.
  const span = { from: since, until: at + 1 };
  for (const stretch of await observedIn(monitor.store, span)) byCheck.get(keyOf(stretch))?.push(stretch);
  const watched = [...byCheck.values()].map((own) => own.reduce((sum, { from, until }) => sum + until - from, 0));
  const unwatched = span.until - since - Math.max(...watched);
  const brief = shelfLife(monitor.config);
  const results = standings.map(({ result }) => result);
  const flowing = new Set(results.filter(({ status }) => status === 'fresh' || status === 'warning').map(keyOf));
  const checks = checksOf(monitor);
  const counted = tricklesAmong(
    monitor,
    checks.filter((check) => flowing.has(keyOf(idOf(check)))),
  );
  const loadNotes = results.flatMap(({ feed, notes }) =>
    notes
      .filter(({ kind }) => kind !== 'no_files' && LOAD_NOTES.some((each) => each === kind))
      .map(({ text }) => ({ feed, text })),
  );
  return {
    calendar: await calendarStanding(monitor, results, since),
    loadNotes: [...new Map(loadNotes.map((note) => [`${note.feed} ${note.text}`, note])).values()],
    trickles: await Promise.race([counted, sleep(patience, [], { ref: false })]),
    at,
    zone: monitor.config.timezone,
    fresh: standings.filter(({ result }) => result.status === 'fresh').length,
    idle: standings.filter(({ result }) => result.status === 'idle').length,
    attention: standings.filter(({ result }) => needsAttention(result)),
    blips: standings
      .filter(({ result }) => result.status !== 'stale' && result.status !== 'unknown')
      .flatMap(({ result }) => blipsOf(byCheck.get(keyOf(result)) ?? []))
      .filter(({ status, lasted }) => status === 'stale' || lasted >= brief)
      .sort((a, b) => b.lasted - a.lasted),
    unwatched: watched.length > 0 && unwatched > brief ? unwatched : 0,
    incidents,
    snoozes: overview.snoozes.filter((snooze) => byCheck.has(keyOf(snooze))),
    tightening: checks
      .filter(({ settings }) => settings.tier !== 'report')
      .flatMap((check) => tighteningOf(check, at))
      .sort((a, b) => a.at - b.at),
  };
}
