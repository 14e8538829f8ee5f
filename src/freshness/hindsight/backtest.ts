import { type Deadline, deadline } from '../deadline.js';
import type { Rule } from '../expectation.js';
import type { Plan } from '../plan.js';
import { type Duration, type Instant, isNight, type Span } from '../time.js';
import { ascending, type Past, percentile, STAGES, stageAt, stageStarts, watchedSpans } from './past.js';
import { replay } from './replay.js';

/** A spell of being stale, and so a page. */
export interface WouldPage extends Span {
  /** Where the silence lay among the edition's rows. */
  silence: 'before_first_row' | 'between_rows' | 'after_last_row';
  atNight: boolean;
}

export interface EditionTrial {
  edition: string | null;
  rows: number;
  pages: WouldPage[];
  /** By stage: the median time to a page had the feed died after one of its rows. Infinity: never. Null: no rows. */
  toPage: (Duration | null)[];
}

/** @param dueAt Null: never. */
export type Trace = (edition: string | null, rowAt: Instant, dueAt: Instant | null) => void;

/** Follows one edition through a replay. */
class Trial {
  rows = 0;
  readonly pages: WouldPage[] = [];
  readonly waits: Duration[][] = STAGES.map(() => []);
  private readonly stages: Instant[];
  private lastAt: Instant | null = null;
  private seenAt: Instant = -Infinity;
  private due: Deadline | null = null;

  constructor(
    public plan: Plan,
    private readonly watched: Span,
  ) {
    this.stages = stageStarts(plan);
  }

  /** Accounts for the silence from the last load up to `end`. */
  waitUntil(end: Instant, silence: WouldPage['silence']): void {
    const until = Math.min(end, this.watched.until);
    for (let { due } = this; due && due.at < until; due = deadline(this.plan, this.lastAt, due.endsAt)) {
      const spell = { from: Math.max(due.at, this.seenAt, this.watched.from), until: Math.min(until, due.endsAt) };
      const ongoing = this.pages.at(-1);
      // Before a first edition's first row there was no feed to watch.
      if (spell.from === -Infinity || spell.from >= spell.until) continue;
      // A load of rows that are already too old ends nothing.
      if (ongoing?.until === spell.from) ongoing.until = spell.until;
      else this.pages.push({ ...spell, silence, atNight: isNight(spell.from, this.plan.zone) });
    }
  }

  see(plan: Plan, lastAt: Instant | null, visibleAt: Instant, rows: number): Instant | null {
    this.waitUntil(visibleAt, this.rows === 0 ? 'before_first_row' : 'between_rows');
    this.plan = plan;
    this.lastAt = lastAt;
    this.seenAt = visibleAt;
    this.due = deadline(plan, lastAt, visibleAt);
    this.rows += rows;
    if (rows > 0 && visibleAt < this.watched.until) {
      this.waits[stageAt(this.stages, visibleAt)]?.push(Math.max(0, (this.due?.at ?? Infinity) - visibleAt));
    }
    return this.due?.at ?? null;
  }
}

/** What a rule would have done in each edition that has rows. */
export function backtest(past: Past, rule: Rule, trace?: Trace): EditionTrial[] {
  const plans = past.plansFor(rule);
  const spans = watchedSpans(plans, past.now);
  const trials = plans.map((plan, index) => new Trial(plan, spans[index] ?? { from: 0, until: 0 }));
  replay(past, plans, (edition, plan, lastAt, visibleAt, rows) => {
    const dueAt = trials[edition]?.see(plan, lastAt, visibleAt, rows) ?? null;
    for (let row = 0; trace && row < rows; row++) trace(plan.edition?.edition ?? null, visibleAt, dueAt);
  });
  return trials
    .filter(({ rows }) => rows > 0)
    .map((trial) => {
      trial.waitUntil(Infinity, 'after_last_row');
      const { plan, rows, pages, waits } = trial;
      return {
        edition: plan.edition?.edition ?? null,
        rows,
        pages,
        toPage: waits.map((each) => percentile(ascending(each), 50)),
      };
    });
}
