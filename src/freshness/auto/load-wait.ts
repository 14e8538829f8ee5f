import { DAY, type Duration, type Instant } from '../time.js';

/** Over a day of hourly loads, so that a nightly pause stays in view. */
const LOADS_KEPT = 32;
const FEWEST_LOADS = 3;
const LONGEST_CATCH_UP = 12;
/** Loads do not finish like clockwork. */
const MARGIN = 1.5;
/** Assumed while too few loads are known, as in a table that is rewritten whole. Nor can more be learned. */
const SLOWEST_LOADS: Duration = DAY;

/** How long a row may wait to be loaded. */
export class LoadWait {
  private readonly waits = new Float64Array(LOADS_KEPT);
  private loads = 0;
  private lateInARow = 0;
  private lastLoad: Instant | null = null;
  private usual: Duration = 0;

  constructor(private readonly loadEvery: Duration | null) {}

  /** A load's wait is that of its oldest new row, which comes first. */
  learn(eventAt: Instant, visibleAt: Instant): void {
    if (visibleAt === this.lastLoad || (this.loads === 0 && visibleAt <= eventAt)) return;
    this.lastLoad = visibleAt;
    // A backlog may come in several loads, which are one outage. If they go on, it is the loader's new way.
    const late = this.loads >= FEWEST_LOADS && visibleAt - eventAt > this.allowance;
    this.lateInARow = late ? this.lateInARow + 1 : 0;
    if (this.lateInARow > 1 && this.lateInARow <= LONGEST_CATCH_UP) return;
    this.waits[this.loads++ % LOADS_KEPT] = visibleAt - eventAt;
    // The second longest, as the longest may be an outage.
    let longest = 0;
    this.usual = 0;
    for (const wait of this.waits) {
      this.usual = Math.max(this.usual, Math.min(longest, wait));
      longest = Math.max(longest, wait);
    }
  }

  get isGuess(): boolean {
    return this.loadEvery === null && this.loads > 0 && this.loads < FEWEST_LOADS;
  }

  get allowance(): Duration {
    const learned = this.isGuess ? SLOWEST_LOADS : Math.min(this.usual, SLOWEST_LOADS);
    return MARGIN * Math.max(learned, this.loadEvery ?? 0);
  }
}
