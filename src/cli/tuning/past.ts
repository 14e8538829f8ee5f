import { SingleBar } from 'cli-progress';
import { parse } from 'yaml';
import { readPasts } from '../../checks/arrivals.js';
import { readCalendar } from '../../checks/calendar.js';
import { underRule } from '../../checks/checks.js';
import { replayMoment } from '../../checks/evaluate.js';
import { select, selectChecks } from '../../checks/names.js';
import type { Config, Feed } from '../../config/config.js';
import { expectation } from '../../config/expect-schema.js';
import { readBy } from '../../config/fields.js';
import { loadConfig } from '../../config/load.js';
import type { Expectation } from '../../freshness/expectation.js';
import type { Past } from '../../freshness/hindsight/past.js';
import { InputError } from '../../input/problems.js';
import { BadValue } from '../../input/values.js';
import { openSources } from '../../sources/open.js';
import { SourceError } from '../../sources/source.js';
import { readOption } from '../options.js';

export interface FeedPast {
  config: Config;
  feed: Feed;
  /** The selected checks that have rows. */
  checks: { show: string | null; past: Past }[];
}

const ROWS_A_REDRAW = 20_000;

function readExpect(text: string): Expectation {
  let written: unknown;
  try {
    written = parse(text, { schema: 'failsafe', logLevel: 'error' });
  } catch {
    throw new BadValue('is not YAML. Write rungs like "[{ within: 7d }, { from: 14, within: 2h }]".');
  }
  return readBy(expectation)(written);
}

/** Reads the history of one feed for `backtest`, `learn` and `plot`. */
export async function readFeedPast(names: string[], options: { config: string; expect?: string }): Promise<FeedPast> {
  const config = loadConfig(options.config, process.env);
  const expect = options.expect === undefined ? null : readOption('--expect', options.expect, readExpect);
  const sources = openSources(config);
  // In a terminal it is redrawn in place; in a log it is a line every few seconds.
  const progress = new SingleBar({
    format: 'Reading history: {value} rows, {duration} s',
    clearOnComplete: true,
    noTTYOutput: true,
    notTTYSchedule: 5000,
  });
  try {
    const portfolio = { config, calendar: await readCalendar(config, sources) };
    const selected = selectChecks(portfolio, select(portfolio, names));
    const [feed, other] = new Set(selected.map((check) => check.feed));
    if (!feed || other) throw new InputError(`Name a feed, such as ${feed?.name}.`);
    if (expect?.kind === 'ladder' && selected[0]?.show === null && expect.rungs.some(({ from }) => from !== null)) {
      throw new InputError(`--expect: counts days to open, and ${feed.name} belongs to no show.`);
    }
    const checks = selected.map((check) => (expect ? underRule(check, { ...check.settings.rule, expect }) : check));
    if (checks.some(({ settings }) => settings.rule.expect.kind === 'once')) {
      throw new InputError(`${feed.name} comes once an edition, so it has no gaps to learn from or replay.`);
    }
    let rows = 0;
    const onRow = (): void => {
      if (++rows === ROWS_A_REDRAW) progress.start(Number.MAX_SAFE_INTEGER, rows);
      else if (rows % ROWS_A_REDRAW === 0) progress.update(rows);
    };
    const pasts = await readPasts(sources, feed, checks, replayMoment(Date.now(), Date.now()), onRow);
    progress.update(rows);
    const withRows = pasts.filter(({ past }) => past.arrivals.edition.length > 0);
    if (withRows.length === 0) {
      throw new SourceError(
        `${feed.table} has no rows for those shows' editions. Compare its show and edition values with the calendar.`,
      );
    }
    const without = pasts.filter(({ past }) => past.arrivals.edition.length === 0).map(({ check }) => check.show);
    progress.stop();
    if (without.length > 0) console.error(`No rows for ${without.join(', ')}.`);
    return { config, feed, checks: withRows.map(({ check, past }) => ({ show: check.show, past })) };
  } finally {
    progress.stop();
    await sources.close();
  }
}
