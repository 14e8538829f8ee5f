import { DAY, type Day, type Duration, dayOf, fromWall, type Instant, startOfDay } from './time.js';

/** Time since local midnight. A range that runs past midnight closes after 24 hours. */
export interface TimeRange {
  opens: Duration;
  closes: Duration;
}

export interface Edition {
  show: string;
  edition: string;
  name: string;
  opens: Day;
  closes: Day;
  zone: string;
  onSale: Instant | null;
  /** One range for each show day. */
  doors: TimeRange[] | null;
  /** This edition's value in a feed's show column. */
  key: string;
}

/** Each show's editions, earliest first. */
export type Calendar = ReadonlyMap<string, readonly Edition[]>;

const STRAGGLER_TIME: Duration = 14 * DAY;

export function calendarOf(editions: readonly Edition[]): Calendar {
  const calendar = new Map<string, Edition[]>();
  for (const edition of editions) calendar.set(edition.show, [...(calendar.get(edition.show) ?? []), edition]);
  for (const list of calendar.values()) list.sort((a, b) => a.opens - b.opens || a.closes - b.closes);
  return calendar;
}

export function opensAt(edition: Edition): Instant {
  return startOfDay(edition.opens, edition.zone);
}

/** Midnight at the end of the last show day, or when the doors shut if that is later. */
export function closesAt(edition: Edition): Instant {
  return fromWall(edition.closes * DAY + Math.max(DAY, edition.doors?.at(-1)?.closes ?? 0), edition.zone);
}

export function daysToOpen(edition: Edition, now: Instant): number {
  return edition.opens - dayOf(now, edition.zone);
}

export function watchedEdition(editions: readonly Edition[], now: Instant): Edition | null {
  return editions.find((edition) => now < closesAt(edition)) ?? null;
}

/** Rows that name no edition belong to this one from the returned instant; earlier ones are its predecessor's. */
export function ownsRowsFrom(edition: Edition, editions: readonly Edition[]): Instant {
  const previous = editions.slice(0, editions.indexOf(edition)).findLast(({ key }) => key === edition.key);
  if (!previous) return -Infinity;
  const closed = closesAt(previous);
  return Math.max(closed, Math.min(closed + STRAGGLER_TIME, edition.onSale ?? Infinity, opensAt(edition)));
}

/** Where `ownsRowsFrom` hands over to the next edition. */
export function ownsRowsUntil(edition: Edition, editions: readonly Edition[]): Instant {
  const next = editions.slice(editions.indexOf(edition) + 1).find(({ key }) => key === edition.key);
  return next ? ownsRowsFrom(next, editions) : Infinity;
}
