import { readCalendar } from '../checks/calendar.js';
import type { Portfolio } from '../checks/checks.js';
import type { Readers } from '../checks/evaluate.js';
import { Learners } from '../checks/learners.js';
import type { Config, SlackConfig } from '../config/config.js';
import { slackOf } from '../config/load.js';
import type { Calendar } from '../freshness/calendar.js';
import { type Duration, type Instant, SECOND } from '../freshness/time.js';
import { openSources } from '../sources/open.js';
import type { Store } from '../store/store.js';

/** What every use case of the running bot works with. */
export interface Monitor extends Portfolio, Readers {
  slack: SlackConfig;
  store: Store;
  clock: () => Instant;
  /** The least time between posts in one channel. */
  postEvery: Duration;
}

/** The parts of a monitor that follow from a config. The sources are the caller's to close. */
export async function watching(
  config: Config,
  ifUnreadable: (error: unknown) => Promise<Calendar> = (error) => Promise.reject(error),
): Promise<Omit<Monitor, 'store' | 'clock' | 'postEvery'>> {
  const [slack, sources] = [slackOf(config), openSources(config)];
  try {
    const calendar = await readCalendar(config, sources).catch(ifUnreadable);
    return { config, slack, sources, calendar, learners: new Learners() };
  } catch (error) {
    await sources.close();
    throw error;
  }
}

/** A result older than this means that sweeps have stopped. It allows for two missed sweeps, or one slow one. */
export function shelfLife({ checkEvery }: Config): Duration {
  return Math.max(3 * checkEvery, checkEvery + 5 * SECOND);
}

export function channelOf({ config, slack }: Monitor, feed: string): string {
  return config.feeds.find(({ name }) => name === feed)?.channel ?? slack.alerts;
}

/** A channel, and then those that take what it refuses. */
export function channelsToTry({ slack: { fallback, alerts, digest, report } }: Monitor, channel: string): string[] {
  return [...new Set([channel, fallback ?? alerts, alerts, digest, report])];
}
