import type { Config } from '../../config/config.js';
import type { Instant } from '../../freshness/time.js';
import { advanceSchedule, coveredUntil } from '../../store/due.js';
import { pruneHistory } from '../../store/record.js';
import { type Sql, writeInTurn } from '../../store/store.js';
import type { Monitor } from '../monitor.js';
import { announce } from '../outbox/notices.js';
import { digestOf } from './digest.js';
import { reportOf } from './report.js';
import { nextRun, SCHEDULES } from './schedule.js';

export type Routine = (typeof SCHEDULES)[number];

const UPKEEP = '17 * * * *';

/** Does the slow reading, and returns the brief write that completes it. */
async function prepare(
  monitor: Monitor,
  name: Routine,
  since: Instant,
  now: Instant,
): Promise<(sql: Sql) => Promise<void>> {
  if (name === 'digest') {
    const digest = await digestOf(monitor, since);
    return (sql) => announce(sql, { kind: 'digest', channel: monitor.slack.digest, digest }, now);
  }
  if (name === 'report') {
    const report = await reportOf(monitor);
    return (sql) => announce(sql, { kind: 'report', channel: monitor.slack.report, report }, now);
  }
  await monitor.store.tidy();
  return (sql) => pruneHistory(sql, now - monitor.config.keepHistory);
}

/** It is asked every second, and reading a schedule takes longer than all else in an idle step. */
const lastAsked = new Map<Routine, { question: string; dueAt: Instant }>();

function dueAt(name: Routine, { schedule, timezone }: Config, since: Instant): Instant {
  const cron = name === 'upkeep' ? UPKEEP : schedule[name];
  const question = `${cron} ${timezone} ${since}`;
  const known = lastAsked.get(name);
  const answer = known?.question === question ? known : { question, dueAt: nextRun(cron, timezone, since) };
  lastAsked.set(name, answer);
  return answer.dueAt;
}

export async function dueRoutines({ store, config, clock }: Monitor): Promise<{ name: Routine; since: Instant }[]> {
  const covered = await coveredUntil(store);
  return SCHEDULES.flatMap((name) => {
    const since = covered.get(name);
    return since !== undefined && dueAt(name, config, since) <= clock() ? [{ name, since }] : [];
  });
}

/** However many runs were missed, it runs once; and of several processes, one wins. */
export async function runRoutine(monitor: Monitor, name: Routine, since: Instant): Promise<void> {
  const now = monitor.clock();
  const complete = await prepare(monitor, name, since, now);
  await writeInTurn(monitor.store, async (sql) => {
    if (await advanceSchedule(sql, name, since, now)) await complete(sql);
  });
}
