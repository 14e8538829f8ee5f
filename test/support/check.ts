import { readCalendar, showsNotInCalendar } from '../../src/checks/calendar.js';
import { checksOf } from '../../src/checks/checks.js';
import { evaluateFeed, liveMoment, replayMoment } from '../../src/checks/evaluate.js';
import { Learners } from '../../src/checks/learners.js';
import { loadConfig } from '../../src/config/load.js';
import { openSources } from '../../src/sources/open.js';
import { at, configFile, type Setup } from './files.js';

/** Evaluates every check as the live bot would at `when`, or as `check --at` would. */
export async function evaluate(url: string, when: string, setup: Setup = {}, replay = false) {
  const config = loadConfig(configFile(url, setup), {});
  const sources = openSources(config);
  try {
    const calendar = await readCalendar(config, sources);
    const now = at(when);
    const moment = replay ? replayMoment(now, at('2028-01-01 00:00')) : liveMoment(now);
    const feeds = await Promise.all(
      config.feeds.map(async (feed) => {
        const evaluation = await evaluateFeed(
          { sources, learners: new Learners() },
          feed,
          checksOf({ config, calendar }, [feed]),
          now,
          moment,
        );
        return { ...evaluation, strangers: showsNotInCalendar(feed, evaluation, { config, calendar }) };
      }),
    );
    const results = feeds.flatMap((feed) => feed.results);
    return { results, first: results[0], strangers: feeds.flatMap(({ strangers }) => strangers) };
  } finally {
    await sources.close();
  }
}
