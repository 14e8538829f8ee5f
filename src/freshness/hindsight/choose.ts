import { AUTO, AUTO_CEILING, type Expectation, flat, STANDARD } from '../expectation.js';
import { DAY, type Duration, MINUTE } from '../time.js';
import { roundedUp } from '../words.js';
import { backtest } from './backtest.js';
import type { Past } from './past.js';
import { flatRival } from './silences.js';

/** What one expectation would have done over all of a feed's checks. */
export interface Candidate {
  expect: Expectation;
  /** Spells that are over. One that is still going on may be a real fault. */
  pages: number;
  pagesAtNight: number;
  /** Pages for each show in an edition, or in a year where no calendar tells editions apart. */
  rate: number;
  /** A geometric mean over editions and stages. */
  toPage: Duration;
}

const YEAR: Duration = 365 * DAY;
const TOLERABLE_RATE = 2;
const FEWEST_ROWS = 50;
const SHORTEST = { history: 7 * DAY, forFlat: 28 * DAY, flat: 5 * MINUTE };
/** A window that is fitted to the past needs room for a future that is quieter. */
const FLAT_MARGIN = 1.5;

function lengthOf({ arrivals: { visibleAt } }: Past): Duration {
  return (visibleAt.at(-1) ?? 0) - (visibleAt[0] ?? 0);
}

function tried(pasts: readonly Past[], expect: Expectation): Candidate {
  let [pages, pagesAtNight, editions] = [0, 0, 0];
  const waits: number[] = [];
  for (const past of pasts) {
    const trials = backtest(past, { ...past.rule, expect });
    const over = trials.flatMap((trial) => trial.pages).filter(({ until }) => until < past.now);
    pages += over.length;
    pagesAtNight += over.filter(({ atNight }) => atNight).length;
    editions += Math.max(trials.length, lengthOf(past) / YEAR);
    for (const wait of trials.flatMap(({ toPage }) => toPage))
      if (wait !== null) waits.push(Math.log(Math.min(Math.max(wait, MINUTE), AUTO_CEILING)));
  }
  const toPage = Math.round(Math.exp(waits.reduce((sum, wait) => sum + wait, 0) / waits.length));
  return { expect, pages, pagesAtNight, rate: pages / editions, toPage };
}

/** Best first: the soonest to page among those that page rarely, and then the quietest. None with too little history. */
export function candidatesFor(histories: readonly Past[]): Candidate[] {
  const pasts = histories.filter(({ arrivals }) => arrivals.edition.length > 0);
  const rows = pasts.reduce((sum, { arrivals }) => sum + arrivals.edition.length, 0);
  const length = Math.max(...pasts.map(lengthOf));
  if (rows < FEWEST_ROWS || length < SHORTEST.history) return [];
  const dateOnly = pasts.some((past) => past.dateOnly);
  const dated = pasts.every((past) => past.plansFor(past.rule)[0]?.edition);
  const gaps = pasts.map((past) => flatRival(past, past.rule, []).expect.rungs[0]?.within ?? 0);
  const window = roundedUp(Math.max(FLAT_MARGIN * Math.max(...gaps), dateOnly ? DAY : SHORTEST.flat));
  const expectations = [
    AUTO,
    ...(dated && !dateOnly ? [STANDARD] : []),
    // A window past auto's ceiling is quiet only because it hardly watches.
    ...(length >= SHORTEST.forFlat && window <= AUTO_CEILING ? [flat(window)] : []),
  ];
  const excess = ({ rate }: Candidate): number => Math.max(0, rate - TOLERABLE_RATE);
  const candidates = expectations.map((expect) => tried(pasts, expect));
  return candidates.sort((a, b) => excess(a) - excess(b) || a.toPage - b.toPage);
}
