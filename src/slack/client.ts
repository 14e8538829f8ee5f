import { LogLevel, WebClient, type WebClientOptions } from '@slack/web-api';
import { SECOND } from '../freshness/time.js';
import { setupError } from './errors.js';

export const SCOPES: readonly string[] = ['chat:write', 'commands'];
/** To find a post whose reply was lost. Without them it is sent again. */
export const HISTORY_SCOPES: readonly string[] = ['channels:history', 'groups:history'];
export const NO_HISTORY = 'The Slack app lacks channels:history, so a page whose reply is lost will be posted twice';
const TIMEOUT = 10 * SECOND;

/** Every Web API client is made from these, so that every one honours SLACK_API_URL. */
export function clientOptions(slackApiUrl: string | undefined): WebClientOptions {
  return {
    slackApiUrl,
    timeout: TIMEOUT,
    // The SDK's retries can post a message twice, and a 429 would pause every method. The outbox retries instead.
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    // Replies to a response_url have no timeout of their own.
    fetch: (url, init) => fetch(url, { ...init, signal: init?.signal ?? AbortSignal.timeout(TIMEOUT) } as RequestInit),
  };
}

export function clientFor(token: string, apiUrl: string | undefined, options: WebClientOptions = {}): WebClient {
  return new WebClient(token, { logLevel: LogLevel.ERROR, ...clientOptions(apiUrl), ...options });
}

/** Who the bot's token says that it is, and what it may do. */
export interface Grant {
  teamId: string;
  workspace: string;
  botId: string | undefined;
  botUserId: string | undefined;
  missing: string[];
  readsHistory: boolean;
}

export async function grantOf(client: WebClient): Promise<Grant> {
  const auth = await client.auth.test().catch((error: unknown) => {
    throw setupError('SLACK_BOT_TOKEN', error);
  });
  const granted = auth.response_metadata?.scopes ?? [...SCOPES, ...HISTORY_SCOPES];
  return {
    teamId: auth.team_id ?? '',
    workspace: auth.team ?? auth.team_id ?? '',
    botId: auth.bot_id,
    botUserId: auth.user_id,
    missing: SCOPES.filter((scope) => !granted.includes(scope)),
    readsHistory: HISTORY_SCOPES.some((scope) => granted.includes(scope)),
  };
}

export function lackText(scopes: readonly string[]): string {
  return `The Slack app lacks the scope ${scopes.join(' and ')}. Add it, and reinstall the app.`;
}
