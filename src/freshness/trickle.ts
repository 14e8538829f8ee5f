/** Below this, a day's rows are too few for a fall to mean anything. */
const FEWEST_ROWS = 20;
const FAR_BELOW = 0.25;
const FEWEST_DAYS = 3;

export const DAYS_COMPARED = 7;

export interface Trickle {
  rows: number;
  against: 'editions' | 'days';
  low: number;
  high: number;
}

/**
 * Whether a day's rows fell far below the whole range of what is comparable.
 * @param daysBefore Earliest first. A week of them takes in a quiet weekend.
 */
export function trickleOf(rows: number, editions: readonly number[], daysBefore: readonly number[]): Trickle | null {
  // Days before the feed began, and editions that it has no rows for, are nothing to compare with.
  const begun = daysBefore.slice(Math.max(0, daysBefore.findIndex(Boolean)));
  const ranges = { editions: editions.filter(Boolean), days: begun.length >= FEWEST_DAYS ? begun : [] };
  for (const against of ['editions', 'days'] as const) {
    const [low, high] = [Math.min(...ranges[against]), Math.max(...ranges[against])];
    if (low < Infinity && low >= FEWEST_ROWS && rows < FAR_BELOW * low) return { rows, against, low, high };
  }
  return null;
}
