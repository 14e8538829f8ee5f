import type { Logger } from 'pino';

/** Keeps a job from overlapping itself. A failure is logged and stops nothing else. */
export class Jobs {
  private readonly running = new Map<string, Promise<void>>();
  private readonly wanted = new Set<string>();
  private readonly lastFailure = new Map<string, string>();

  constructor(private readonly log: Logger) {}

  current(job: string): Promise<void> | undefined {
    return this.running.get(job);
  }

  /** Null unless its last run failed. */
  failureOf(job: string): string | null {
    return this.lastFailure.get(job) ?? null;
  }

  /** Starts a job unless it is running, and gives the run either way. */
  once(job: string, work: () => Promise<void>): Promise<void> {
    const run =
      this.running.get(job) ??
      work()
        .then(
          () => void this.lastFailure.delete(job),
          (error: unknown) => {
            // Jobs are tried every second, and an outage needs saying once.
            if (this.lastFailure.get(job) !== String(error))
              this.log.error({ err: error }, `${job} failed, and will be tried again`);
            this.lastFailure.set(job, String(error));
          },
        )
        .finally(() => this.running.delete(job));
    this.running.set(job, run);
    return run;
  }

  /** As `once`, but a run that is under way goes round again, since it may have missed what is new. */
  again(job: string, work: () => Promise<void>): Promise<void> {
    this.wanted.add(job);
    return this.once(job, async () => {
      while (this.wanted.delete(job)) await work();
    });
  }

  async settled(): Promise<void> {
    while (this.running.size > 0) await Promise.all(this.running.values());
  }
}
