import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import { rereadCalendar } from '../checks/calendar.js';
import { Learners } from '../checks/learners.js';
import type { Config } from '../config/config.js';
import type { Calendar } from '../freshness/calendar.js';
import type { Instant } from '../freshness/time.js';
import { adoptConfig } from '../monitor/adopt.js';
import { noteCalendarProblem } from '../monitor/calendar-watch.js';
import { type Monitor, watching } from '../monitor/monitor.js';

/** Changes what the running bot watches. Whatever is wrong with the new, the old carries on. */
export class Reloader {
  private lastRead: { at: Instant; calendar: Calendar | null; problem: string | null };
  private adopted = true;

  constructor(
    private readonly monitor: Monitor,
    private readonly log: Logger,
  ) {
    this.lastRead = { at: monitor.clock(), calendar: null, problem: null };
  }

  private async watch(changes: Partial<Monitor>): Promise<void> {
    Object.assign(this.monitor, changes, { learners: new Learners() });
    this.adopted = false;
    await this.catchUp();
  }

  /** The store may have been unreachable at the moment of the change. */
  private async catchUp(): Promise<void> {
    if (this.adopted) return;
    await adoptConfig(this.monitor);
    this.adopted = true;
  }

  async reload(load: () => Config): Promise<void> {
    let next: Partial<Monitor>;
    try {
      next = await watching(load());
    } catch (error) {
      return this.log.error(`The config was not reloaded, so the old one stays. ${(error as Error).message}`);
    }
    void this.monitor.sources.close();
    await this.watch(next);
    this.log.info('Reloaded the config');
  }

  /** A change counts once it has been read twice, since a half-written file can be a valid calendar. */
  async followCalendar(): Promise<void> {
    await this.catchUp();
    const { config, sources, clock } = this.monitor;
    const before = this.lastRead;
    if (clock() - before.at < config.checkEvery) return;
    const read: typeof before = { at: clock(), calendar: null, problem: null };
    this.lastRead = read;
    try {
      read.calendar = await rereadCalendar(config, sources);
    } catch (error) {
      read.problem = (error as Error).message;
      if (read.problem !== before.problem) this.log.error(`The last good calendar stays in use. ${read.problem}`);
    }
    await noteCalendarProblem(this.monitor, read.problem);
    if (!read.calendar) return;
    const settled = isDeepStrictEqual(read.calendar, before.calendar) && config === this.monitor.config;
    if (!settled || isDeepStrictEqual(read.calendar, this.monitor.calendar)) return;
    await this.watch({ calendar: read.calendar });
    this.log.info('The calendar has changed');
  }
}
