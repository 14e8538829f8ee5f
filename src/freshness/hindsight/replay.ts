import { eachArrival } from '../arrivals.js';
import { Learner } from '../auto/learner.js';
import { withForecast } from '../auto/windows.js';
import type { Plan } from '../plan.js';
import type { Instant } from '../time.js';
import type { Past } from './past.js';

/**
 * An edition as the live bot would have seen it just after a load.
 * @param plan With `auto`, the windows that it had learned by then.
 * @param rows How many of the edition's rows the load brought. None: the state before its first row.
 */
export type Sighting = (edition: number, plan: Plan, lastAt: Instant | null, visibleAt: Instant, rows: number) => void;

/** Goes through history load by load. Nothing that is reported depends on a later row. */
export function replay({ arrivals, dateOnly, loadEvery }: Past, plans: readonly Plan[], see: Sighting): void {
  const learner = plans[0]?.rule.expect.kind === 'auto' ? new Learner(plans, loadEvery) : null;
  const editions = plans.map((plan, index) => ({ index, plan, lastAt: null as Instant | null, rows: 0 }));
  const loaded: typeof editions = [];
  const report = ({ index, plan, lastAt, rows }: (typeof editions)[number], visibleAt: Instant): void =>
    see(index, learner ? withForecast(plan, learner.forecast(index), lastAt, dateOnly) : plan, lastAt, visibleAt, rows);

  eachArrival(arrivals, (index, eventAt, visibleAt, endsLoad) => {
    const edition = editions[index];
    if (!edition) return;
    if (edition.lastAt === null) report(edition, -Infinity);
    learner?.observe(index, eventAt, visibleAt);
    edition.lastAt = Math.max(edition.lastAt ?? eventAt, eventAt);
    if (edition.rows++ === 0) loaded.push(edition);
    if (!endsLoad) return;
    for (let each = loaded.pop(); each; each = loaded.pop()) {
      report(each, visibleAt);
      each.rows = 0;
    }
  });
}
