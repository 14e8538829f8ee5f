import {
  DAY,
  type Duration,
  dayOf,
  fromWall,
  type Instant,
  latestWallBy,
  offsetAt,
  startOfDay,
  toWall,
  type WallTime,
} from '../../freshness/time.js';
import type { Since, TimeType } from '../source.js';

/**
 * Databases read some zone names differently from everyone else, so they never convert here. Bounds go in as values
 * of the column's own type, which also keeps the column bare for indexes and partition pruning.
 */
export class TimeColumn {
  /** @param fixedZone Null: each row is in its show's zone. */
  constructor(
    private readonly dialect: { time(type: TimeType, value: WallTime, microseconds: string): string },
    readonly sql: string,
    readonly type: TimeType,
    private readonly fixedZone: string | null,
  ) {}

  get followsShow(): boolean {
    return this.type !== 'timestamptz' && this.fixedZone === null;
  }

  private zone(showZone: string): string {
    return this.type === 'timestamptz' ? 'UTC' : (this.fixedZone ?? showZone);
  }

  renamed(sql: string): TimeColumn {
    return new TimeColumn(this.dialect, sql, this.type, this.fixedZone);
  }

  /** The highest value that is not after `at`, down to the microseconds that an instant lacks. */
  upTo(at: Instant, showZone: string): string {
    return this.dialect.time(this.type, latestWallBy(at, this.zone(showZone)), '999');
  }

  startingAt(at: Instant, showZone: string): string {
    return this.earliestOf([{ after: at, zone: showZone }]);
  }

  /** The lowest of several instants' values, each in its own show's zone. */
  earliestOf(shows: readonly Pick<Since, 'after' | 'zone'>[]): string {
    const walls = shows.map(({ after, zone }) => (Number.isFinite(after) ? toWall(after, this.zone(zone)) : after));
    return this.dialect.time(this.type, Math.min(...walls), '');
  }

  offset(at: Instant, showZone: string): Duration {
    return offsetAt(at, this.zone(showZone));
  }

  /** Reads what a dialect's `seconds` selected. A date stands for its last moment, since a row of today is not old. */
  instant(selected: string | number | null | undefined, showZone: string): Instant | null {
    // Through whole microseconds, which undoes the error of a binary fraction.
    const value = Math.floor(Math.round(Number(selected ?? Number.NaN) * 1e6) / 1000);
    if (!Number.isFinite(value)) return null;
    if (this.type === 'timestamptz') return value;
    return this.type === 'date' ? fromWall(value + DAY, this.zone(showZone)) - 1 : fromWall(value, this.zone(showZone));
  }

  /** As `instant`, but a date is its first moment: a load must not be said to have run later than is known. */
  loadInstant(selected: string | null | undefined, showZone: string): Instant | null {
    const at = this.instant(selected, showZone);
    return at !== null && this.type === 'date' ? startOfDay(dayOf(at, this.zone(showZone)), this.zone(showZone)) : at;
  }
}
