import { checksOf, idOf } from '../checks/checks.js';
import { type CheckId, keyOf } from '../freshness/result.js';
import { beginSchedules, makeFeedsDue } from '../store/due.js';
import { clearFlags, raisedFlags } from '../store/flags.js';
import { incidentsOfChecks } from '../store/incidents.js';
import { forgetChecks, storedChecks } from '../store/results.js';
import { openMembers } from '../triage/incident.js';
import { changeIncidents } from './act.js';
import { adoptCalendar } from './calendar-watch.js';
import type { Monitor } from './monitor.js';
import { SCHEDULES } from './reports/schedule.js';
import { applyMove } from './sweep/incidents.js';

/** Brings the store in line with the config: every feed is due, and checks that are gone stop counting. */
export function adoptConfig(monitor: Monitor): Promise<void> {
  return changeIncidents(monitor, async (sql, now) => {
    const current = new Set(checksOf(monitor).map((check) => keyOf(idOf(check))));
    const isGone = (check: CheckId): boolean => !current.has(keyOf(check));
    const gone = (await storedChecks(sql)).filter(isGone);
    for (const incident of await incidentsOfChecks(sql, gone, 'open')) {
      const endings = openMembers(incident)
        .filter(isGone)
        .map((member) => ({ member, ending: 'not_watched' as const }));
      await applyMove(sql, monitor, { move: 'end', incident, endings }, now);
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
