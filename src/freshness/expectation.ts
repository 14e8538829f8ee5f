import type { TimeRange } from './calendar.js';
import { DAY, type Duration, HOUR } from './time.js';

export interface Rung {
  /** Days before opening on which it starts; null for a ladder's opening rung. */
  from: number | null;
  within: Duration | null;
  warn: Duration | null;
}

/** A flat window is a single rung, which unlike a ladder's opening rung expects rows before there are any. */
export interface Expectation {
  /** `once` expects one delivery an edition, within its rung of the close. */
  kind: 'flat' | 'ladder' | 'auto' | 'once';
  rungs: readonly Rung[];
}

/** What one check holds its rows to. */
export interface Rule {
  expect: Expectation;
  hours: TimeRange | 'doors' | null;
  /** Monday is 0. */
  days: readonly number[] | null;
  starts: 'on_sale' | 'always';
}

export const STANDARD: Expectation = {
  kind: 'ladder',
  rungs: [
    { from: null, within: 7 * DAY, warn: null },
    { from: 180, within: 48 * HOUR, warn: null },
    { from: 60, within: 12 * HOUR, warn: null },
    { from: 14, within: 2 * HOUR, warn: null },
  ],
};

export const AUTO_CEILING: Duration = 30 * DAY;

/** Its rungs are ceilings: whatever is learned, no deadline runs more than a day into the show. */
export const AUTO: Expectation = {
  kind: 'auto',
  rungs: [
    { from: null, within: AUTO_CEILING, warn: null },
    { from: 0, within: DAY, warn: null },
  ],
};

export function flat(within: Duration): Expectation {
  return { kind: 'flat', rungs: [{ from: null, within, warn: null }] };
}

/** Such as badge scans: its rows are a sign that the show is on. */
export function onlyAtShow({ expect, hours }: Rule): boolean {
  const first = expect.rungs.find(({ within, warn }) => within !== null || warn !== null);
  return expect.kind !== 'once' && (hours === 'doors' || (first?.from ?? Infinity) <= 1);
}
