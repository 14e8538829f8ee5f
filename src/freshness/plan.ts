import { closesAt, type Edition, opensAt } from './calendar.js';
import type { Rule, Rung } from './expectation.js';
import { type OpenHours, openHours } from './open-hours.js';
import { type Instant, type Span, startOfDay } from './time.js';

/** A rung, with the time for which it holds. */
export interface Step extends Span {
  rung: Rung;
}

/** A rule laid out over one edition's dates. A check of a whole table has no edition. */
export interface Plan {
  rule: Rule;
  edition: Edition | null;
  zone: string;
  onSale: Instant | null;
  /** In order and without gaps, from the first moment that rows are expected to the close. */
  steps: Step[];
  hours: OpenHours;
}

/** Every kind of expectation begins a phase at these days to open. */
const PHASE_DAYS = [60, 14];

/**
 * @param rowsFrom Rows before this count for the previous edition, so no clock can fairly start sooner.
 */
export function planOf(rule: Rule, edition: Edition | null, homeZone: string, rowsFrom: Instant = -Infinity): Plan {
  const zone = edition?.zone ?? homeZone;
  const onSale = rule.starts === 'on_sale' ? (edition?.onSale ?? null) : null;
  // Door hours expect nothing until the show opens.
  const doorsFrom = rule.hours === 'doors' && edition ? opensAt(edition) : -Infinity;
  const startOf = (rung: Rung): Instant =>
    edition && rung.from !== null ? startOfDay(edition.opens - rung.from, zone) : -Infinity;
  const end = edition ? closesAt(edition) : Infinity;
  const rungs = rule.expect.rungs.filter(({ from }) => edition || from === null);
  const steps = rungs.map((rung, index): Step => {
    const next = rungs[index + 1];
    const from = Math.max(startOf(rung), onSale ?? -Infinity, doorsFrom);
    return {
      rung,
      from: from === -Infinity ? from : Math.max(from, rowsFrom),
      until: next ? Math.min(end, Math.max(startOf(next), rowsFrom)) : end,
    };
  });
  return {
    rule,
    edition,
    zone,
    onSale,
    steps: steps.filter(({ from, until }) => from < until),
    hours: openHours(rule, edition, zone),
  };
}

/** For a feed that comes once an edition: it is awaited from the close until the next edition opens. */
export function planAfterClose(rule: Rule, edition: Edition, nextOpens: Instant): Plan {
  const steps = rule.expect.rungs.map((rung) => ({ rung, from: closesAt(edition), until: nextOpens }));
  return { rule, edition, zone: edition.zone, onSale: null, steps, hours: openHours(rule, null, edition.zone) };
}

export function stepAt(plan: Plan, now: Instant): Step | null {
  return plan.steps.find(({ from, until }) => from <= now && now < until) ?? null;
}

/** The steps whose window is shorter than the one before, or that have one where there was none. */
export function tighterSteps({ steps }: Plan): Step[] {
  return steps.filter(({ rung }, index) => (rung.within ?? Infinity) < (steps[index - 1]?.rung.within ?? Infinity));
}

// An edition's days are the same for every feed and every sweep.
const phaseDays = new WeakMap<Edition, Instant[]>();

function phaseDaysOf(edition: Edition): Instant[] {
  const known = phaseDays.get(edition);
  if (known) return known;
  const showDays = Array.from({ length: edition.closes - edition.opens + 1 }, (_, index) => -index);
  const starts = [...PHASE_DAYS, ...showDays].map((days) => startOfDay(edition.opens - days, edition.zone));
  phaseDays.set(edition, starts);
  return starts;
}

/** A new phase means higher stakes: it renews an incident's pages and ends snoozes. */
export function phaseAt(plan: Plan, now: Instant): Span {
  const { edition } = plan;
  if (!edition) return { from: -Infinity, until: Infinity };
  const phase = { from: -Infinity, until: plan.steps.at(-1)?.until ?? closesAt(edition) };
  for (const start of phaseDaysOf(edition).concat(tighterSteps(plan).map(({ from }) => from))) {
    if (start <= now) phase.from = Math.max(phase.from, start);
    else phase.until = Math.min(phase.until, start);
  }
  return phase;
}
