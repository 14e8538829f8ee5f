import { type CheckId, keyOf } from '../../freshness/result.js';
import {
  type Day,
  type Duration,
  dayOf,
  type Instant,
  overlap,
  type Span,
  spanOfDay,
  WEEK,
} from '../../freshness/time.js';
import { raisedFlags } from '../../store/flags.js';
import { type Lag, lagsIn, type Observed, observedIn } from '../../store/history.js';
import { incidentsSince } from '../../store/incidents.js';
import { type PagingFigures, pagingFigures } from '../../triage/figures.js';
import type { Flag } from '../../triage/strikes.js';
import type { Monitor } from '../monitor.js';
import { overviewOf, type Standing } from './status.js';

/** Where a check's time went. What is left over was not observed: the bot was down, or could not read the feed. */
export interface Tally {
  /** Within its window, warnings included. */
  fresh: Duration;
  stale: Duration;
  idle: Duration;
}

export interface CheckWeek extends CheckId {
  week: Tally;
  lastWeek: Tally;
}

export interface Report {
  span: Span;
  zone: string;
  checks: CheckWeek[];
  days: { day: Day; tally: Tally }[];
  paging: PagingFigures;
  lastPaging: PagingFigures;
  flags: Flag[];
  reportTier: Standing[];
  lags: Lag[];
  unreviewed: { feed: string; reviewed: Day | null }[];
}

const REVIEW_AFTER_DAYS = 365;

function tallyOf(stretches: readonly Observed[], span: Span): Tally {
  const tally: Tally = { fresh: 0, stale: 0, idle: 0 };
  for (const stretch of stretches) {
    const { status } = stretch;
    if (status !== 'unknown') tally[status === 'warning' ? 'fresh' : status] += overlap(stretch, span);
  }
  return tally;
}

/** Of the time in which rows were expected and somebody was watching. Null if there was none. */
export function freshShare({ fresh, stale }: Tally): number | null {
  return fresh + stale > 0 ? fresh / (fresh + stale) : null;
}

function weekBefore(until: Instant): Span {
  return { from: until - WEEK, until };
}

export async function reportOf(monitor: Monitor): Promise<Report> {
  const { store, config } = monitor;
  const { at, standings } = await overviewOf(monitor, { feed: null, show: null });
  const span = weekBefore(at);
  const lastSpan = weekBefore(span.from);
  const byCheck = new Map(standings.map(({ result }): [string, Observed[]] => [keyOf(result), []]));
  for (const stretch of await observedIn(store, { from: lastSpan.from, until: at })) {
    byCheck.get(keyOf(stretch))?.push(stretch);
  }
  const checks = standings.map(({ result }): CheckWeek => {
    const own = byCheck.get(keyOf(result)) ?? [];
    return { feed: result.feed, show: result.show, week: tallyOf(own, span), lastWeek: tallyOf(own, lastSpan) };
  });
  const everything = [...byCheck.values()].flat();
  const today = dayOf(at, config.timezone);
  const incidents = await incidentsSince(store, lastSpan.from, null);
  return {
    span,
    zone: config.timezone,
    checks: checks.sort((a, b) => (freshShare(a.week) ?? 2) - (freshShare(b.week) ?? 2)),
    days: [7, 6, 5, 4, 3, 2, 1].map((ago) => ({
      day: today - ago,
      tally: tallyOf(everything, spanOfDay(today - ago, config.timezone)),
    })),
    paging: pagingFigures(incidents, span),
    lastPaging: pagingFigures(incidents, lastSpan),
    flags: await raisedFlags(store),
    reportTier: standings.filter(({ result }) => result.tier === 'report'),
    lags: await lagsIn(store, span),
    unreviewed: config.feeds
      .filter(({ reviewed }) => reviewed === null || today - reviewed >= REVIEW_AFTER_DAYS)
      .map(({ name, reviewed }) => ({ feed: name, reviewed })),
  };
}
