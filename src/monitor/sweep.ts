import type { Feed } from '../config/config.js';
import { withDoubts } from '../freshness/calendar-findings.js';
import { type CheckId, keyOf, sameCheck } from '../freshness/result.js';
import type { Instant } from '../freshness/time.js';
import { beginSchedules, claimFeed, makeFeedsDue, markSwept } from '../store/due.js';
import { clearFlags, raisedFlags } from '../store/flags.js';
import {
  createIncident,
  endMembers,
  enlist,
  incidentsOfChecks,
  incidentsSince,
  refreshMembers,
  takeRipePages,
} from '../store/incidents.js';
import { forgetChecks, resultsOfDownSource, type StoredResult, storedChecks } from '../store/results.js';
import { latestSnoozes, takeEndedSnoozes } from '../store/snoozes.js';
import { change, type Sql } from '../store/store.js';
import { isOpen, openMembers, pageAbout } from '../triage/incident.js';
import { followUp } from '../triage/paging.js';
import { type Move, movesFor, REOPEN_WITHIN } from '../triage/transitions.js';
import { showsNotInCalendar } from './calendar.js';
import { adoptCalendar, witnessesFor } from './calendar-watch.js';
import { checksOf, idOf } from './checks.js';
import { reviewStrikes } from './flags.js';
import { channelOf, type Monitor, shelfLife } from './monitor.js';
import { announce, recordEvent, refreshMessage } from './notices.js';
import { poll, sweepEvery } from './polling.js';
import { recordResults } from './record.js';
import { SCHEDULES } from './schedule.js';

async function apply(sql: Sql, monitor: Monitor, move: Move, now: Instant): Promise<void> {
  if (move.move === 'end') {
    const { incident, endings } = move;
    const checks = endings.map(({ member: { feed, show, since }, ending }) => ({
      feed,
      show,
      ending,
      lasted: now - since,
    }));
    await endMembers(sql, checks, now);
    // A source comes back one feed at a time, which is one piece of news.
    const last = endings.length === openMembers(incident).length;
    const reply = incident.kind === 'stale' || last;
    return recordEvent(sql, monitor, incident.id, { kind: 'ended', checks, last }, now, reply);
  }
  if (move.move === 'blind') {
    if (move.results.length === 0) return refreshMessage(sql, move.incident.id, now);
    return recordEvent(sql, monitor, move.incident.id, pageAbout('blind', move.results), now);
  }
  const id = move.move === 'open' ? await createIncident(sql, move, now) : move.incident.id;
  await enlist(sql, id, move.results, now);
  if (move.move === 'join') return refreshMessage(sql, id, now);
  return recordEvent(sql, monitor, id, pageAbout(move.move === 'open' ? 'opened' : 'reopened', move.results), now);
}

async function announceEndedSnoozes(
  sql: Sql,
  monitor: Monitor,
  feed: Feed,
  stored: StoredResult[],
  now: Instant,
): Promise<void> {
  const ended = (await takeEndedSnoozes(sql, feed.name, now)).flatMap((snooze) => {
    const result = stored.find((each) => sameCheck(each.result, snooze))?.result;
    return result && result.tier !== 'report' ? [{ snooze, result }] : [];
  });
  if (ended.length > 0)
    await announce(sql, { kind: 'snoozes_ended', channel: channelOf(monitor, feed.name), ended }, now);
}

/** True if any incident moved. */
async function triage(sql: Sql, monitor: Monitor, feed: Feed, stored: StoredResult[]): Promise<boolean> {
  const now = monitor.clock();
  const { paging } = monitor.config;
  // The source's other feeds belong on the same page, though each has its own sweep.
  const alsoDown = stored.some(({ result }) => result.sourceDown) ? await resultsOfDownSource(sql, feed.source) : [];
  const observations = [...stored, ...alsoDown.filter(({ result }) => result.feed !== feed.name)].map((each) => ({
    ...each,
    channel: channelOf(monitor, each.result.feed),
  }));
  const feeds = [...new Set(observations.map(({ result }) => result.feed))];

  await announceEndedSnoozes(sql, monitor, feed, stored, now);
  await refreshMembers(sql, feed.name);
  let incidents = await incidentsSince(sql, now - REOPEN_WITHIN, feeds);
  const involved = incidents.flatMap(({ members }) => members.map((member) => member.feed));
  const snoozes = await latestSnoozes(sql, [...new Set([...feeds, ...involved])]);
  const moves = movesFor(observations, incidents, snoozes, now);
  for (const move of moves) await apply(sql, monitor, move, now);

  if (moves.length > 0) incidents = await incidentsSince(sql, now, feeds);
  for (const incident of incidents.filter(isOpen)) {
    const happening = followUp(incident, paging, snoozes, now);
    if (happening) await recordEvent(sql, monitor, incident.id, happening, now);
  }

  const ruleIds = new Map(stored.map(({ result }) => [keyOf(result), result.ruleId]));
  const toReview: CheckId[] = [
    ...moves.flatMap((move) => (move.move === 'end' ? move.endings.map(({ member }) => member) : [])),
    ...(await takeRipePages(sql, now - paging.escalateAfter)),
    ...(await raisedFlags(sql)).filter(
      (flag) => (ruleIds.get(keyOf(flag)) ?? flag.result.ruleId) !== flag.result.ruleId,
    ),
  ];
  await reviewStrikes(sql, monitor, toReview, now);
  return moves.length > 0;
}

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

/**
 * Reads a feed, then stores its results, their effect on incidents and the messages owed in one transaction.
 * True if an incident began or ended.
 */
export async function sweepFeed(monitor: Monitor, feed: Feed, insist: boolean = false): Promise<boolean> {
  const { calendar, clock } = monitor;
  const beganAt = clock();
  const { results, keys, kept } = await poll(monitor, feed, beganAt, insist);
  const others = await witnessesFor(monitor, feed, results);
  return change(monitor.store, async (sql) => {
    // After a reload these may be checks that no longer exist. Every feed is due again anyway.
    if (monitor.calendar !== calendar || !monitor.config.feeds.includes(feed)) return false;
    const stored = await recordResults(sql, monitor.config, withDoubts(results, others));
    if (!stored) return false;
    const strangers = results.some(({ error }) => error === null) ? showsNotInCalendar(feed, keys, monitor) : null;
    const lastSweep = await markSwept(sql, feed.name, { at: clock(), kept, strangers });
    await announceBlindness(sql, monitor, lastSweep, beganAt);
    return triage(sql, monitor, feed, stored);
  });
}

export async function claimDueFeed({ store, config, clock }: Monitor, among: readonly Feed[]): Promise<Feed | null> {
  const paces = among.map((feed) => ({ name: feed.name, every: sweepEvery(config, feed) }));
  const due = await claimFeed(store, paces, clock());
  return among.find(({ name }) => name === due) ?? null;
}

/** Brings the store in line with the config: every feed is due, and checks that are gone stop counting. */
export function adoptConfig(monitor: Monitor): Promise<void> {
  return change(monitor.store, async (sql) => {
    const now = monitor.clock();
    const current = new Set(checksOf(monitor).map((check) => keyOf(idOf(check))));
    const isGone = (check: CheckId): boolean => !current.has(keyOf(check));
    const gone = (await storedChecks(sql)).filter(isGone);
    for (const incident of await incidentsOfChecks(sql, gone, 'open')) {
      const endings = openMembers(incident)
        .filter(isGone)
        .map((member) => ({ member, ending: 'not_watched' as const }));
      await apply(sql, monitor, { move: 'end', incident, endings }, now);
    }
    const orphans = (await raisedFlags(sql)).filter(isGone).map(({ id }) => id);
    await clearFlags(sql, orphans, null, now);
    await forgetChecks(sql, gone, now);
    const feeds = monitor.config.feeds.map(({ name }) => name);
    await adoptCalendar(sql, monitor, now);
    await makeFeedsDue(sql, feeds);
    await beginSchedules(sql, SCHEDULES, now);
  });
}
