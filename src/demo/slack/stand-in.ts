import { createHmac, randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename } from 'node:path';
import { text as readBody } from 'node:stream/consumers';
import { WebSocketServer } from 'ws';
import { ACK_DEADLINE, Refused, TOKENS, Workspace } from './workspace.js';

/** A failure to answer with: one of Slack's error codes, an HTTP status, or a dropped connection. */
export type Fault = ({ error: string } | { status: number; retryAfter?: number } | { drop: true }) & {
  /** The call takes effect all the same. */
  anyway?: true;
};
export type EnvelopeType = 'slash_commands' | 'interactive' | 'events_api';

const RESPONSE_URL_USES = 5;

/** Slack's side of the wire, on loopback: the Web API, Socket Mode, signed HTTP requests and response URLs. */
export class StandIn extends EventEmitter<{ change: [] }> {
  readonly workspace: Workspace;
  scopes = 'chat:write,commands,channels:history';
  command = '/fresh';
  /** Set to reach the bot over HTTP instead of the socket. */
  requestUrl: string | null = null;
  /** Sees each Web API call, and may make it fail. */
  interfere: (method: string, args: Record<string, string>, path: string) => Fault | null = () => null;

  private readonly server = createServer((request, response) => void this.serve(request, response));
  private readonly sockets = new WebSocketServer({ server: this.server });
  private turn = 0;
  private readonly acks = new Map<string, (payload: unknown) => void>();
  private readonly responseUrls = new Map<string, { user: string; channel: string; uses: number }>();

  constructor(channels: readonly string[], clock: () => number) {
    super();
    this.workspace = new Workspace(new Set(channels), clock);
    this.sockets.on('connection', (socket) => {
      socket.send(JSON.stringify({ type: 'hello', num_connections: this.sockets.clients.size }));
      socket.on('message', (data) => {
        const { envelope_id: id, payload } = JSON.parse(String(data));
        const resolve = this.acks.get(id);
        if (!resolve) this.workspace.violations.push('An ack came late, or twice');
        resolve?.(payload);
      });
    });
  }

  async start(): Promise<this> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return this;
  }

  get connections(): number {
    return this.sockets.clients.size;
  }

  dropSockets(most: number = Infinity): void {
    for (const socket of [...this.sockets.clients].slice(0, most)) socket.terminate();
  }

  async stop(): Promise<void> {
    this.dropSockets();
    this.server.closeAllConnections();
    await once(this.server.close(), 'close');
  }

  private get origin(): string {
    return `127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  get apiUrl(): string {
    return `http://${this.origin}/api/`;
  }

  issueResponseUrl(user: string, channel: string): string {
    const path = `/respond/${randomUUID()}`;
    this.responseUrls.set(path, { user, channel, uses: 0 });
    return `http://${this.origin}${path}`;
  }

  /** Hands the bot a command, a click or an event, and gives what it acked with. */
  async deliver(type: EnvelopeType, payload: Record<string, unknown>): Promise<unknown> {
    const id = randomUUID();
    let timer: NodeJS.Timeout | undefined;
    try {
      return await new Promise((resolve, reject) => {
        timer = setTimeout(() => {
          this.workspace.violations.push('No ack within 3 seconds');
          reject(new Error('operation_timeout'));
        }, ACK_DEADLINE);
        if (this.requestUrl) return void this.postSigned(this.requestUrl, type, payload).then(resolve, reject);
        // Slack hands each payload to any one of an app's connections.
        const socket = [...this.sockets.clients][this.turn++ % this.connections];
        if (!socket) return reject(new Error('The bot is not connected'));
        this.acks.set(id, resolve);
        socket.send(
          JSON.stringify({ envelope_id: id, type, payload, accepts_response_payload: type !== 'events_api' }),
        );
      });
    } finally {
      clearTimeout(timer);
      this.acks.delete(id);
    }
  }

  private async postSigned(url: string, type: EnvelopeType, payload: Record<string, unknown>): Promise<unknown> {
    const form = type === 'interactive' ? { payload: JSON.stringify(payload) } : (payload as Record<string, string>);
    const body = type === 'events_api' ? JSON.stringify(payload) : String(new URLSearchParams(form));
    const timestamp = String(Math.floor(Date.now() / 1000));
    const signature = createHmac('sha256', TOKENS.signingSecret).update(`v0:${timestamp}:${body}`).digest('hex');
    const headers = {
      'content-type': type === 'events_api' ? 'application/json' : 'application/x-www-form-urlencoded',
      'x-slack-request-timestamp': timestamp,
      'x-slack-signature': `v0=${signature}`,
    };
    const response = await fetch(url, { method: 'POST', headers, body });
    if (!response.ok) throw new Error(`The bot answered ${response.status}`);
    return JSON.parse((await response.text()) || 'null');
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = request.url ?? '';
    try {
      const body = await readBody(request);
      const answer = path.startsWith('/api/') ? this.api(basename(path), body, request) : this.respond(path, body);
      if ('drop' in answer) response.destroy();
      else if ('status' in answer) {
        response.writeHead(answer.status, answer.retryAfter ? { 'retry-after': String(answer.retryAfter) } : {}).end();
      } else {
        response.writeHead(200, { 'content-type': 'application/json', 'x-oauth-scopes': this.scopes });
        response.end(JSON.stringify({ ok: !('error' in answer), ...answer }));
      }
    } catch {
      response.writeHead(400).end();
    }
    this.emit('change');
  }

  private api(method: string, body: string, request: IncomingMessage): Fault | { ok?: true } {
    const args = Object.fromEntries(new URLSearchParams(body));
    const opensSocket = method === 'apps.connections.open';
    if (request.headers.authorization !== `Bearer ${opensSocket ? TOKENS.app : TOKENS.bot}`)
      return { error: 'invalid_auth' };
    const fault = this.interfere(method, args, request.url ?? '');
    if (fault && !fault.anyway) return fault;
    if (method.startsWith('conversations.') && !this.scopes.includes(':history')) return { error: 'missing_scope' };
    try {
      const result = opensSocket ? { url: `ws://${this.origin}/link` } : this.workspace.call(method, args);
      return fault ?? { ok: true, ...result };
    } catch (error) {
      if (error instanceof Refused) return { error: error.message };
      throw error;
    }
  }

  private respond(path: string, body: string): Fault | { ok?: true } {
    const target = this.responseUrls.get(path);
    if (!target || ++target.uses > RESPONSE_URL_USES) return { status: 404 };
    const payload = JSON.parse(body);
    if (payload.replace_original !== false) this.workspace.violations.push('A reply could overwrite its message');
    this.workspace.add(target.channel, payload, {
      visibleTo: payload.response_type === 'in_channel' ? null : target.user,
    });
    return {};
  }
}
