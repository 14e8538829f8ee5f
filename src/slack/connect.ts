import { App, LogLevel, type Logger as SlackLogger } from '@slack/bolt';
import type { Logger } from 'pino';
import type { SlackAccess } from '../config/environment.js';
import { clientFor, clientOptions, grantOf, lackText, NO_HISTORY } from './client.js';
import { SlackSetupError } from './errors.js';
import { httpInlet, type Inlet, socketInlet } from './receivers.js';

export interface Connection {
  app: App;
  /** The workspace in which the bot is installed. */
  teamId: string;
  inlet: Inlet;
}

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

export async function connect({ botToken, apiUrl, transport }: SlackAccess, log: Logger): Promise<Connection> {
  const logging = { logger: slackLogger(log), logLevel: LogLevel.INFO };
  const patient = clientFor(botToken, apiUrl, { ...logging, retryConfig: { retries: 3 } });
  const { teamId, botId, botUserId, missing, readsHistory } = await grantOf(patient);
  if (!readsHistory) log.warn(NO_HISTORY);
  if (missing.length > 0) throw new SlackSetupError(lackText(missing));

  const inlet =
    'appToken' in transport
      ? socketInlet(transport.appToken, apiUrl, logging)
      : httpInlet(transport.signingSecret, logging);
  const identity = { token: botToken, botId, botUserId, tokenVerificationEnabled: false };
  const options = { ...logging, ...clientOptions(apiUrl) };
  return { app: new App({ ...logging, ...identity, receiver: inlet.receiver, clientOptions: options }), teamId, inlet };
}
