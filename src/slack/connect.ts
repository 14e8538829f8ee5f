import { App, LogLevel, type Logger as SlackLogger } from '@slack/bolt';
import { WebClient, type WebClientOptions } from '@slack/web-api';
import type { Logger } from 'pino';
import type { SlackAccess } from '../config/environment.js';
import { SECOND } from '../freshness/time.js';
import { SlackSetupError, setupError } from './errors.js';
import { httpInlet, type Inlet, socketInlet } from './receivers.js';

export interface Connection {
  app: App;
  /** The workspace in which the bot is installed. */
  teamId: string;
  inlet: Inlet;
}

export const SCOPES: readonly string[] = ['chat:write', 'commands'];
/** To find a post whose reply was lost. Without them it is sent again. */
export const HISTORY_SCOPES: readonly string[] = ['channels:history', 'groups:history'];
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
  const auth = await new WebClient(botToken, { ...options(), retryConfig: { retries: 3 } }).auth
    .test()
    .catch((error: unknown) => {
      throw setupError('SLACK_BOT_TOKEN', error);
    });
  const granted = auth.response_metadata?.scopes ?? [...SCOPES, ...HISTORY_SCOPES];
  if (!HISTORY_SCOPES.some((scope) => granted.includes(scope))) {
    log.warn('The Slack app lacks channels:history, so a page whose reply is lost will be posted twice');
  }
  const missing = SCOPES.filter((scope) => !granted.includes(scope));
  if (missing.length > 0) {
    throw new SlackSetupError(`The Slack app lacks the scope ${missing.join(' and ')}. Add it, and reinstall the app.`);
  }

  const inlet =
    'appToken' in transport
      ? socketInlet(transport.appToken, apiUrl, logging)
      : httpInlet(transport.signingSecret, logging);
  const identity = { token: botToken, botId: auth.bot_id, botUserId: auth.user_id, tokenVerificationEnabled: false };
  const app = new App({ ...logging, ...identity, receiver: inlet.receiver, clientOptions: options() });
  return { app, teamId: auth.team_id ?? '', inlet };
}
