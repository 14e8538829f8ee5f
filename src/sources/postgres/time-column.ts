import {
  DAY,
  type Duration,
  dayOf,
  fromWall,
  type Instant,
  iso,
  latestWallBy,
  offsetAt,
  startOfDay,
  toWall,
} from '../../freshness/time.js';

export type TimeType = 'timestamptz' | 'timestamp' | 'date';

export const TIME_TYPES: Readonly<Record<number, TimeType>> = { 1184: 'timestamptz', 1114: 'timestamp', 1082: 'date' };

/**
 * Postgres reads some zone names differently from everyone else, so it never converts here. Bounds go in as values
 * of the column's own type, which also keeps the column bare for indexes and partition pruning.
 */
export class TimeColumn {
  /** @param fixedZone Null: each row is in its show's zone. */
  constructor(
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

  private literal(value: number, microseconds: string): string {
    if (!Number.isFinite(value)) return `${this.type} '${value < 0 ? '-' : ''}infinity'`;
    return `${this.type} '${iso(value).slice(0, -1)}${microseconds}${this.type === 'timestamptz' ? 'Z' : ''}'`;
  }

  /** The highest value that is not after `at`, down to the microseconds that an instant lacks. */
  upTo(at: Instant, showZone: string): string {
    return this.literal(latestWallBy(at, this.zone(showZone)), '999');
  }

  startingAt(at: Instant, showZone: string): string {
    return this.literal(Number.isFinite(at) ? toWall(at, this.zone(showZone)) : at, '');
  }

  offset(at: Instant, showZone: string): Duration {
    return offsetAt(at, this.zone(showZone));
  }

  /** Reads what `seconds` selected. A date stands for its last moment, since a row of today is not old. */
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

export function seconds(sql: string): string {
  return `date_part('epoch', ${sql})`;
}
