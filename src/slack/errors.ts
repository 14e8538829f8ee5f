import { WebAPIPlatformError, WebAPIRateLimitedError } from '@slack/web-api';
import { type Duration, SECOND } from '../freshness/time.js';
import { Foreseen } from '../input/problems.js';

/** Slack cannot be used as it is set up. */
export class SlackSetupError extends Foreseen {}

const DEFAULT_WAIT: Duration = 30 * SECOND;
const BAD_PAYLOAD =
  /^(invalid_blocks|invalid_blocks_format|msg_blocks_too_long|msg_too_long|invalid_arguments|invalid_metadata_.*|metadata_too_large)$/;
const MESSAGE_GONE =
  /^(message_not_found|cant_update_message|block_mismatch|edit_window_closed|cannot_reply_to_message|thread_not_found|restricted_action_(non_threadable_channel|thread_locked))$/;
const BAD_CHANNEL =
  /^(channel_not_found|not_in_channel|is_archived|is_inactive|ekm_access_denied|restricted_action.*)$/;
const BAD_TOKEN =
  /^(invalid_auth|not_authed|token_revoked|token_expired|account_inactive|not_allowed_token_type|missing_scope)$/;

/** Slack's own error code. A proxy's HTML page arrives in the same field, and is none. */
export function codeOf(error: unknown): string {
  return error instanceof WebAPIPlatformError && /^\w{1,60}$/.test(error.data.error) ? error.data.error : '';
}

export const isBadPayload = (error: unknown): boolean => BAD_PAYLOAD.test(codeOf(error));
export const isMessageGone = (error: unknown): boolean => MESSAGE_GONE.test(codeOf(error));
export const isBadChannel = (error: unknown): boolean => BAD_CHANNEL.test(codeOf(error));
export const isBadToken = (error: unknown): boolean => BAD_TOKEN.test(codeOf(error));

/** A timeout, a dropped connection, a 5xx, a reply that is not Slack's, or one of the two codes that Slack says so of. */
export function isUnclear(error: unknown): boolean {
  return askedToWait(error) === null && /^(|internal_error|fatal_error)$/.test(codeOf(error));
}

/** Null unless it is a rate limit. */
export function askedToWait(error: unknown): Duration | null {
  if (error instanceof WebAPIRateLimitedError) return error.retryAfter * SECOND;
  // Without its header, a 429 is thrown as a plain error.
  return /^rate_?limited$/.test(codeOf(error)) || /valid timeout/.test(String(error)) ? DEFAULT_WAIT : null;
}

export function reasonOf(error: unknown): string {
  if (isBadChannel(error)) return `${codeOf(error)}: check the channel's id, and /invite the bot to it`;
  if (error instanceof WebAPIPlatformError) return codeOf(error) || "a reply that is not Slack's";
  return String(error instanceof Error ? error.message : error).slice(0, 200);
}

export function setupError(variable: string, error: unknown): SlackSetupError {
  return new SlackSetupError(
    isBadToken(error)
      ? `Slack refused ${variable} (${reasonOf(error)}). Copy it again from the app's settings.`
      : `Slack cannot be reached: ${reasonOf(error)}`,
  );
}
