import type { Logger } from 'pino';
import type { Feed } from '../config/config.js';
import type { Monitor } from '../monitor/monitor.js';
import { dueRoutines, runRoutine } from '../monitor/routine.js';
import { claimDueFeeds, sweepFeed } from '../monitor/sweep.js';
import type { Sender } from '../slack/sender.js';

/** The bot's recurring work. What is due is in the store; this only keeps a job from overlapping itself. */
export class Loops {
  private readonly running = new Map<string, Promise<void>>();
  private deliverAgain = false;

  constructor(
    private readonly monitor: Monitor,
    private readonly sender: Sender,
    private readonly log: Logger,
  ) {}

  /** Starts a job unless it is running, and gives the run either way. A failure is logged and stops nothing else. */
  private once(job: string, work: () => Promise<void>): Promise<void> {
    const run =
      this.running.get(job) ??
      work()
        .catch((error: unknown) => this.log.error({ err: error }, `${job} failed, and will be tried again`))
        .finally(() => this.running.delete(job));
    this.running.set(job, run);
    return run;
  }

  deliver(): Promise<void> {
    this.deliverAgain = true;
    return this.once('delivery', async () => {
      while (this.deliverAgain) {
        this.deliverAgain = false;
        await this.sender.drain();
      }
    });
  }

  /** Each feed is a job of its own, so a slow one delays no other's page. */
  private async sweep(): Promise<void> {
    const { feeds } = this.monitor.config;
    const jobOf = ({ name }: Feed): string => `sweep of ${name}`;
    await this.once('scheduling', async () => {
      const waiting = feeds.filter((feed) => !this.running.has(jobOf(feed)));
      for (const feed of await claimDueFeeds(this.monitor, waiting)) {
        void this.once(jobOf(feed), () => sweepFeed(this.monitor, feed).then(() => void this.deliver()));
      }
    });
    await Promise.all(feeds.map((feed) => this.running.get(jobOf(feed))));
  }

  /** Does all that is due. Digests wait for the sweeps, so that they tell of the present. */
  async step(): Promise<void> {
    void this.deliver();
    await this.sweep();
    await this.once('routines', async () => {
      for (const { name, since } of await dueRoutines(this.monitor)) {
        await this.once(name, () => runRoutine(this.monitor, name, since));
      }
    });
    await this.deliver();
  }

  async settled(): Promise<void> {
    while (this.running.size > 0) await Promise.all(this.running.values());
  }
}
