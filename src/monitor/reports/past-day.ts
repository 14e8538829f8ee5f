import { type Check, idOf, targetAt } from '../../checks/checks.js';
import { liveMoment } from '../../checks/evaluate.js';
import { RequestError, type Selection, selectChecks } from '../../checks/names.js';
import type { Edition } from '../../freshness/calendar.js';
import { type CheckId, sameCheck } from '../../freshness/result.js';
import { type Day, dayOf, type Instant, type Span, spanOfDay, weekdayOf } from '../../freshness/time.js';
import type { Status } from '../../freshness/verdict.js';
import { dayText } from '../../freshness/words.js';
import { SourceError } from '../../sources/source.js';
import { observedIn } from '../../store/history.js';
import { latestResults } from '../../store/results.js';
import type { Monitor } from '../monitor.js';
import { sameDays } from './day-counts.js';

/** A day as somebody named it. Which date that is depends on the venue's zone. */
export type NamedDay = { daysAgo: number } | { weekday: number } | { date: Day };

export interface Stretch extends Span {
  /** Null: nobody was watching. */
  status: Status | null;
}

export interface PastDay extends CheckId {
  day: Day;
  zone: string;
  /** The day is still going on. */
  soFar: boolean;
  edition: Edition | null;
  /** The whole day, in order. */
  stretches: Stretch[];
  /** This edition first, then earlier ones at the same days to open. */
  counts: { edition: string | null; day: Day; rows: number }[] | { error: string };
}

const MOST_CHECKS = 12;

function resolve(named: NamedDay, today: Day): Day {
  if ('date' in named) return named.date;
  // Asked on a Monday, "monday" means the last one that is over.
  return today - ('daysAgo' in named ? named.daysAgo : ((weekdayOf(today) - named.weekday + 6) % 7) + 1);
}

async function stretchesOf({ store }: Monitor, check: CheckId, span: Span): Promise<Stretch[]> {
  const stretches: Stretch[] = [];
  const reach = (until: Instant, status: Status | null): void => {
    const last = stretches.at(-1);
    const from = last?.until ?? span.from;
    if (until <= from) return;
    if (last?.status === status) last.until = until;
    else stretches.push({ from, until, status });
  };
  // The last sweep vouches for the time after it only up to the deadline.
  const latest = (await latestResults(store, check.feed, check.show))[0]?.result;
  const vouched = (latest?.status !== 'stale' && latest?.dueAt) || Infinity;
  for (const observed of await observedIn(store, span, check)) {
    if (!sameCheck(observed, check)) continue;
    reach(observed.from, null);
    reach(Math.min(observed.until, vouched), observed.status);
  }
  reach(span.until, null);
  return stretches;
}

async function pastDayOf(monitor: Monitor, check: Check, named: NamedDay): Promise<PastDay> {
  const now = monitor.clock();
  const zone = targetAt(check, now)?.plan.zone ?? check.editions.at(-1)?.zone ?? check.homeZone;
  const day = resolve(named, dayOf(now, zone));
  const whole = spanOfDay(day, zone);
  if (whole.from > now) throw new RequestError(`${dayText(day)} has not come yet. Ask about today or an earlier day.`);
  const edition = targetAt(check, whole.from)?.plan.edition ?? check.editions.at(-1) ?? null;
  const compared = sameDays(check, edition, day);
  const counts = await monitor.sources
    .named(check.feed.source)
    .count(check.feed, compared, liveMoment(now))
    .then(
      (rows) => compared.map((each, index) => ({ edition: each.edition, day: each.day, rows: rows[index] ?? 0 })),
      (error: unknown) => {
        if (!(error instanceof SourceError)) throw error;
        return { error: error.message };
      },
    );
  const stretches = await stretchesOf(monitor, idOf(check), { ...whole, until: Math.min(whole.until, now) });
  return { ...idOf(check), day, zone, soFar: whole.until > now, edition, stretches, counts };
}

/** Was the feed sound that day, and how many rows came? Unlike other answers, this one queries the source. */
export function pastDaysOf(monitor: Monitor, selection: Selection, named: NamedDay): Promise<PastDay[]> {
  const checks = selectChecks(monitor, selection);
  if (checks.length > MOST_CHECKS) {
    throw new RequestError(
      `That is ${checks.length} checks, and a day is told for ${MOST_CHECKS} at most. Name a feed and a show.`,
    );
  }
  return Promise.all(checks.map((check) => pastDayOf(monitor, check, named)));
}
