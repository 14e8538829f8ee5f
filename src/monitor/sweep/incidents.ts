import type { Feed } from '../../config/config.js';
import { type CheckId, keyOf, sameCheck } from '../../freshness/result.js';
import type { Instant } from '../../freshness/time.js';
import { raisedFlags } from '../../store/flags.js';
import {
  createIncident,
  endMembers,
  enlist,
  incidentsSince,
  refreshMembers,
  takeRipePages,
} from '../../store/incidents.js';
import { resultsOfDownSource, type StoredResult } from '../../store/results.js';
import { latestSnoozes, takeEndedSnoozes } from '../../store/snoozes.js';
import type { Sql } from '../../store/store.js';
import { isOpen, openMembers, pageAbout, stillAtFault } from '../../triage/incident.js';
import { followUp } from '../../triage/paging.js';
import type { Snooze } from '../../triage/snooze.js';
import { type Move, movesFor, REOPEN_WITHIN } from '../../triage/transitions.js';
import { reviewStrikes } from '../flags.js';
import { channelOf, type Monitor } from '../monitor.js';
import { announce, recordEvent, refreshMessage } from '../outbox/notices.js';

export async function applyMove(sql: Sql, monitor: Monitor, move: Move, now: Instant): Promise<void> {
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
  snoozes: Snooze[],
  stored: StoredResult[],
  now: Instant,
): Promise<void> {
  const ended = snoozes.flatMap((snooze) => {
    const result = stored.find((each) => sameCheck(each.result, snooze))?.result;
    return result && result.tier !== 'report' ? [{ snooze, result }] : [];
  });
  if (ended.length > 0)
    await announce(sql, { kind: 'snoozes_ended', channel: channelOf(monitor, feed.name), ended }, now);
}

/** True if any incident moved. */
export async function triage(
  sql: Sql,
  monitor: Monitor,
  feed: Feed,
  stored: StoredResult[],
  now: Instant,
): Promise<boolean> {
  const { paging } = monitor.config;
  // The source's other feeds belong on the same page, though each has its own sweep.
  const alsoDown = stored.some(({ result }) => result.sourceDown) ? await resultsOfDownSource(sql, feed.source) : [];
  const others = alsoDown.filter(({ result }) => result.feed !== feed.name);
  const ownChannel = channelOf(monitor, feed.name);
  const observations = [
    ...stored.map(({ result, unknownSweeps }) => ({ result, unknownSweeps, channel: ownChannel, secondhand: false })),
    ...others.map((each) => ({ ...each, channel: channelOf(monitor, each.result.feed), secondhand: true })),
  ];
  const feeds = [...new Set(observations.map(({ result }) => result.feed))];

  const [ownSnoozes, endedSnoozes, ripe, flags, recent] = await Promise.all([
    latestSnoozes(sql, feeds),
    takeEndedSnoozes(sql, feed.name, now),
    takeRipePages(sql, now - paging.escalateAfter),
    raisedFlags(sql),
    incidentsSince(sql, now - REOPEN_WITHIN, feeds),
  ]);
  const unchanged = recent.flatMap(stillAtFault).filter((member) => member.feed === feed.name);
  for (const member of unchanged) member.result = member.latest;
  await refreshMembers(
    sql,
    unchanged.map(({ result }) => result),
  );
  await announceEndedSnoozes(sql, monitor, feed, endedSnoozes, stored, now);
  const involved = new Set([...feeds, ...recent.flatMap(({ members }) => members.map((member) => member.feed))]);
  const snoozes = involved.size > feeds.length ? await latestSnoozes(sql, [...involved]) : ownSnoozes;
  const moves = movesFor(observations, recent, snoozes, now);
  for (const move of moves) await applyMove(sql, monitor, move, now);

  const incidents = moves.length > 0 ? await incidentsSince(sql, now, feeds) : recent;
  for (const incident of incidents.filter(isOpen)) {
    const happening = followUp(incident, paging, snoozes, now);
    if (happening) await recordEvent(sql, monitor, incident.id, happening, now);
  }

  const ruleIds = new Map(flags.length > 0 ? stored.map(({ result }) => [keyOf(result), result.ruleId]) : []);
  const toReview: CheckId[] = [
    ...moves.flatMap((move) => (move.move === 'end' ? move.endings.map(({ member }) => member) : [])),
    ...ripe,
    ...flags.filter((flag) => (ruleIds.get(keyOf(flag)) ?? flag.result.ruleId) !== flag.result.ruleId),
  ];
  await reviewStrikes(sql, monitor, toReview, now);
  return moves.length > 0;
}
