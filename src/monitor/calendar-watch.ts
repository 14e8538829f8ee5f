import { type Check, checksOf, targetAt } from '../checks/checks.js';
import { redacted } from '../config/secrets.js';
import { type Calendar, calendarOf } from '../freshness/calendar.js';
import { type CalendarFinding, changesBetween, type Effect, findingsOn } from '../freshness/calendar-findings.js';
import { stepAt } from '../freshness/plan.js';
import type { Result } from '../freshness/result.js';
import { type Duration, type Instant, WEEK } from '../freshness/time.js';
import {
  calendarChangesSince,
  saveCalendar,
  setCalendarProblem,
  storedCalendar,
  storedStrangers,
} from '../store/calendar.js';
import { latestResults } from '../store/results.js';
import type { Sql } from '../store/store.js';
import type { Monitor } from './monitor.js';
import { announce } from './outbox/notices.js';

export async function lastGoodCalendar(sql: Sql): Promise<Calendar | null> {
  const stored = await storedCalendar(sql);
  return stored && calendarOf(stored.editions);
}

/** Stores the calendar in use, and announces how it differs from the last, whether or not the bot was running then. */
export async function adoptCalendar(sql: Sql, monitor: Monitor, now: Instant): Promise<void> {
  const { calendar, config, slack } = monitor;
  const before = (await lastGoodCalendar(sql)) ?? calendar;
  const windowOf = (check: Check | undefined): Duration | null => {
    const plan = check && targetAt(check, now)?.plan;
    return (plan && stepAt(plan, now)?.rung.within) ?? null;
  };
  const effectsOn = (show: string): Effect[] =>
    config.feeds.map((feed) => {
      const [old, current] = [before, calendar].map((each) =>
        checksOf({ config, calendar: each }, [feed]).find((check) => check.show === show),
      );
      const learned = (current ?? old)?.settings.rule.expect.kind === 'auto';
      return { feed: feed.name, before: learned ? null : windowOf(old), after: learned ? null : windowOf(current) };
    });
  const changes = changesBetween(before, calendar, effectsOn, now);
  await saveCalendar(sql, [...calendar.values()].flat(), changes, now);
  if (changes.length > 0) await announce(sql, { kind: 'calendar', channel: slack.alerts, findings: changes }, now);
}

function unreadable(problem: string): CalendarFinding {
  return {
    kind: 'unreadable',
    show: null,
    text: `The calendar cannot be read, so the last good one is in use. ${problem}`,
  };
}

/** @param problem Null when it has been read. */
export async function noteCalendarProblem({ store }: Monitor, problem: string | null): Promise<void> {
  await setCalendarProblem(store, problem && redacted(problem).slice(0, 500));
}

/** All that is wrong with the calendar, and its changes since an instant. */
export async function calendarStanding(
  monitor: Monitor,
  results?: readonly Result[],
  since?: Instant,
): Promise<CalendarFinding[]> {
  const { store, config, calendar } = monitor;
  const now = monitor.clock();
  const problem = (await storedCalendar(store))?.problem;
  const feeds = config.feeds
    .filter(({ name }) => results?.some(({ feed }) => feed === name) ?? true)
    .map(({ name }) => name);
  return [
    ...(problem ? [unreadable(problem)] : []),
    ...findingsOn(calendar, results ?? (await latestResults(store, null)).map(({ result }) => result), now),
    ...(await storedStrangers(store, feeds)),
    ...(await calendarChangesSince(store, since ?? now - WEEK)),
  ];
}
