import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Feed } from '../config/config.js';
import { SECOND } from '../freshness/time.js';
import type { Monitor } from '../monitor/monitor.js';
import { dueRoutines, runRoutine } from '../monitor/reports/routine.js';
import { claimDueFeeds, sweepFeed } from '../monitor/sweep/sweep.js';
import { collectAcknowledgements } from '../pagerduty/acknowledgements.js';
import { drain, type Route } from './drain.js';
import type { Jobs } from './jobs.js';

/** A sweep hears of answers in PagerDuty before it escalates, but a slow PagerDuty must not delay a page. */
const LONGEST_WAIT_FOR_PAGER = 2 * SECOND;

export const READING_PAGERDUTY = 'reading PagerDuty';

/** The bot's recurring work. What is due is in the store, so any replica may take it. */
export class Loops {
  constructor(
    private readonly monitor: Monitor,
    private readonly routes: Readonly<Record<string, Route>>,
    private readonly jobs: Jobs,
    private readonly log: Logger,
  ) {}

  /** Each route on its own, so that one service's outage does not hold up another's pages. */
  async deliver(): Promise<void> {
    const runs = Object.entries(this.routes).map(([name, route]) =>
      this.jobs.again(`delivery to ${name}`, () => drain(this.monitor, route, this.log)),
    );
    await Promise.all(runs);
  }

  private hearPager(): Promise<unknown> {
    if (!this.monitor.config.pagerDuty?.apiToken) return Promise.resolve();
    const heard = this.jobs.once(READING_PAGERDUTY, () => collectAcknowledgements(this.monitor));
    return Promise.race([heard, sleep(LONGEST_WAIT_FOR_PAGER, null, { ref: false })]);
  }

  /** Each feed is a job of its own, so a slow one delays no other's page. Replicas take turns at claiming them. */
  private async sweep(): Promise<void> {
    const { monitor, jobs } = this;
    const { feeds } = monitor.config;
    const jobOf = ({ name }: Feed): string => `sweep of ${name}`;
    await jobs.once('scheduling', async () => {
      const waiting = new Set(feeds.filter((feed) => !jobs.current(jobOf(feed))));
      let heard: Promise<unknown> | undefined;
      while (waiting.size > 0) {
        const due = await claimDueFeeds(monitor, [...waiting]);
        if (due.length === 0) return;
        heard ??= this.hearPager();
        for (const feed of due) {
          waiting.delete(feed);
          void jobs.once(jobOf(feed), async () => {
            await heard;
            if ((await sweepFeed(monitor, feed)) === 'moved') void this.deliver();
          });
        }
      }
    });
    await Promise.all(feeds.map((feed) => jobs.current(jobOf(feed))));
  }

  /** Does all that is due. Digests wait for the sweeps, so that they tell of the present. */
  async step(): Promise<void> {
    await this.sweep();
    await this.jobs.once('routines', async () => {
      for (const { name, since } of await dueRoutines(this.monitor)) {
        await this.jobs.once(name, () => runRoutine(this.monitor, name, since));
      }
    });
    await this.deliver();
  }
}
