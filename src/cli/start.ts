import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { startBot } from '../bot/bot.js';
import { createLog } from '../bot/log.js';
import { checksOf } from '../checks/checks.js';
import type { Config } from '../config/config.js';
import { loadDotenv } from '../config/dotenv.js';
import { readDatabaseUrl, readLogLevel, readSlackAccess } from '../config/environment.js';
import { loadConfig, slackOf } from '../config/load.js';
import { SECOND } from '../freshness/time.js';
import { countText, durationText } from '../freshness/words.js';
import { lastGoodCalendar } from '../monitor/calendar-watch.js';
import { watching } from '../monitor/monitor.js';
import { isBadToken, setupError } from '../slack/errors.js';
import { SourceError } from '../sources/source.js';
import { embeddedFolder, openStore } from '../store/open.js';
import { exitCodeFor } from './failure.js';
import { stopRequested } from './signals.js';

/** Slack allows about one message a second in a channel. */
const POST_EVERY = SECOND;
/** Supervisors commonly kill after ten seconds. What is left by then is safe in the outbox. */
const LONGEST_DRAIN = 8 * SECOND;

async function run(file: string): Promise<void> {
  const { env } = process;
  const config = loadConfig(file, env);
  slackOf(config);
  const [access, databaseUrl, log] = [readSlackAccess(env), readDatabaseUrl(env), createLog(readLogLevel(env))];
  // Without a listener, a SIGHUP during start-up would end the process.
  process.on('SIGHUP', () => {});
  const store = await openStore(databaseUrl, config.file);
  // A warehouse that is down must not keep the bot from saying so.
  const watched = await watching(config, async (error: unknown) => {
    const lastGood = error instanceof SourceError && (await lastGoodCalendar(store));
    if (!lastGood) throw error;
    log.error(`Starting with the last good calendar. ${error.message}`);
    return lastGood;
  });
  const monitor = { ...watched, store, clock: Date.now, postEvery: POST_EVERY };
  const bot = await startBot(monitor, access, log);
  const stopping = stopRequested();
  const reread = (): Config => {
    loadDotenv(file);
    return loadConfig(file, env);
  };
  process.on('SIGHUP', () => void bot.reload(reread));
  bot.run();
  log.info(
    { port: bot.port ?? undefined, store: databaseUrl ? 'Postgres' : embeddedFolder(config.file) },
    `Watching ${countText(checksOf(monitor).length, 'check')} every ${durationText(config.checkEvery)}`,
  );
  await stopping;
  log.info('Stopping');
  await Promise.race([bot.stop().then(() => store.close()), sleep(LONGEST_DRAIN)]);
}

/** It ends the process itself, as a hung source or the SDK's retries would otherwise keep it alive. */
export async function start(options: { config: string }): Promise<never> {
  // On a large machine V8 lets garbage grow to four times what is live before it collects any.
  setFlagsFromString('--heap-growing-percent=30');
  const fail = (error: unknown): never => process.exit(exitCodeFor(error));
  // A token that is revoked while the bot runs surfaces here, from the socket's reconnection.
  process.on('unhandledRejection', (error) => fail(isBadToken(error) ? setupError('SLACK_APP_TOKEN', error) : error));
  await run(options.config).catch(fail);
  return process.exit(0);
}
