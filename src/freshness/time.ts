import { IANAZone } from 'luxon';

/** Milliseconds since the epoch. */
export type Instant = number;
/** Milliseconds. */
export type Duration = number;
/** A reading of a wall clock, counted as if its zone were UTC. */
export type WallTime = number;
/** A calendar date, as days since 1970-01-01. */
export type Day = number;

/** From `from` up to, but not including, `until`. */
export interface Span {
  from: Instant;
  until: Instant;
}

export const SECOND: Duration = 1000;
export const MINUTE: Duration = 60 * SECOND;
export const HOUR: Duration = 60 * MINUTE;
export const DAY: Duration = 24 * HOUR;
export const WEEK: Duration = 7 * DAY;

/** The offsets of one UTC day: no zone changes its clocks twice in a day. */
interface DayOffsets {
  before: Duration;
  changesAt: Instant;
  after: Duration;
}

// Asking luxon costs microseconds, which is too slow for loops over rows.
const offsetsByZone = new Map<string, Map<Day, DayOffsets>>();

function measureOffsets(day: Day, zoneName: string, known: ReadonlyMap<Day, DayOffsets>): DayOffsets {
  const zone = IANAZone.create(zoneName);
  const offset = (at: Instant): Duration => Math.round(zone.offset(at) * MINUTE);
  let [low, high] = [day * DAY, (day + 1) * DAY];
  const [before, after] = [known.get(day - 1)?.after ?? offset(low), known.get(day + 1)?.before ?? offset(high)];
  while (before !== after && high - low > SECOND) {
    const middle = low + Math.floor((high - low) / 2 / SECOND) * SECOND;
    if (offset(middle) === before) low = middle;
    else high = middle;
  }
  return { before, changesAt: high, after };
}

function offsetsAround(at: Instant, zone: string): DayOffsets {
  let days = offsetsByZone.get(zone);
  if (!days) {
    days = new Map();
    offsetsByZone.set(zone, days);
  }
  const day = Math.floor(at / DAY);
  let offsets = days.get(day);
  if (!offsets) {
    offsets = measureOffsets(day, zone, days);
    days.set(day, offsets);
  }
  return offsets;
}

export function offsetAt(at: Instant, zone: string): Duration {
  if (zone === 'UTC') return 0;
  const { before, changesAt, after } = offsetsAround(at, zone);
  return at < changesAt ? before : after;
}

/** Most abbreviations are refused: to Intl, BST is Bangladesh and AST is Alaska. */
export function isZone(name: string): boolean {
  return /^([a-z].{3,}|UTC|GMT|[CEW]ET)$/i.test(name) && IANAZone.create(name).isValid;
}

export function toWall(at: Instant, zone: string): WallTime {
  return at + offsetAt(at, zone);
}

/** A wall time that happens twice means the first, which never makes a row look younger. A skipped one moves on. */
export function fromWall(wall: WallTime, zone: string): Instant {
  const byOldOffset = wall - offsetAt(wall - DAY, zone);
  const byNewOffset = wall - offsetAt(wall + DAY, zone);
  return toWall(byOldOffset, zone) !== wall && toWall(byNewOffset, zone) === wall ? byNewOffset : byOldOffset;
}

/** The latest time that the wall clock has shown by `at`: just after the clocks go back, it is not the present one. */
export function latestWallBy(at: Instant, zone: string): WallTime {
  const wall = toWall(at, zone);
  const firstPass = fromWall(wall, zone);
  return firstPass === at ? wall : toWall(offsetsAround(firstPass, zone).changesAt - 1, zone);
}

export function dayOf(at: Instant, zone: string): Day {
  return Math.floor(toWall(at, zone) / DAY);
}

export function startOfDay(day: Day, zone: string): Instant {
  return fromWall(day * DAY, zone);
}

export function spanOfDay(day: Day, zone: string): Span {
  return { from: startOfDay(day, zone), until: startOfDay(day + 1, zone) };
}

/** Monday is 0. */
export function weekdayOf(day: Day): number {
  return (((day + 3) % 7) + 7) % 7;
}

export const WEEKDAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'] as const;

export const WEEKEND: readonly number[] = [5, 6];

export function overlap(a: Span, b: Span): Duration {
  return Math.max(0, Math.min(a.until, b.until) - Math.max(a.from, b.from));
}

export function iso(at: Instant): string {
  return new Date(at).toISOString();
}

export function isoDay(day: Day): string {
  return iso(day * DAY).slice(0, 10);
}

/** From 22:00 to 07:00. */
export function isNight(at: Instant, zone: string): boolean {
  const time = toWall(at, zone) - dayOf(at, zone) * DAY;
  return time >= 22 * HOUR || time < 7 * HOUR;
}
