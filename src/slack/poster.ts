import type { WebClient } from '@slack/web-api';
import type { Logger } from 'pino';
import { type Duration, MINUTE, SECOND } from '../freshness/time.js';
import { channelsToTry, type Monitor } from '../monitor/monitor.js';
import { channelRefused, type Delivery, holdLease, TryLater } from '../monitor/outbox/delivery.js';
import { askedToWait, codeOf, isBadChannel, isBadPayload, isMessageGone, isUnclear, reasonOf } from './errors.js';
import { type Message, section, smallPrint } from './messages/blocks.js';

export interface Place {
  channel: string;
  ts: string;
}

export interface Thread {
  ts: string;
  broadcast: boolean;
}

/** Slack's clock may be behind ours. */
const LOOK_BACK: Duration = 5 * MINUTE;
const LOOKS = { most: 5, every: 2 * SECOND, longestWait: 5 * MINUTE, pages: 10 };

/** Puts one delivery's message into Slack, once. */
export class Poster {
  private readonly marker: string;
  private withMetadata = true;

  constructor(
    private readonly monitor: Monitor,
    private readonly client: WebClient,
    private readonly log: Logger,
    private readonly delivery: Delivery,
  ) {
    this.marker = `${delivery.key}-${delivery.progress?.sent ?? 0}`;
  }

  /** The message, if an earlier attempt landed unheard. If Slack will not tell, a duplicate beats a lost page. */
  async findEarlier(): Promise<Place | null> {
    const { unsure } = this.delivery;
    if (!unsure) return null;
    const { channel, threadTs, since } = unsure;
    const query = {
      channel,
      oldest: String(Math.floor((since - LOOK_BACK) / SECOND)),
      include_all_metadata: true,
      limit: 200,
    };
    try {
      let cursor: string | undefined;
      for (let page = 0; page === 0 || (cursor && page < LOOKS.pages); page++) {
        await holdLease(this.monitor, this.delivery, unsure);
        const { conversations } = this.client;
        const listed = await (threadTs
          ? conversations.replies({ ...query, cursor, ts: threadTs })
          : conversations.history({ ...query, cursor }));
        const found = listed.messages?.find(({ metadata, blocks }) =>
          JSON.stringify([metadata, blocks?.[0]?.block_id]).includes(`"${this.marker}"`),
        );
        if (found?.ts) return { channel, ts: found.ts };
        cursor = listed.response_metadata?.next_cursor;
      }
    } catch (error) {
      if (error instanceof TryLater) throw error;
      const wait = askedToWait(error) ?? (isUnclear(error) ? LOOKS.every : Infinity);
      if (++unsure.failedLooks < LOOKS.most && wait <= LOOKS.longestWait) throw new TryLater(reasonOf(error), wait);
      this.log.warn(`Cannot look for a message that may be posted already (${reasonOf(error)}); sending it again`);
    }
    unsure.failedLooks = 0;
    return null;
  }

  /** Sends a message, or a plainer form of it if Slack refuses its blocks. */
  private async inSomeForm<T>({ text, blocks, plainer }: Message, send: (form: Message) => Promise<T>): Promise<T> {
    const buttons = blocks.filter(({ type }) => type === 'actions');
    for (const form of [blocks, ...(plainer ? [plainer] : []), [section(text), ...buttons]]) {
      try {
        return await send({ text, blocks: form });
      } catch (error) {
        if (!isBadPayload(error)) throw error;
        this.log.warn(`Slack refused a message (${reasonOf(error)}); sending a plainer form`);
      }
    }
    return send({ text, blocks: [] });
  }

  private postIn(channel: string, message: Message, thread: Thread | null): Promise<Place> {
    const { delivery, marker } = this;
    return this.inSomeForm(message, async ({ text, blocks }) => {
      // Written down first, so that whoever takes over after a crash knows to look.
      const unsure = {
        channel,
        threadTs: thread?.ts ?? null,
        since: delivery.unsure?.since ?? this.monitor.clock(),
        failedLooks: 0,
      };
      await holdLease(this.monitor, delivery, unsure);
      try {
        const posted = await this.client.chat.postMessage({
          channel,
          text,
          // Marked in two ways, since Slack may drop metadata and a plain form has no blocks.
          blocks: blocks.map((block, index) => (index === 0 ? { ...block, block_id: marker } : block)),
          metadata: this.withMetadata ? { event_type: 'showfresh_message', event_payload: { key: marker } } : undefined,
          ...(thread?.broadcast ? { thread_ts: thread.ts, reply_broadcast: true } : { thread_ts: thread?.ts }),
          unfurl_links: false,
          unfurl_media: false,
        });
        return { channel: posted.channel ?? channel, ts: posted.ts ?? '' };
      } catch (error) {
        if (isUnclear(error)) delivery.unsure = unsure;
        if (this.withMetadata && codeOf(error).includes('metadata')) {
          this.withMetadata = false;
          return this.postIn(channel, message, thread);
        }
        throw error;
      }
    });
  }

  /** Outside its thread if that is gone, and in another of the bot's channels if this one refuses. */
  async post(channel: string, message: Message, thread: Thread | null = null): Promise<Place> {
    const note = smallPrint(`Meant for <#${channel}>, where Showfresh cannot post.`);
    const redirected = {
      ...message,
      blocks: [...message.blocks, ...note],
      plainer: message.plainer && [...message.plainer, ...note],
    };
    let refusal: unknown;
    for (const each of channelsToTry(this.monitor, channel)) {
      try {
        return await (each === channel ? this.postIn(each, message, thread) : this.postIn(each, redirected, null));
      } catch (error) {
        if (thread && isMessageGone(error)) return this.post(channel, message);
        if (!isBadChannel(error)) throw error;
        this.log.error(`Cannot post in ${each}: ${reasonOf(error)}`);
        await channelRefused(this.monitor, each);
        refusal ??= error;
      }
    }
    throw refusal;
  }

  /** False if the message can no longer be edited. */
  async update(place: Place, message: Message): Promise<boolean> {
    try {
      await this.inSomeForm(message, async (form) => {
        await holdLease(this.monitor, this.delivery, this.delivery.unsure);
        await this.client.chat.update({ ...place, ...form });
      });
      return true;
    } catch (error) {
      if (isMessageGone(error) || isBadChannel(error)) return false;
      throw error;
    }
  }
}
