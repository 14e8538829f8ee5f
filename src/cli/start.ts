import { startBot } from '../bot/bot.js';
import { createLog } from '../bot/log.js';
import { readDatabaseUrl, readLogLevel, readSlackAccess } from '../config/environment.js';
import { loadConfig } from '../config/load.js';
import { refuse } from '../config/problems.js';
import { countText, durationText } from '../freshness/words.js';
import { readCalendar } from '../monitor/calendar.js';
import { checksOf } from '../monitor/checks.js';
import { Learners } from '../monitor/learners.js';
import { openSources } from '../sources/open.js';
import { embeddedFolder, openStore } from '../store/open.js';
import { stopRequested } from './signals.js';

export async function start(options: { config: string }): Promise<void> {
  const { env } = process;
  const config = loadConfig(options.config, env);
  const slack =
    config.slack ??
    refuse([config.locate({ path: ['slack'], message: 'is needed to start. Add slack: { alerts: C0123ABCD }.' })]);
  const [access, databaseUrl, log] = [readSlackAccess(env), readDatabaseUrl(env), createLog(readLogLevel(env))];
  const sources = openSources(config);
  try {
    const calendar = await readCalendar(config, sources);
    const store = await openStore(databaseUrl, config.file);
    try {
      const monitor = { config, calendar, slack, store, sources, learners: new Learners(), clock: Date.now };
      const bot = await startBot(monitor, access, log);
      const stopping = stopRequested();
      bot.run();
      log.info(
        {
          slack: bot.port === null ? 'Socket Mode' : `HTTP, port ${bot.port}`,
          store: databaseUrl ? 'Postgres' : embeddedFolder(config.file),
        },
        `Watching ${countText(checksOf(monitor).length, 'check')} every ${durationText(config.checkEvery)}`,
      );
      await stopping;
      log.info('Stopping');
      await bot.stop();
    } finally {
      await store.close();
    }
  } finally {
    await sources.close();
  }
}
