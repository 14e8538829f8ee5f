import type { Feed } from '../config/config.js';
import { eachArrival } from '../freshness/arrivals.js';
import { type Forecast, Learner } from '../freshness/auto/learner.js';
import type { Plan } from '../freshness/plan.js';
import { keyOf } from '../freshness/result.js';
import type { Instant } from '../freshness/time.js';
import type { Sources } from '../sources/open.js';
import type { Moment } from '../sources/source.js';
import { allTargets, readArrivals } from './arrivals.js';
import { type Check, idOf } from './checks.js';

export interface AutoCheck {
  check: Check;
  plan: Plan;
  /** The newest row that this sweep saw. */
  lastEventAt: Instant | null;
}

export interface Outlook {
  forecast: Forecast;
  usualRows: number | null;
}

interface Kept {
  learner: Learner;
  edition: number;
  /** The newest row as of the sweep that last taught it. */
  taughtUpTo: Instant | null;
}

/**
 * What `auto` has learned of each check. It comes from source rows alone and lives in memory: history is read once,
 * and after that only the rows that are new.
 */
export class Learners {
  private readonly kept = new Map<string, Kept>();

  async outlooks(
    sources: Sources,
    feed: Feed,
    checks: readonly AutoCheck[],
    moment: Moment,
    now: Instant,
  ): Promise<Map<Check, Outlook>> {
    const entries = checks.map(({ check, plan, lastEventAt }) => {
      const edition = plan.edition ? check.editions.indexOf(plan.edition) : 0;
      const known = this.kept.get(keyOf(idOf(check)));
      // Rows that have gone cannot be unlearned, so it starts again.
      const usable = known?.edition === edition && (known.taughtUpTo ?? -Infinity) <= (lastEventAt ?? -Infinity);
      const plans = usable ? [] : allTargets(check).map((target) => target.plan);
      const learner = usable ? known.learner : new Learner(plans, feed.loadEvery);
      const behind = !usable || known.taughtUpTo !== lastEventAt;
      return { check, edition, learner, lastEventAt, behind, after: learner.newestRow(edition) ?? -Infinity };
    });

    // Whole histories are read apart, so that one of them does not turn the others' lookups into a scan.
    for (const whole of [true, false]) {
      const wanted = entries.filter(({ behind, after }) => behind && whole === (after === -Infinity));
      if (wanted.length === 0) continue;
      const { arrivals } = await readArrivals(sources, feed, wanted, moment);
      for (const [index, { check, edition, learner, lastEventAt }] of wanted.entries()) {
        if (arrivals[index]) eachArrival(arrivals[index], learner.observe.bind(learner));
        this.kept.set(keyOf(idOf(check)), { learner, edition, taughtUpTo: lastEventAt });
      }
    }
    return new Map(
      entries.map(({ check, edition, learner }) => [
        check,
        { forecast: learner.forecast(edition), usualRows: learner.usualRows(edition, now) },
      ]),
    );
  }
}
