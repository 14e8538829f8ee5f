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
  kind: 'flat' | 'ladder' | 'auto';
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
