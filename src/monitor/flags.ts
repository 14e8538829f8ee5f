import { checksOf, idOf, targetAt, underRule } from '../checks/checks.js';
import type { Rule } from '../freshness/expectation.js';
import type { Plan } from '../freshness/plan.js';
import { type CheckId, keyOf } from '../freshness/result.js';
import type { Instant } from '../freshness/time.js';
import { clearFlags, lastClearedByHand, raisedFlags, raiseFlag } from '../store/flags.js';
import { incidentsOfChecks } from '../store/incidents.js';
import { latestResults } from '../store/results.js';
import { type Sql, writeInTurn } from '../store/store.js';
import { memberFor } from '../triage/incident.js';
import { proposalFor } from '../triage/proposal.js';
import { type Flag, STRIKES_TO_FLAG, strikesOf } from '../triage/strikes.js';
import { channelOf, type Monitor } from './monitor.js';
import { announce, refreshMessage } from './outbox/notices.js';

async function refreshPagesOf(sql: Sql, checks: readonly CheckId[], now: Instant): Promise<void> {
  if (checks.length === 0) return;
  for (const { id } of await incidentsOfChecks(sql, checks, 'open')) await refreshMessage(sql, id, now);
}

/** Counts the checks' strikes afresh, and raises or lowers their flags to match. */
export async function reviewStrikes(
  sql: Sql,
  monitor: Monitor,
  checks: readonly CheckId[],
  now: Instant,
): Promise<void> {
  if (checks.length === 0) return;
  const keys = new Set(checks.map(keyOf));
  const incidents = await incidentsOfChecks(sql, checks, 'all');
  const clearedAt = await lastClearedByHand(sql, checks);
  const flags = new Map((await raisedFlags(sql)).map((flag) => [keyOf(flag), flag]));
  const configured = new Map(checksOf(monitor).map((check) => [keyOf(idOf(check)), check]));
  const changed: Flag[] = [];
  for (const feed of new Set(checks.map((check) => check.feed))) {
    const raised: Flag[] = [];
    for (const { result } of await latestResults(sql, feed)) {
      const key = keyOf(result);
      const check = configured.get(key);
      if (!keys.has(key) || !check) continue;
      const own = incidents.filter((incident) => memberFor(incident, result));
      const since = clearedAt.get(key) ?? -Infinity;
      const strikes = strikesOf(result, own, since, monitor.config.paging.escalateAfter, now);
      const flag = flags.get(key);
      if (strikes.length < STRIKES_TO_FLAG) {
        if (flag) changed.push(...(await clearFlags(sql, [flag.id], null, now)));
        continue;
      }
      const evidence = strikes.slice(-STRIKES_TO_FLAG);
      const planAt = (rule: Rule, at: Instant): Plan | null => targetAt(underRule(check, rule), at)?.plan ?? null;
      const proposal = proposalFor(check.settings.rule, evidence, planAt, now);
      const saved = await raiseFlag(sql, { result, strikes: evidence, proposal }, now);
      if (!flag) raised.push(...saved);
    }
    // Checks that shared their last page share the message.
    const lastIncident = ({ strikes }: Flag): number | undefined => strikes.at(-1)?.incidentId;
    for (const incidentId of new Set(raised.map(lastIncident))) {
      const together = raised.filter((flag) => lastIncident(flag) === incidentId);
      await announce(sql, { kind: 'flags', channel: channelOf(monitor, feed), flags: together }, now);
    }
    changed.push(...raised);
  }
  await refreshPagesOf(sql, changed, now);
}

/** Returns the flags that were still raised. Their checks start again from no strikes. */
export function clearFlagsByHand(
  monitor: Monitor,
  ids: readonly number[],
  by: string,
  reason: string,
): Promise<Flag[]> {
  return writeInTurn(monitor.store, async (sql) => {
    const now = monitor.clock();
    const flags = await clearFlags(sql, ids, { by, reason }, now);
    if (!flags[0]) return flags;
    await announce(sql, { kind: 'flags_cleared', channel: channelOf(monitor, flags[0].feed), flags, by, reason }, now);
    await refreshPagesOf(sql, flags, now);
    return flags;
  });
}

export function buggyChecks({ store }: Monitor): Promise<Flag[]> {
  return raisedFlags(store);
}
