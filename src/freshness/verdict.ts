import { deadline, hasPassed } from './deadline.js';
import { type Plan, type Step, stepAt } from './plan.js';
import type { Loads, Note, Reading } from './reading.js';
import { DAY, type Duration, type Instant } from './time.js';

export type Status = 'fresh' | 'warning' | 'stale' | 'idle' | 'unknown';
export type Cause = 'no_rows' | 'repeated_file' | 'loader' | 'source';

export interface Idle {
  reason: 'no_edition' | 'before_sale' | 'no_rung' | 'first_row';
  /** When rows are next expected, if the calendar says. */
  until: Instant | null;
}

export interface Verdict {
  status: Status;
  cause: Cause | null;
  /** The window in force, or the earlier rung's if that is the one that ran out. */
  window: Duration | null;
  warn: Duration | null;
  lastEventAt: Instant | null;
  dueAt: Instant | null;
  /** The load log shows two missed loads. */
  missedLoads: boolean;
  idle: Idle | null;
  notes: Note[];
  error: string | null;
}

const BLANK: Omit<Verdict, 'status'> = {
  cause: null,
  window: null,
  warn: null,
  lastEventAt: null,
  dueAt: null,
  missedLoads: false,
  idle: null,
  notes: [],
  error: null,
};

const MISSED_LOADS = 2;

export const NO_EDITION: Verdict = { ...BLANK, status: 'idle', idle: { reason: 'no_edition', until: null } };

export function unknownVerdict(plan: Plan, error: string, now: Instant): Verdict {
  return {
    ...BLANK,
    status: 'unknown',
    window: plan.rule.expect.kind === 'auto' ? null : (stepAt(plan, now)?.rung.within ?? null),
    error,
  };
}

function expectsRows({ rung }: Step): boolean {
  return rung.within !== null || rung.warn !== null;
}

/** Why nothing is expected at the moment, whatever the rows say. */
export function idleByCalendar(plan: Plan, now: Instant): Idle | null {
  const step = stepAt(plan, now);
  if (step && expectsRows(step)) return null;
  const until = plan.steps.find((later) => later.from > now && expectsRows(later))?.from ?? null;
  return { reason: until !== null && until === plan.onSale ? 'before_sale' : 'no_rung', until };
}

function notesOn(plan: Plan, { futureRows, postdatedRows, dateOnly, notes: given = [] }: Reading): Note[] {
  const leftOut = (rows: number, dated: string): string =>
    rows === 1 ? `1 row dated ${dated} was left out.` : `${rows} rows dated ${dated} were left out.`;
  const notes = [...given];
  if (futureRows > 0) notes.push({ kind: 'future_rows', text: leftOut(futureRows, 'in the future') });
  if (postdatedRows > 0) {
    notes.push({ kind: 'postdated_rows', text: leftOut(postdatedRows, 'over a day after being loaded') });
  }
  if (dateOnly && plan.steps.some(({ rung }) => (rung.within ?? DAY) < DAY)) {
    notes.push({ kind: 'date_column', text: `A later rung will fail. ${DATE_COLUMN}` });
  }
  return notes;
}

const DATE_COLUMN =
  'The time column is a date, with no time of day, so a window under a day cannot work. ' +
  'Use a timestamp column, or expect rows within 1d or more.';

/** @param loadEvery How often loads should run; it binds only where a log would show the empty ones. */
export function verdictOf(
  plan: Plan,
  reading: Reading,
  loads: Loads,
  loadEvery: Duration | null,
  now: Instant,
): Verdict {
  const step = stepAt(plan, now);
  const lastLoad = loads.times[0] ?? null;
  if (reading.dateOnly && (step?.rung.within ?? DAY) < DAY) return unknownVerdict(plan, DATE_COLUMN, now);

  const rowsDue = deadline(plan, reading.lastEventAt, now);
  const loadDue =
    loads.from === 'log' && loadEvery !== null
      ? deadline(plan, lastLoad ?? reading.lastEventAt, now, (each) =>
          expectsRows(each) ? MISSED_LOADS * loadEvery : null,
        )
      : null;
  const dueAt = Math.min(rowsDue?.at ?? Infinity, loadDue?.at ?? Infinity);
  const known: Omit<Verdict, 'status'> = {
    ...BLANK,
    window: step?.rung.within ?? null,
    warn: step?.rung.warn ?? null,
    lastEventAt: reading.dateOnly && reading.lastEventAt ? Math.min(reading.lastEventAt, now) : reading.lastEventAt,
    dueAt: Number.isFinite(dueAt) ? dueAt : null,
    notes: notesOn(plan, reading),
  };

  const idle = idleByCalendar(plan, now);
  if (idle) return { ...known, status: 'idle', idle };

  if (now > dueAt) {
    const missedLoads = hasPassed(loadDue, now);
    let cause: Cause | null = null;
    if (reading.lastEventAt === null) cause = 'no_rows';
    else if (reading.repeated) cause = 'repeated_file';
    else if (missedLoads) cause = 'loader';
    else if (lastLoad !== null) cause = hasPassed(deadline(plan, lastLoad, now), now) ? 'loader' : 'source';
    // Just after a rung begins, the new window may not have run out while the old one has.
    const ownRung = deadline({ ...plan, steps: step ? [step] : [] }, reading.lastEventAt, now);
    const window = hasPassed(rowsDue, now) && !hasPassed(ownRung, now) ? rowsDue?.window : known.window;
    return { ...known, status: 'stale', cause, missedLoads, window: window ?? null };
  }

  // An earlier rung's deadline stands as a warning, so that a dead feed does not turn fresh at a change of rung.
  const warnDue = deadline(plan, reading.lastEventAt, now, ({ rung }) => rung.warn ?? rung.within);
  if (warnDue && hasPassed(warnDue, now)) return { ...known, status: 'warning', warn: warnDue.window };
  if (reading.lastEventAt === null) return { ...known, status: 'idle', idle: { reason: 'first_row', until: null } };
  return { ...known, status: 'fresh' };
}
