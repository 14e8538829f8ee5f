import { showsNotInCalendar } from '../../checks/calendar.js';
import type { Feed } from '../../config/config.js';
import { withDoubts } from '../../freshness/calendar-findings.js';
import type { Instant } from '../../freshness/time.js';
import { claimFeeds, markSwept } from '../../store/due.js';
import type { Sql } from '../../store/store.js';
import { changeIncidents } from '../act.js';
import { type Monitor, shelfLife } from '../monitor.js';
import { announce } from '../outbox/notices.js';
import { triage } from './incidents.js';
import { poll, sweepEvery } from './polling.js';
import { recordResults } from './record.js';
import { witnessesFor } from './witnesses.js';

/** The first sweep after any kind of downtime finds the gap, so it is told once. */
async function announceBlindness(
  sql: Sql,
  { config, slack }: Monitor,
  from: Instant | null,
  now: Instant,
): Promise<void> {
  if (from === null || now - from <= shelfLife(config)) return;
  await announce(sql, { kind: 'blind', channel: slack.alerts, span: { from, until: now }, zone: config.timezone }, now);
}

/** Whether an incident began or ended, or else that a newer sweep or config got there first. */
type Effect = 'moved' | 'quiet' | 'overtaken';

/** Reads a feed, then stores its results, their effect on incidents and the messages owed in one transaction. */
export async function sweepFeed(monitor: Monitor, feed: Feed, insist: boolean = false): Promise<Effect> {
  const { calendar, clock } = monitor;
  const beganAt = clock();
  const polled = await poll(monitor, feed, beganAt, insist);
  const { results, kept } = polled;
  const others = await witnessesFor(monitor, feed, results);
  return changeIncidents(monitor, async (sql, now) => {
    // After a reload these may be checks that no longer exist. Every feed is due again anyway.
    if (monitor.calendar !== calendar || !monitor.config.feeds.includes(feed)) return 'overtaken';
    const stored = await recordResults(sql, monitor.config, withDoubts(results, others));
    if (!stored) return 'overtaken';
    const strangers = results.some(({ error }) => error === null) ? showsNotInCalendar(feed, polled, monitor) : null;
    const [lastSweep, moved] = await Promise.all([
      markSwept(sql, feed.name, { at: now, kept, strangers }),
      triage(sql, monitor, feed, stored, now),
    ]);
    await announceBlindness(sql, monitor, lastSweep, beganAt);
    return moved ? 'moved' : 'quiet';
  });
}

/** Few enough that replicas share the feeds. */
const CLAIMED_AT_ONCE = 4;

export async function claimDueFeeds({ store, config, clock }: Monitor, among: readonly Feed[]): Promise<Feed[]> {
  const paces = among.map((feed) => ({ name: feed.name, every: sweepEvery(config, feed) }));
  const due = await claimFeeds(store, paces, CLAIMED_AT_ONCE, clock());
  return among.filter(({ name }) => due.includes(name));
}
