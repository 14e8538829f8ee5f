import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { connect, createServer as createTcpServer, type Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** An HTTP service on loopback. `answer` gives a status and a body. */
export async function service(answer: (request: IncomingMessage, body: string) => [number, object?]) {
  const server = createServer(async (request, response) => {
    const [status, body = {}] = answer(request, await text(request));
    response.writeHead(status).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as { port: number }).port}`;
}

/** Stands between a client and the tests' own database, and can go silent. */
export async function proxyTo(url: string) {
  const target = new URL(url);
  const sockets = new Set<Socket>();
  let hung = false;
  const server = createTcpServer((client) => {
    const upstream = connect(Number(target.port), target.hostname);
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(from);
      from.on('data', (data) => hung || to.write(data)).on('error', () => {});
      from.on('close', () => sockets.delete(from) && to.destroy());
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const mend = () => {
    hung = false;
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    server.close();
    mend();
  });
  return {
    url: Object.assign(new URL(url), { port: (server.address() as { port: number }).port }).href,
    hang() {
      hung = true;
    },
    mend,
  };
}

export async function freePort() {
  const server = createTcpServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as { port: number };
  await once(server.close(), 'close');
  return port;
}

/** A port whose server accepts connections and says nothing. */
export async function silentPort() {
  const server = createTcpServer((socket) => socket.resume().on('error', () => {}));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as { port: number }).port;
}
