import type { RequestListener } from 'node:http';
import { HTTPReceiver, type Logger, type LogLevel, type Receiver, SocketModeReceiver } from '@slack/bolt';
import { MINUTE, SECOND } from '../freshness/time.js';
import { setupError } from './errors.js';

/** How commands and clicks come in. */
export interface Inlet {
  receiver: Receiver;
  /** Over HTTP: what to serve at /slack/events. */
  listener: RequestListener | null;
  isUp(): boolean;
  open(): Promise<unknown>;
  close(): Promise<unknown>;
}

interface Logging {
  logger: Logger;
  logLevel: LogLevel;
}

/** The SDK waits 5 s longer after each failure, without end. This stops it at a minute. */
const MOST_FAILURES_COUNTED = 11;

export function socketInlet(appToken: string, slackApiUrl: string | undefined, logging: Logging): Inlet {
  // Options of its own: without retries, one failed reconnection would be its last.
  const clientOptions = { slackApiUrl, timeout: 10 * SECOND, retryConfig: { forever: true, maxTimeout: MINUTE } };
  const receiver = new SocketModeReceiver({ ...logging, appToken, installerOptions: { clientOptions } });
  const { client } = receiver;
  client.on('reconnecting', () => {
    const state = client as unknown as { numOfConsecutiveReconnectionFailures: number };
    state.numOfConsecutiveReconnectionFailures = Math.min(
      state.numOfConsecutiveReconnectionFailures,
      MOST_FAILURES_COUNTED,
    );
  });
  return {
    receiver,
    listener: null,
    isUp: () => client.websocket?.isActive() ?? false,
    open: () =>
      receiver.start().catch((error: unknown) => {
        throw setupError('SLACK_APP_TOKEN', error);
      }),
    close: () => client.disconnect(),
  };
}

const SIGNATURE_LIFE = 5 * MINUTE;

/** Bolt checks signatures and refuses old ones. This also refuses one from the future, or one that it has seen. */
export function httpInlet(signingSecret: string, logging: Logging): Inlet {
  const seen = new Set<unknown>();
  const receiver = new HTTPReceiver({
    ...logging,
    signingSecret,
    // Called only once the signature holds, so forgeries cannot fill the set.
    customPropertiesExtractor({ headers }) {
      const signature = headers['x-slack-signature'];
      seen.add(signature);
      setTimeout(() => seen.delete(signature), 2 * SIGNATURE_LIFE).unref();
      return {};
    },
  });
  const listener: RequestListener = (request, response) => {
    const { 'x-slack-signature': signature, 'x-slack-request-timestamp': timestamp } = request.headers;
    const ahead = Number(timestamp) * SECOND - Date.now();
    if (seen.has(signature) || !(ahead < SIGNATURE_LIFE)) response.writeHead(401).end();
    else receiver.requestListener(request, response);
  };
  return { receiver, listener, isUp: () => true, open: async () => {}, close: async () => {} };
}
