import { opensAt } from '../calendar.js';
import { AUTO_CEILING } from '../expectation.js';
import type { Plan } from '../plan.js';
import { DAY, type Duration, HOUR, type Instant } from '../time.js';
import { LoadWait } from './load-wait.js';
import { openHoursClock, type PaceClock, WeeklyPattern } from './pace-clock.js';

// docs/thresholds.md explains the model:
//   silence = PATIENCE × gaps^0.1 × recent gap^½ × usual gap^¼ × time to open^¼

/** The one dial between false pages and speed. */
const PATIENCE = 2.1;
/** More rows are more chances of a false page, so each must get a smaller one. */
const ROWS_POWER = 0.1;
/** The recent gap notices a rush ending within a few rows; the usual gap outlasts a mail shot. */
const MEMORY = { recent: 4, usual: 120 };
/** Added to the time to open, which would otherwise reach zero. */
const NEAREST_OPEN: Duration = 12 * HOUR;
/** Stands in for the time to open where there is no calendar. */
const NO_OPENING: Duration = 30 * DAY;
const FEWEST_GAPS = 5;
/** An edition whose gaps keep outlasting their silence gets more patience. One overrun may be an outage. */
const OVERRUNS = { allowed: 2, patience: 1.5 };
/** Three are enough for a median to ignore one odd year. At 50 days out, 30 to 70 days out is the same stage. */
const EARLIER = { editions: 3, sameStage: 0.4, margin: 1.25 };
/** The days from opening for which the longest gap is kept. */
const DAYS = { first: -400, last: 30 };

/** What a forecast rests on. `cautious` means only the ceiling. */
type Basis = 'cautious' | 'earlier_editions' | 'pace';

/** What `auto` expects of an edition after its newest row. */
export interface Forecast {
  basis: Basis;
  firstEdition: boolean;
  /** When the next row should have happened. */
  nextRowBy: Instant;
  /** How much longer it may take to be loaded. */
  loadAllowance: Duration;
  loadsGuessed: boolean;
  /** With no rows yet: by when earlier editions had theirs. */
  usualStart: Instant | null;
}

/** A moving average in which a gap's weight fades over about `rows` later rows. */
class Pace {
  private weight = 0;
  private sum = 0;
  private squares = 0;
  private readonly keep: number;

  constructor(rows: number) {
    this.keep = 1 - 1 / rows;
  }

  add(gap: Duration): void {
    this.weight = this.weight * this.keep + 1;
    this.sum = this.sum * this.keep + gap;
    this.squares = this.squares * this.keep + gap * gap;
  }

  get mean(): Duration {
    return this.sum / this.weight;
  }

  /** Root mean square: long gaps dominate, so a feed of group bookings is given more patience. */
  get gap(): Duration {
    return Math.sqrt(this.squares / this.weight);
  }
}

/** What has been learned of one edition. Gaps are measured on its pace clock. */
class EditionPace {
  readonly opens: Instant;
  readonly recent = new Pace(MEMORY.recent);
  readonly usual = new Pace(MEMORY.usual);
  readonly longestGaps = new Float32Array(DAYS.last - DAYS.first + 1);
  gaps = 0;
  overruns = 0;
  firstAt: Instant = Infinity;
  lastAt: Instant = -Infinity;
  day = Number.NaN;
  earlierGap: Duration = Infinity;
  silence: Duration = Infinity;
  forecast: Forecast | null = null;

  constructor(
    readonly plan: Plan,
    readonly clock: PaceClock,
    readonly earlier: readonly EditionPace[],
  ) {
    this.opens = plan.edition ? opensAt(plan.edition) : Infinity;
  }

  dayAt(at: Instant): number {
    return Math.max(DAYS.first, Math.min(DAYS.last, Math.floor((at - this.opens) / DAY)));
  }

  learnGap(eventAt: Instant): void {
    const elapsed = this.clock.between(this.lastAt, eventAt);
    // Rows outside open hours say nothing of the pace within them.
    if (elapsed <= 0) return;
    if (elapsed > this.silence && eventAt > (this.forecast?.nextRowBy ?? 0) + (this.forecast?.loadAllowance ?? 0))
      this.overruns++;
    // A gap counts only up to the silence that was allowed, so an outage teaches little.
    const gap = Math.min(elapsed, this.silence);
    this.gaps++;
    this.recent.add(gap);
    this.usual.add(gap);
    for (let index = this.day - DAYS.first; index <= this.dayAt(eventAt) - DAYS.first; index++) {
      this.longestGaps[index] = Math.max(this.longestGaps[index] ?? 0, gap);
    }
  }

  /** The median, over earlier editions, of the longest gap at this stage. A show day is a stage of its own. */
  earlierGapAt(now: Instant): Duration {
    const { day } = this;
    const reach = day < 0 ? Math.floor(-day * EARLIER.sameStage) + 1 : 0;
    const [from, to] = [Math.max(DAYS.first, day - reach), day < 0 ? Math.min(-1, day + reach) : day];
    const longest = Float64Array.from(
      // Editions can overlap, so an earlier one may not have been through this stage yet.
      this.earlier.filter((other) => other.gaps > 0 && other.opens + (to + 1) * DAY <= now),
      (other) => Math.max(...other.longestGaps.subarray(from - DAYS.first, to - DAYS.first + 1)) || Infinity,
    ).sort();
    return longest[longest.length >> 1] ?? Infinity;
  }

  allowedSilence(): Duration {
    const byEarlier = EARLIER.margin * this.earlierGap;
    if (this.gaps < FEWEST_GAPS) return byEarlier;
    // Far from opening a rush can end in a long lull; near it, it cannot.
    const toOpen = (this.plan.edition ? Math.max(0, this.opens - this.lastAt) : NO_OPENING) + NEAREST_OPEN;
    const byPace = PATIENCE * this.gaps ** ROWS_POWER * Math.sqrt(this.recent.gap * Math.sqrt(this.usual.gap * toOpen));
    // Only half way towards earlier editions: this one may simply be quieter.
    const silence = byEarlier < byPace ? Math.sqrt(byEarlier * byPace) : byPace;
    return this.overruns >= OVERRUNS.allowed ? silence * OVERRUNS.patience : silence;
  }
}

/** Learns one check's pace from its rows, in one pass and with a small, fixed state. */
export class Learner {
  private readonly editions: EditionPace[] = [];
  private readonly pattern = new WeeklyPattern();
  private readonly loads: LoadWait;

  /** @param plans One for each edition, earliest first. Editions are named by their place in this list. */
  constructor(plans: readonly Plan[], loadEvery: Duration | null) {
    this.loads = new LoadWait(loadEvery);
    for (const plan of plans) {
      const clock = plan.hours.share < 1 ? openHoursClock(plan.hours) : this.pattern.clockIn(plan.zone);
      this.editions.push(new EditionPace(plan, clock, this.editions.slice(-EARLIER.editions)));
    }
  }

  private pace(edition: number): EditionPace {
    const pace = this.editions[edition];
    if (!pace) throw new RangeError(`There is no edition ${edition}`);
    return pace;
  }

  /** Call in the order in which rows became visible. One that is no newer than its edition's newest is ignored. */
  observe(edition: number, eventAt: Instant, visibleAt: Instant): void {
    const pace = this.pace(edition);
    if (eventAt <= pace.lastAt) return;
    if (pace.forecast) pace.learnGap(eventAt);
    else pace.firstAt = eventAt;
    this.pattern.learn(eventAt, pace.plan.zone);
    this.loads.learn(eventAt, visibleAt);
    pace.lastAt = eventAt;
    if (pace.dayAt(eventAt) !== pace.day) {
      pace.day = pace.dayAt(eventAt);
      pace.earlierGap = pace.earlierGapAt(eventAt);
    }
    pace.silence = pace.allowedSilence();
    const known = pace.silence < Infinity;
    pace.forecast = {
      basis: pace.gaps >= FEWEST_GAPS ? 'pace' : known ? 'earlier_editions' : 'cautious',
      firstEdition: !pace.earlier.some(({ gaps }) => gaps > 0),
      nextRowBy: known ? pace.clock.after(eventAt, Math.min(pace.silence, 2 * AUTO_CEILING)) : Infinity,
      loadAllowance: this.loads.allowance,
      loadsGuessed: this.loads.isGuess,
      usualStart: null,
    };
  }

  newestRow(edition: number): Instant | null {
    const { forecast, lastAt } = this.pace(edition);
    return forecast ? lastAt : null;
  }

  forecast(edition: number): Forecast {
    const { forecast, earlier, opens } = this.pace(edition);
    if (forecast) return forecast;
    const leads = earlier.filter(({ gaps }) => gaps > 0).map((other) => other.opens - other.firstAt);
    return {
      basis: 'cautious',
      firstEdition: leads.length === 0,
      nextRowBy: Infinity,
      loadAllowance: this.loads.allowance,
      loadsGuessed: this.loads.isGuess,
      usualStart: leads.length > 0 ? Math.round(opens - Math.max(0, Math.min(...leads)) / EARLIER.margin) : null,
    };
  }

  /** How many rows usually come between the newest and `until`, by the slower of the two paces. */
  usualRows(edition: number, until: Instant): number | null {
    const { gaps, clock, lastAt, recent, usual } = this.pace(edition);
    return gaps < FEWEST_GAPS || until <= lastAt
      ? null
      : clock.between(lastAt, until) / Math.max(recent.mean, usual.mean);
  }
}
