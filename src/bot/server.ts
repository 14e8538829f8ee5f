import { once } from 'node:events';
import { createServer, type RequestListener, type Server, type ServerResponse } from 'node:http';
import type { Logger } from 'pino';
import type { Listen } from '../config/environment.js';
import { Foreseen } from '../input/problems.js';
import type { Monitor } from '../monitor/monitor.js';
import { metricsOf } from './metrics.js';
import { isWell, type Watchdog } from './watchdog.js';

export interface Served {
  monitor: Monitor;
  watchdog: Watchdog;
  /** Null in Socket Mode. */
  slack: RequestListener | null;
  log: Logger;
}

async function report(path: string, { monitor, watchdog }: Served, response: ServerResponse): Promise<void> {
  const health = await watchdog.health();
  if (path === '/metrics') {
    const registry = await metricsOf(monitor, health);
    const body = await registry.metrics();
    response.writeHead(200, { 'content-type': registry.contentType }).end(body);
  } else {
    const parts = Object.fromEntries(Object.entries(health).map(([part, problem]) => [part, problem ?? 'ok']));
    response.writeHead(isWell(health) ? 200 : 503, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ ok: isWell(health), ...parts }));
  }
}

export async function serve({ port, host }: Listen, served: Served): Promise<Server> {
  const server = createServer((request, response) => {
    const [path = ''] = (request.url ?? '').split('?');
    if (served.slack && request.method === 'POST' && request.url === '/slack/events') served.slack(request, response);
    else if (path === '/healthz' || path === '/metrics') {
      report(path, served, response).catch((error: unknown) => {
        served.log.error({ err: error }, `${path} failed`);
        response.writeHead(500).end();
      });
    } else response.writeHead(404).end();
  });
  await once(server.listen(port, host), 'listening').catch((error: Error) => {
    throw new Foreseen(`Cannot listen on port ${port}: ${error.message}. Set PORT or HOST.`);
  });
  return server;
}
