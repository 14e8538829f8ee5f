import { deadline, hasPassed } from '../freshness/deadline.js';
import { type Expectation, flat, type Rule } from '../freshness/expectation.js';
import type { Plan } from '../freshness/plan.js';
import { spellDays, spellExpectation, spellHours } from '../freshness/spelling.js';
import { dayOf, HOUR, type Instant, isoDay, WEEKDAYS, WEEKEND } from '../freshness/time.js';
import { roundedUp } from '../freshness/words.js';
import type { Proposal, Strike } from './strikes.js';

const WAKING_HOURS = { opens: 8 * HOUR, closes: 22 * HOUR };
const WORKING_DAYS = [...WEEKDAYS.keys()].filter((day) => !WEEKEND.includes(day));
const MARGIN = 1.25;

/** Widens the rungs whose clocks ran during the silences, and leaves the others as they are. */
function widened(expect: Expectation, silences: readonly { plan: Plan; from: Instant; until: Instant }[]): Expectation {
  const needs = silences.flatMap(({ plan, from, until }) =>
    plan.steps
      .filter((step) => from < step.until && step.from < until)
      .map((step) => ({ rung: step.rung, needed: plan.hours.between(Math.max(from, step.from), until) })),
  );
  const longest = (own: typeof needs): number => Math.max(1, ...own.map(({ needed }) => needed));
  if (expect.kind === 'auto') return flat(roundedUp(MARGIN * longest(needs)));
  const rungs = expect.rungs.map((rung) => {
    const needed = longest(needs.filter((need) => need.rung === rung));
    return rung.within !== null && needed > rung.within ? { ...rung, within: roundedUp(MARGIN * needed) } : rung;
  });
  return { ...expect, rungs };
}

/**
 * The gentlest change that avoids the most strikes, tried through the deadline function.
 * @param planAt The check's plan under a rule, at an instant.
 */
export function proposalFor(
  rule: Rule,
  strikes: readonly Strike[],
  planAt: (rule: Rule, at: Instant) => Plan | null,
  now: Instant,
): Proposal {
  // A page that would merely have come later is not avoided, so each silence is tried to its end.
  const endOf = ({ ended }: Strike): Instant => ended?.at ?? now;
  const timed = strikes.filter(({ lastEventAt, missedLoads }) => lastEventAt !== null && !missedLoads);
  const tried = (change: string, changed: Rule): Proposal => ({
    change,
    avoids: timed.filter((strike) => {
      const plan = planAt(changed, strike.at);
      return plan && !hasPassed(deadline(plan, strike.lastEventAt, strike.at), endOf(strike));
    }).length,
  });
  const silences = timed.flatMap((strike) => {
    const plan = planAt(rule, strike.at);
    return plan ? { plan, from: strike.lastEventAt ?? strike.at, until: endOf(strike) } : [];
  });
  const expect = widened(rule.expect, silences);
  const fixed = rule.expect.kind !== 'auto';
  const rowless = strikes.filter(({ lastEventAt, ended }) => lastEventAt === null && ended?.ending === 'recovered');
  const [began] = rowless.map((strike) => dayOf(endOf(strike), planAt(rule, strike.at)?.zone ?? 'UTC'));
  const candidates = [
    fixed && !rule.hours && tried(`hours: ${spellHours(WAKING_HOURS)}`, { ...rule, hours: WAKING_HOURS }),
    fixed && !rule.days && tried(`days: ${spellDays(WORKING_DAYS)}`, { ...rule, days: WORKING_DAYS }),
    tried(`expect: ${spellExpectation(expect)}`, { ...rule, expect }),
    began !== undefined && { change: `on_sale: ${isoDay(began)}`, avoids: rowless.length },
  ].filter((candidate) => candidate !== false);
  const [best] = candidates.sort((a, b) => b.avoids - a.avoids);
  return best && best.avoids > 0 ? best : { change: 'tier: digest', avoids: strikes.length };
}
