import type { Config } from '../config/config.js';
import { readInstant } from '../config/dates.js';
import { readDatabaseUrl } from '../config/environment.js';
import { loadConfig } from '../config/load.js';
import { sourcesJson } from '../dbt/sources-json.js';
import { findingsOn, withDoubts } from '../freshness/calendar-findings.js';
import { type Result, worstFirst } from '../freshness/result.js';
import type { Instant } from '../freshness/time.js';
import { readCalendar, showsNotInCalendar } from '../monitor/calendar.js';
import { checksOf } from '../monitor/checks.js';
import { evaluateFeed, liveMoment, replayMoment } from '../monitor/evaluate.js';
import { Learners } from '../monitor/learners.js';
import { isSelected, select, selectChecks } from '../monitor/names.js';
import { recordResults } from '../monitor/record.js';
import { openSources } from '../sources/open.js';
import { openStore } from '../store/open.js';
import { change } from '../store/store.js';
import { checkJson, checkText } from './check-output.js';
import { readOption } from './options.js';

interface Options {
  config: string;
  at?: string;
  json?: boolean;
  format?: 'text' | 'json' | 'dbt';
  record?: boolean;
}

async function record(config: Config, sweeps: readonly Result[][], present: Instant | null): Promise<void> {
  const store = await openStore(readDatabaseUrl(process.env), config.file);
  try {
    await change(store, async (sql) => {
      for (const results of sweeps) await recordResults(sql, config, results, present);
    });
    await store.tidy();
  } finally {
    await store.close();
  }
}

export async function check(names: string[], options: Options): Promise<void> {
  const config = loadConfig(options.config, process.env);
  const replayed =
    options.at === undefined ? null : readOption('--at', options.at, (text) => readInstant(text, config.timezone));
  const sources = openSources(config);
  try {
    const portfolio = { config, calendar: await readCalendar(config, sources) };
    const selection = select(portfolio, names);
    const feeds = [...new Set(selectChecks(portfolio, selection).map(({ feed }) => feed))];
    const present = Date.now();
    const at = replayed ?? present;
    const moment = replayed === null ? liveMoment(at) : replayMoment(at, present);
    // A feed is always read whole: its loads are shared by its shows, and history records sweeps of feeds.
    const evaluations = await Promise.all(
      feeds.map(async (feed) => ({
        feed,
        ...(await evaluateFeed({ sources, learners: new Learners() }, feed, checksOf(portfolio, [feed]), at, moment)),
      })),
    );
    const everything = evaluations.flatMap(({ results }) => results);
    const sweeps = evaluations.map(({ results }) => withDoubts(results, everything));
    const results = sweeps.flat().filter((result) => isSelected(selection, result));
    const strangers = evaluations.flatMap(({ feed, keys }) => showsNotInCalendar(feed, keys, portfolio));
    const calendar = [...findingsOn(portfolio.calendar, results, at), ...strangers];
    const checked = { at, zone: config.timezone, results: results.sort(worstFirst), calendar };
    const format = options.json ? 'json' : options.format;
    if (format === 'dbt') console.log(sourcesJson(checked.results, feeds, { from: present, until: Date.now() }));
    else console.log(format === 'json' ? checkJson(checked) : checkText(checked));
    if (options.record) await record(config, sweeps, replayed === null ? null : present);
    process.exitCode = results.some(({ status }) => status === 'stale' || status === 'unknown') ? 1 : 0;
  } finally {
    await sources.close();
  }
}
