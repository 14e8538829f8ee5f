import type { Result } from '../../freshness/result.js';
import { DAY, dayOf, HOUR, type Instant, MINUTE, WEEK } from '../../freshness/time.js';
import type { Digest } from '../../monitor/reports/digest.js';
import type { PastDay } from '../../monitor/reports/past-day.js';
import type { Report } from '../../monitor/reports/report.js';
import type { Overview } from '../../monitor/reports/status.js';
import { type Happening, type Incident, pageAbout } from '../../triage/incident.js';
import type { Snooze } from '../../triage/snooze.js';
import type { Flag } from '../../triage/strikes.js';

// A made-up outage, for showing Slack each kind of message before a real one depends on it.

const CHECK = { feed: 'registrations', show: 'example-expo' };
const SOMEBODY = 'U0EXAMPLE';

export function sampleResult(now: Instant, zone: string): Result {
  const lastEventAt = now - 13 * HOUR;
  return {
    ...CHECK,
    ...{ status: 'stale', cause: 'source', window: 12 * HOUR, warn: null, lastEventAt, dueAt: now - HOUR },
    ...{ missedLoads: false, idle: null, notes: [], error: null, checkedAt: now, zone, usualRows: null },
    ...{ showName: 'Example Expo', edition: 'test', daysToOpen: 42, daysSinceClose: null, onlyAtShow: false },
    ...{ rung: 60, phaseFrom: null, phaseUntil: null, paused: false, countsOpenHours: false },
    ...{ source: 'warehouse', sourceDown: false, table: 'example.registrations', tier: 'page', ruleId: '' },
    loads: { from: 'rows', times: [5, 20, 35].map((minutes) => now - minutes * MINUTE) },
    loadEvery: null,
    why: 'This is where a feed says what depends on it',
    owner: null,
    runbook: null,
  };
}

/** @param later What followed its first page. */
export function sampleIncident(results: readonly Result[], later: readonly Happening[] = []): Incident {
  const { checkedAt: now = 0, status } = results[0] ?? {};
  const ending = later.some(({ kind }) => kind === 'ended') ? 'recovered' : null;
  return {
    ...{ id: 0, key: '', subject: CHECK.feed, channel: '', message: null, openedAt: now },
    kind: status === 'unknown' ? status : 'stale',
    members: results.map((result) => ({
      ...result,
      since: now - HOUR,
      endedAt: ending && now,
      ending,
      result,
      latest: result,
    })),
    events: [pageAbout('opened', results), ...later].map((each, id) => ({ ...each, id, at: now, deliveredAt: now })),
  };
}

export interface SampleNews {
  snooze: Snooze;
  flag: Flag;
  overview: Overview;
  digest: Digest;
  report: Report;
  pastDay: PastDay;
}

export function sampleNews(result: Result): SampleNews {
  const { checkedAt: at, zone } = result;
  const day = dayOf(at, zone);
  const snooze = { ...CHECK, from: at, until: at + HOUR, by: SOMEBODY, reason: 'planned work' };
  const strike = { ...result, incidentId: 0, at, ended: null, outcome: null, snoozed: false };
  const flag = {
    ...CHECK,
    id: 0,
    raisedAt: at,
    strikes: [strike, strike, strike],
    proposal: { change: 'expect: 24h', avoids: 3 },
    result,
  };
  const standings = [{ result, doubt: null, buggy: true, snooze, incidentId: 0 }];
  const shared = { at, incidents: [sampleIncident([result])], snoozes: [snooze] };
  const tally = { fresh: DAY - HOUR, stale: HOUR, idle: 0 };
  const paging = { pages: 3, actedOn: 1, toAcknowledge: MINUTE, toRecover: HOUR };
  return {
    snooze,
    flag,
    overview: { ...shared, standings },
    digest: {
      ...{ ...shared, zone, fresh: 1, idle: 1, attention: standings, unwatched: HOUR, loadNotes: [], trickles: [] },
      blips: [{ ...CHECK, status: 'stale', spells: 1, lasted: HOUR, lastEnded: at, excused: false }],
      tightening: [{ ...CHECK, at, zone, before: 12 * HOUR, within: 2 * HOUR }],
      calendar: [{ kind: 'changed', show: CHECK.show, text: 'Example Expo has moved.' }],
    },
    report: {
      ...{
        span: { from: at - WEEK, until: at },
        zone,
        paging,
        lastPaging: paging,
        flags: [flag],
        reportTier: standings,
      },
      checks: [{ ...CHECK, week: tally, lastWeek: tally }],
      days: [7, 6, 5, 4, 3, 2, 1].map((ago) => ({ day: day - ago, tally })),
      lags: [{ feed: CHECK.feed, loads: 1, meanSeconds: 60, mostSeconds: 60 }],
      unreviewed: [{ feed: CHECK.feed, reviewed: null }],
    },
    pastDay: {
      ...{ ...CHECK, day, zone, soFar: true, edition: null },
      stretches: [{ from: at - HOUR, until: at, status: 'stale' }],
      counts: [{ edition: null, day, rows: 412 }],
    },
  };
}
