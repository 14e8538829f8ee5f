import type { WebClient } from '@slack/web-api';
import { type Instant, SECOND } from '../freshness/time.js';
import { isBadChannel } from './errors.js';
import { STORE_BACK, STORE_DOWN } from './messages/health.js';
import type { Place } from './poster.js';

const EVENT_TYPE = 'showfresh_store_down';

// The outbox is in the store, so these go straight to Slack.

/** Null if another replica has already said so. The channel is all that they still share. */
export async function tellStoreDown(
  client: WebClient,
  [channel = '', ...others]: string[],
  since: Instant,
): Promise<Place | null> {
  const oldest = String(Math.floor(since / SECOND));
  const earlier = await client.conversations.history({ channel, oldest, include_all_metadata: true }).catch(() => null);
  if (earlier?.messages?.some(({ metadata }) => metadata?.event_type === EVENT_TYPE)) return null;
  const metadata = { event_type: EVENT_TYPE, event_payload: { since } };
  try {
    const { ts = '' } = await client.chat.postMessage({ channel, ...STORE_DOWN, metadata });
    return { channel, ts };
  } catch (error) {
    if (isBadChannel(error) && others.length > 0) return tellStoreDown(client, others, since);
    throw error;
  }
}

export async function tellStoreBack(client: WebClient, { channel, ts }: Place): Promise<void> {
  await client.chat.postMessage({ channel, thread_ts: ts, ...STORE_BACK });
}
