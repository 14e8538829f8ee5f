import type { AddressInfo } from 'node:net';
import cron from 'node-cron';
import type { Logger } from 'pino';
import type { Config } from '../config/config.js';
import type { SlackAccess } from '../config/environment.js';
import { adoptConfig } from '../monitor/adopt.js';
import type { Monitor } from '../monitor/monitor.js';
import { forward } from '../pagerduty/events.js';
import { connect } from '../slack/connect.js';
import { listen } from '../slack/listeners.js';
import { sendToSlack } from '../slack/sender.js';
import type { Route } from './drain.js';
import { Jobs } from './jobs.js';
import { Loops } from './loops.js';
import { Reloader } from './reloader.js';
import { serve } from './server.js';
import { Watchdog } from './watchdog.js';

export interface Bot {
  /** Of /healthz and /metrics, and over HTTP of Slack's requests. */
  port: number | null;
  /** Does all that is due by the monitor's clock. */
  step(): Promise<void>;
  /** Steps now and every second from now on. */
  run(): void;
  /** Swaps in a new config, unless it is bad. */
  reload(load: () => Config): Promise<void>;
  /** Resolves when no request is being handled and no job is running. */
  settled(): Promise<void>;
  /** Finishes what it has begun. The store and the sources stay open, as they are the caller's. */
  stop(): Promise<void>;
}

/** Oftener than a channel's pace, so that a queue moves at that pace. */
const DELIVER_EVERY = 250;

export async function startBot(monitor: Monitor, access: SlackAccess, log: Logger): Promise<Bot> {
  const connection = await connect(access, log);
  const { app, teamId, inlet } = connection;
  const routes: Record<string, Route> = {
    Slack: { methods: ['post', 'update'], send: (delivery) => sendToSlack(monitor, app.client, log, delivery) },
    PagerDuty: { methods: ['pagerduty'], send: (delivery) => forward(monitor, delivery) },
  };
  const jobs = new Jobs(log);
  const loops = new Loops(monitor, routes, jobs, log);
  const watchdog = new Watchdog(monitor, connection, jobs);
  const reloader = new Reloader(monitor, log);

  const pending = new Set<Promise<unknown>>();
  const track = (work: Promise<void>): Promise<void> => {
    const tracked = work.catch(() => {}).finally(() => pending.delete(tracked));
    pending.add(tracked);
    return work;
  };
  const settled = async (): Promise<void> => {
    await Promise.all(pending);
    await jobs.settled();
  };
  const step = async (): Promise<void> => {
    const watching = [
      jobs.once('calendar', () => reloader.followCalendar()),
      jobs.once('watching the store', () => watchdog.watchStore()),
    ];
    await Promise.all([...watching, loops.step()]);
    await jobs.once('heartbeat', () => watchdog.beat());
  };

  app.use(({ next }) => track(next()));
  listen(app, { monitor, log, teamId, deliver: () => void loops.deliver() });
  await adoptConfig(monitor);
  await inlet.open();
  const server = access.listen && (await serve(access.listen, { monitor, watchdog, slack: inlet.listener, log }));
  const waker = cron.createTask('* * * * * *', () => void track(step()), { suppressMissedWarning: true });
  let deliverer: NodeJS.Timeout | undefined;
  return {
    port: server ? (server.address() as AddressInfo).port : null,
    step: () => track(step()),
    run() {
      void track(step());
      void waker.start();
      deliverer = setInterval(() => void loops.deliver(), DELIVER_EVERY);
    },
    reload: (load) => jobs.again('reload', () => reloader.reload(load)),
    settled,
    async stop() {
      await waker.destroy();
      clearInterval(deliverer);
      server?.close();
      await inlet.close();
      await settled();
      await loops.deliver();
      server?.closeAllConnections();
    },
  };
}
