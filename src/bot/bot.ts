import cron from 'node-cron';
import type { Logger } from 'pino';
import type { SlackAccess } from '../config/environment.js';
import type { Monitor } from '../monitor/monitor.js';
import { adoptConfig } from '../monitor/sweep.js';
import { connect } from '../slack/connect.js';
import { listen } from '../slack/listeners.js';
import { Sender } from '../slack/sender.js';
import { Loops } from './loops.js';

export interface Bot {
  /** Where Slack's requests are taken, over HTTP. */
  port: number | null;
  /** Does all that is due by the monitor's clock. */
  step(): Promise<void>;
  /** Steps now and every second from now on. */
  run(): void;
  /** Resolves when no request is being handled and no job is running. */
  settled(): Promise<void>;
  /** Finishes what it has begun. The store and the sources stay open, as they are the caller's. */
  stop(): Promise<void>;
}

export async function startBot(monitor: Monitor, access: SlackAccess, log: Logger): Promise<Bot> {
  const connection = await connect(access, log);
  const { app, teamId } = connection;
  const loops = new Loops(monitor, new Sender(monitor, app.client, log), log);
  const pending = new Set<Promise<unknown>>();
  const track = (work: Promise<void>): Promise<void> => {
    const tracked = work.catch(() => {}).finally(() => pending.delete(tracked));
    pending.add(tracked);
    return work;
  };
  const settled = async (): Promise<void> => {
    await Promise.all(pending);
    await loops.settled();
  };
  app.use(({ next }) => track(next()));
  listen(app, { monitor, log, teams: new Set([teamId, ...monitor.slack.teams]), deliver: () => void loops.deliver() });
  await adoptConfig(monitor);
  const port = await connection.start();

  const step = (): Promise<void> => track(loops.step());
  const waker = cron.createTask('* * * * * *', () => void step(), { suppressMissedWarning: true });
  return {
    port,
    step,
    run() {
      void step();
      void waker.start();
    },
    settled,
    async stop() {
      await waker.destroy();
      await connection.stop();
      await settled();
    },
  };
}
