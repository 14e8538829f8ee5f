import { readCalendar, showsNotInCalendar } from '../../checks/calendar.js';
import { checksOf } from '../../checks/checks.js';
import { type Evaluation, evaluateFeed, liveMoment, replayMoment } from '../../checks/evaluate.js';
import { Learners } from '../../checks/learners.js';
import { isSelected, select, selectChecks } from '../../checks/names.js';
import type { Feed } from '../../config/config.js';
import { loadConfig } from '../../config/load.js';
import { findingsOn, isSilentShow, withDoubts } from '../../freshness/calendar-findings.js';
import { worstFirst } from '../../freshness/result.js';
import { readInstant } from '../../input/dates.js';
import { openSources } from '../../sources/open.js';
import { readOption } from '../options.js';
import { checkJson, checkText } from './output.js';

interface Options {
  config: string;
  at?: string;
  json?: boolean;
  format?: 'text' | 'json' | 'dbt';
  record?: boolean;
}

export async function check(names: string[], options: Options): Promise<void> {
  // Later Nodes have this. Without it, pg loads all of fetch to find out where it is running.
  (globalThis as { navigator?: object }).navigator ??= { userAgent: 'Node.js/20' };
  const config = loadConfig(options.config, process.env);
  const replayed =
    options.at === undefined
      ? null
      : readOption('--at', options.at, (text) => readInstant(text, config.timezone, config.dateOrder));
  const sources = openSources(config);
  try {
    const portfolio = { config, calendar: await readCalendar(config, sources) };
    const selection = select(portfolio, names);
    const feeds = [...new Set(selectChecks(portfolio, selection).map(({ feed }) => feed))];
    const present = Date.now();
    const at = replayed ?? present;
    const moment = replayed === null ? liveMoment(at) : replayMoment(at, present);
    // A feed is always read whole: its loads are shared by its shows, and history records sweeps of feeds.
    const evaluate = async (feed: Feed): Promise<Evaluation & { feed: Feed }> => ({
      feed,
      ...(await evaluateFeed({ sources, learners: new Learners() }, feed, checksOf(portfolio, [feed]), at, moment)),
    });
    const evaluations = await Promise.all(feeds.map(evaluate));
    // Whether a show with no rows is really on, only the other feeds can tell.
    const inDoubt = evaluations.some(({ results }) => results.some(isSilentShow));
    const witnesses = inDoubt ? config.feeds.filter((feed) => !feeds.includes(feed)) : [];
    const everything = [...evaluations, ...(await Promise.all(witnesses.map(evaluate)))].flatMap(
      ({ results }) => results,
    );
    const sweeps = evaluations.map(({ results }) => withDoubts(results, everything));
    const results = sweeps.flat().filter((result) => isSelected(selection, result));
    const strangers = evaluations.flatMap((each) => showsNotInCalendar(each.feed, each, portfolio));
    const calendar = [...findingsOn(portfolio.calendar, results, at), ...strangers];
    const checked = { at, zone: config.timezone, results: results.sort(worstFirst), calendar };
    const format = options.json ? 'json' : options.format;
    if (format === 'dbt') {
      const { sourcesJson } = await import('../../dbt/sources-json.js');
      console.log(sourcesJson(checked.results, feeds, { from: present, until: Date.now() }));
    } else console.log(format === 'json' ? checkJson(checked) : checkText(checked));
    if (options.record) await (await import('./record.js')).record(config, sweeps, replayed === null ? null : present);
    process.exitCode = results.some(({ status }) => status === 'stale' || status === 'unknown') ? 1 : 0;
  } finally {
    await sources.close();
  }
}
