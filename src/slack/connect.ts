import { App, HTTPReceiver, LogLevel, type Logger as SlackLogger, SocketModeReceiver } from '@slack/bolt';
import { WebClient, type WebClientOptions } from '@slack/web-api';
import type { Logger } from 'pino';
import type { SlackAccess } from '../config/environment.js';
import { MINUTE, SECOND } from '../freshness/time.js';
import { isBadToken, reasonOf, SlackSetupError } from './errors.js';

export interface Connection {
  app: App;
  /** The workspace in which the bot is installed. */
  teamId: string;
  /** Begins taking commands and clicks. Over HTTP, gives the port. */
  start(): Promise<number | null>;
  stop(): Promise<void>;
}

export const SCOPES: readonly string[] = ['chat:write', 'commands'];
const TIMEOUT = 10 * SECOND;

/** Never passes on the SDK's debug output, which holds message bodies and the socket's address. */
function slackLogger(log: Logger): SlackLogger {
  const text = (parts: unknown[]): string => parts.map(String).join(' ');
  return {
    debug() {},
    info: (...parts) => log.debug(text(parts)),
    warn: (...parts) => log.warn(text(parts)),
    error: (...parts) => log.error(text(parts)),
    setLevel() {},
    getLevel: () => LogLevel.INFO,
    setName() {},
  };
}

function setupError(variable: string, error: unknown): SlackSetupError {
  return new SlackSetupError(
    isBadToken(error)
      ? `Slack refused ${variable} (${reasonOf(error)}). Copy it again from the app's settings.`
      : `Slack cannot be reached: ${reasonOf(error)}`,
  );
}

/** The only place that makes Slack clients, so that every one honours SLACK_API_URL. */
export async function connect({ botToken, apiUrl, transport }: SlackAccess, log: Logger): Promise<Connection> {
  const logging = { logger: slackLogger(log), logLevel: LogLevel.INFO };
  // The SDK's retries can post a message twice, and a 429 would pause every method. The outbox retries instead.
  const options = (): WebClientOptions => ({
    ...logging,
    slackApiUrl: apiUrl,
    timeout: TIMEOUT,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    // Replies to a response_url have no timeout of their own.
    fetch: (url, init) => fetch(url, { ...init, signal: init?.signal ?? AbortSignal.timeout(TIMEOUT) } as RequestInit),
  });
  const auth = await new WebClient(botToken, options()).auth.test().catch((error: unknown) => {
    throw setupError('SLACK_BOT_TOKEN', error);
  });
  const granted = auth.response_metadata?.scopes ?? SCOPES;
  const missing = SCOPES.filter((scope) => !granted.includes(scope));
  if (missing.length > 0) {
    throw new SlackSetupError(`The Slack app lacks the scope ${missing.join(' and ')}. Add it, and reinstall the app.`);
  }

  // The socket has options of its own: without retries, one failed reconnection would be its last.
  const reconnecting = { slackApiUrl: apiUrl, timeout: TIMEOUT, retryConfig: { forever: true, maxTimeout: MINUTE } };
  const receiver =
    'appToken' in transport
      ? new SocketModeReceiver({ ...logging, ...transport, installerOptions: { clientOptions: reconnecting } })
      : new HTTPReceiver({ ...logging, signingSecret: transport.signingSecret });
  const identity = { token: botToken, botId: auth.bot_id, botUserId: auth.user_id, tokenVerificationEnabled: false };
  return {
    app: new App({ ...logging, ...identity, receiver, clientOptions: options() }),
    teamId: auth.team_id ?? '',
    async start() {
      if (receiver instanceof HTTPReceiver && 'port' in transport) {
        const server = await receiver.start({ port: transport.port, host: transport.host }).catch((error: unknown) => {
          throw new SlackSetupError(`Cannot listen on port ${transport.port}: ${reasonOf(error)}. Set PORT or HOST.`);
        });
        return (server.address() as { port: number }).port;
      }
      await (receiver as SocketModeReceiver).start().catch((error: unknown) => {
        throw setupError('SLACK_APP_TOKEN', error);
      });
      return null;
    },
    stop: () => (receiver instanceof SocketModeReceiver ? receiver.client.disconnect() : receiver.stop()),
  };
}
