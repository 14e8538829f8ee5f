import { patienceFor } from '../config/config.js';
import { type Duration, HOUR, MINUTE, SECOND } from '../freshness/time.js';
import { durationText } from '../freshness/words.js';
import { sweptAt } from '../store/due.js';
import { type Backlog, backlog, deadChannels } from '../store/outbox.js';
import { type Monitor, shelfLife } from './monitor.js';

/** Each part's problem, or null if it is well. */
export type Health = Record<string, string | null>;

/** A blip that a retry cures is no ill health. A queue that is merely long is, in the end. */
const OUTBOX_PATIENCE: Record<'failing' | 'waiting', Duration> = { failing: 10 * SECOND, waiting: 10 * MINUTE };
/** Nothing shows that a channel is mended until the next message for it. */
const DEAD_CHANNEL_MEMORY: Duration = HOUR;

export function outboxBacklog({ store }: Monitor): Promise<Backlog> {
  return backlog(store);
}

export async function pingStore({ store }: Monitor): Promise<void> {
  await store.query('select');
}

/** The state that all replicas share. Rejects if the store cannot be reached. */
export async function healthOf(monitor: Monitor): Promise<Health> {
  const { store, config } = monitor;
  const swept = await sweptAt(store);
  const now = monitor.clock();
  // A source that hangs is told of by its checks, and does not mean that sweeps have stopped.
  const late = config.feeds.filter(
    ({ name, source }) => now - (swept.get(name) ?? -Infinity) > shelfLife(config) + patienceFor(config, source),
  );
  const { oldestAt, oldestFailingAt, lastError } = await backlog(store);
  const [waited, failed] = [now - (oldestAt ?? now), now - (oldestFailingAt ?? now)];
  const stuck = failed > OUTBOX_PATIENCE.failing || waited > OUTBOX_PATIENCE.waiting;
  const dead = await deadChannels(store, now - DEAD_CHANNEL_MEMORY);
  return {
    sweeps: late.length > 0 ? `not swept lately: ${late.map(({ name }) => name).join(', ')}` : null,
    outbox: stuck ? `a message has waited ${durationText(waited)}${lastError ? ` (${lastError})` : ''}` : null,
    channels: dead.length > 0 ? `refused messages: ${dead.join(', ')}` : null,
  };
}
