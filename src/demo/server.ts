import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { packageFile } from '../config/package-file.js';
import type { DemoCommand, DemoReply } from './protocol.js';
import type { Simulation } from './simulation.js';

const PAGE = `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Showfresh demo</title><link rel="icon" href="data:,"><link rel="stylesheet" href="/main.css">
<div id="root"></div><script src="/main.js"></script></html>`;

const BUNDLES: Record<string, string> = { '/main.js': 'text/javascript', '/main.css': 'text/css' };
/** Long enough to take in the empty channel before the first page arrives. */
const FIRST_PAGE_AFTER = 1200;
const REDRAW_EVERY = 50;

/** Serves the demo's page on loopback, and streams the simulation's state to it. */
export async function serveDemo(simulation: Simulation, port: number): Promise<{ url: string; stop(): void }> {
  const viewers = new Set<ServerResponse>();
  let redrawing = false;
  let opening: NodeJS.Timeout | null = null;
  const changed = (): void => {
    if (redrawing) return;
    redrawing = true;
    setTimeout(() => {
      redrawing = false;
      const state = JSON.stringify(simulation.state());
      for (const viewer of viewers) viewer.write(`data: ${state}\n\n`);
    }, REDRAW_EVERY);
  };
  simulation.slack.on('change', changed);

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { url = '/', headers } = request;
    const bundle = BUNDLES[url];
    if (url === '/') response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE);
    else if (bundle) {
      const content = await readFile(packageFile(`dist/demo/page${url}`));
      response.writeHead(200, { 'content-type': `${bundle}; charset=utf-8` }).end(content);
    } else if (url === '/state') {
      viewers.add(response.writeHead(200, { 'content-type': 'text/event-stream' }));
      response.on('close', () => viewers.delete(response));
      opening ??= setTimeout(() => void simulation.begin(), FIRST_PAGE_AFTER);
      changed();
      // Other sites' pages cannot send JSON without asking first, so they cannot drive the demo.
    } else if (url === '/do' && headers['content-type'] === 'application/json') {
      const reply = await simulation
        .perform((await json(request)) as DemoCommand)
        .catch((error: Error): DemoReply => ({ errors: { error: error.message } }));
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
      changed();
    } else response.writeHead(404).end();
  }

  const server = createServer((request, response) =>
    route(request, response).catch(() => response.writeHead(400).end()),
  );
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    stop() {
      if (opening) clearTimeout(opening);
      server.close().closeAllConnections();
    },
  };
}
