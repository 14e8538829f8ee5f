import { idOf } from '../../checks/checks.js';
import { uncheckedResult } from '../../checks/evaluate.js';
import { type Selection, selectChecks } from '../../checks/names.js';
import { keyOf, type Result, worstFirst } from '../../freshness/result.js';
import type { Instant } from '../../freshness/time.js';
import { durationText } from '../../freshness/words.js';
import { raisedFlags } from '../../store/flags.js';
import { incidentsOfChecks, openIncidents } from '../../store/incidents.js';
import { latestResults } from '../../store/results.js';
import { type Incident, openMembers } from '../../triage/incident.js';
import type { Snooze } from '../../triage/snooze.js';
import { type Monitor, shelfLife } from '../monitor.js';
import { snoozesInForce } from '../snoozes.js';

/** A check as people should hear of it now. */
export interface Standing {
  result: Result;
  /** Why the result is not the stored one: there is none, or it is too old to vouch for the present. */
  doubt: 'unchecked' | 'sweeps_stopped' | 'overdue' | null;
  buggy: boolean;
  snooze: Snooze | null;
  incidentId: number | null;
}

export interface Overview {
  at: Instant;
  /** Worst first. */
  standings: Standing[];
  incidents: Incident[];
  snoozes: Snooze[];
}

function asOf(result: Result, monitor: Monitor, now: Instant): Pick<Standing, 'result' | 'doubt'> {
  const age = now - result.checkedAt;
  const doubted = (doubt: Standing['doubt'], error: string): Pick<Standing, 'result' | 'doubt'> => ({
    result: { ...result, status: 'unknown', cause: null, error },
    doubt,
  });
  if (Math.abs(age) > shelfLife(monitor.config)) {
    const then = result.status === 'stale' ? ', when it was stale' : '';
    return doubted('sweeps_stopped', `sweeps have stopped. It was last checked ${durationText(age)} ago${then}.`);
  }
  if (result.status !== 'stale' && result.dueAt !== null && now > result.dueAt) {
    return doubted('overdue', 'its deadline has passed since the last sweep. The next sweep will tell.');
  }
  return { result, doubt: null };
}

/** Answers from the store alone, so that a slow source cannot slow it. */
export async function overviewOf(monitor: Monitor, selection: Selection): Promise<Overview> {
  const { store } = monitor;
  const checks = selectChecks(monitor, selection);
  const stored = await latestResults(store, selection.feed, selection.show);
  const results = new Map(stored.map(({ result }) => [keyOf(result), result]));
  const incidents =
    selection.feed || selection.show
      ? await incidentsOfChecks(store, checks.map(idOf), 'open')
      : await openIncidents(store);
  const at = monitor.clock();
  const snoozes = await snoozesInForce(store, incidents, at);
  const snoozeOf = new Map(snoozes.map((snooze) => [keyOf(snooze), snooze]));
  const incidentOf = new Map(incidents.flatMap((each) => openMembers(each).map((member) => [keyOf(member), each.id])));
  const buggy = new Set((await raisedFlags(store)).map(keyOf));

  const standings = checks.map((check): Standing => {
    const key = keyOf(idOf(check));
    const result = results.get(key);
    return {
      ...(result ? asOf(result, monitor, at) : { result: uncheckedResult(check, at), doubt: 'unchecked' }),
      buggy: buggy.has(key),
      snooze: snoozeOf.get(key) ?? null,
      incidentId: incidentOf.get(key) ?? null,
    };
  });
  return { at, standings: standings.sort((a, b) => worstFirst(a.result, b.result)), incidents, snoozes };
}
