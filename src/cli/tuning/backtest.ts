import { closeSync, openSync, writeFileSync } from 'node:fs';
import { stringify } from 'csv-stringify/sync';
import { backfilledShare } from '../../freshness/hindsight/backfill.js';
import type { Trace } from '../../freshness/hindsight/backtest.js';
import { compare } from '../../freshness/hindsight/compare.js';
import { keyOf } from '../../freshness/result.js';
import { iso } from '../../freshness/time.js';
import { printable } from '../table.js';
import { COMPARISON_KEY, comparisonJson, comparisonText } from './comparison.js';
import { readFeedPast } from './past.js';

interface Options {
  config: string;
  expect?: string;
  trace?: string;
  json?: boolean;
}

const MOSTLY_BACKFILLED = 0.2;
const CHARACTERS_A_WRITE = 1 << 16;

/** Written as the replay goes, since it has a line for every row. */
function traceFile(path: string): { traceOf(show: string | null): Trace; close(): void } {
  const file = openSync(path, 'w');
  let pending = 'show,edition,row_at,due_at\n';
  return {
    traceOf(show) {
      const labels = new Map<string | null, string>();
      return (edition, rowAt, dueAt) => {
        if (!labels.has(edition))
          labels.set(edition, stringify([[show, edition]], { eof: false, escape_formulas: true }));
        pending += `${labels.get(edition)},${iso(rowAt)},${dueAt === null ? '' : iso(dueAt)}\n`;
        if (pending.length < CHARACTERS_A_WRITE) return;
        writeFileSync(file, pending);
        pending = '';
      };
    },
    close() {
      writeFileSync(file, pending);
      closeSync(file);
    },
  };
}

export async function backtest(names: string[], options: Options): Promise<void> {
  const { feed, checks } = await readFeedPast(names, options);
  if (checks.some(({ past }) => backfilledShare(past) > MOSTLY_BACKFILLED)) {
    console.error(
      'Many rows were loaded days after they happened, and are replayed so. For a backfilled table, remove load_time.',
    );
  }
  const trace = options.trace === undefined ? null : traceFile(options.trace);
  const compared = checks.map(({ show, past }) => ({
    show,
    contenders: compare(past, past.rule, trace?.traceOf(show)),
  }));
  trace?.close();
  if (options.json) {
    const shows = compared.map(({ show, contenders }) => ({ show, rules: comparisonJson(contenders) }));
    return console.log(JSON.stringify({ feed: feed.name, shows }, null, 2));
  }
  const tables = compared.map(
    ({ show, contenders }) => `${printable(keyOf({ feed: feed.name, show }))}\n\n${comparisonText(contenders)}`,
  );
  console.log([...tables, COMPARISON_KEY].join('\n\n'));
}
