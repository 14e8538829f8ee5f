import type { WebClient } from '@slack/web-api';
import type { Logger } from 'pino';
import {
  completeDelivery,
  currentIncident,
  type Delivery,
  deferDelivery,
  nextDelivery,
  type Receipt,
  surroundingsOf,
} from '../monitor/delivery.js';
import type { Monitor } from '../monitor/monitor.js';
import type { Notice } from '../monitor/notices.js';
import { type Incident, isOpen } from '../triage/incident.js';
import { isBadPayload, isMessageGone, reasonOf, retryDelay } from './errors.js';
import { type Message, section, smallPrint } from './messages/blocks.js';
import { digestMessages } from './messages/digest.js';
import { ownersOf } from './messages/facts.js';
import { flagsClearedMessage, flagsMessage } from './messages/flags.js';
import { resultsOf } from './messages/incident-state.js';
import { incidentMessage, replyMessage } from './messages/page.js';
import { reportMessages } from './messages/report.js';
import { snoozesEndedMessage } from './messages/snoozes.js';

type Announcement = Extract<Notice, { channel: string }>;
type Place = { channel: string; ts: string };

function messagesOf(notice: Announcement): Message[] {
  switch (notice.kind) {
    case 'flags':
      return flagsMessage(notice.flags);
    case 'flags_cleared':
      return [flagsClearedMessage(notice.flags, notice.by, notice.reason)];
    case 'snoozes_ended':
      return snoozesEndedMessage(notice.ended);
    case 'digest':
      return digestMessages(notice.digest);
    case 'report':
      return reportMessages(notice.report);
  }
}

/** Sends a message, or a plainer form of it if Slack refuses its blocks. */
async function inSomeForm<T>(message: Message, send: (form: Message) => Promise<T>, log: Logger): Promise<T> {
  const { text, blocks, plainer } = message;
  const buttons = blocks.filter(({ type }) => type === 'actions');
  const forms = [blocks, ...(plainer ? [plainer] : []), [section(text), ...buttons]];
  for (const form of forms) {
    try {
      return await send({ text, blocks: form });
    } catch (error) {
      if (!isBadPayload(error)) throw error;
      log.warn(`Slack refused a message (${reasonOf(error)}); sending a plainer form`);
    }
  }
  return send({ text, blocks: [] });
}

/** Empties the outbox into Slack. */
export class Sender {
  constructor(
    private readonly monitor: Monitor,
    private readonly client: WebClient,
    private readonly log: Logger,
  ) {}

  /** Sends everything that is due. What fails stays in the outbox, and holds up only its own thread. */
  async drain(): Promise<void> {
    for (let delivery = await nextDelivery(this.monitor); delivery; delivery = await nextDelivery(this.monitor)) {
      try {
        const receipt = await this.send(delivery);
        if (receipt) await completeDelivery(this.monitor, delivery, receipt);
      } catch (error) {
        this.log.error(
          { notice: delivery.notice.kind, attempt: delivery.attempts },
          `Not sent yet: ${reasonOf(error)}`,
        );
        await deferDelivery(this.monitor, delivery, retryDelay(error, delivery.attempts));
      }
    }
  }

  private async post(channel: string, message: Message, thread?: { ts: string; broadcast: boolean }): Promise<Place> {
    const where = thread?.broadcast ? { thread_ts: thread.ts, reply_broadcast: true } : { thread_ts: thread?.ts };
    const posted = await inSomeForm(
      message,
      (form) => this.client.chat.postMessage({ channel, ...form, ...where, unfurl_links: false, unfurl_media: false }),
      this.log,
    );
    return { channel: posted.channel ?? channel, ts: posted.ts ?? '' };
  }

  /** Null while the notice has more to send. */
  private async send(delivery: Delivery): Promise<Receipt | null> {
    const { notice } = delivery;
    if ('channel' in notice) return this.announce(delivery, notice);
    const incident = await currentIncident(this.monitor, notice.incidentId);
    if (!incident) return {};
    return notice.kind === 'reply' ? this.reply(incident, notice.eventId) : this.show(incident, notice.pageId);
  }

  /** Posts the incident's message, or edits it to match. */
  private async show(incident: Incident, pageId: number | null): Promise<Receipt> {
    const message = incidentMessage(incident, await surroundingsOf(this.monitor));
    const place = incident.message;
    try {
      if (place) {
        await inSomeForm(message, (form) => this.client.chat.update({ ...place, ...form }), this.log);
        return {};
      }
    } catch (error) {
      if (!isMessageGone(error)) throw error;
    }
    const posted = await this.post(incident.channel, message);
    // What went out after the incident ended was no page, and must earn no strike.
    return { message: { incidentId: incident.id, ...posted }, deliveredEvent: isOpen(incident) ? pageId : null };
  }

  private async reply(incident: Incident, eventId: number): Promise<Receipt> {
    const message = replyMessage(incident, eventId, await surroundingsOf(this.monitor));
    if (!message) return {};
    // A reply notifies only those it mentions, so a page with no owner is shown in the channel too.
    const isPage = incident.events.some(({ id, kind }) => id === eventId && kind === 'page');
    const broadcast = isPage && !ownersOf(resultsOf(incident));
    const { channel = incident.channel, ts } = incident.message ?? {};
    await this.post(channel, message, ts ? { ts, broadcast } : undefined).catch((error: unknown) => {
      if (!isMessageGone(error)) throw error;
      return this.post(channel, message);
    });
    return { deliveredEvent: eventId };
  }

  /** One part at a time, so that a page can get in between the parts of a long digest. */
  private async announce(delivery: Delivery, notice: Announcement): Promise<Receipt | null> {
    const parts = messagesOf(notice);
    const { progress } = delivery;
    const sent = progress?.sent ?? 0;
    const part = parts[sent];
    if (!part) return {};
    const more = smallPrint(sent === 0 && parts.length > 1 ? 'The rest is in the thread.' : '');
    const message = { ...part, blocks: [...part.blocks, ...more], plainer: part.plainer && [...part.plainer, ...more] };
    const posted = await this.post(
      notice.channel,
      message,
      progress ? { ts: progress.ts, broadcast: false } : undefined,
    );
    if (sent + 1 === parts.length) return {};
    await deferDelivery(this.monitor, delivery, 0, { ...(progress ?? posted), sent: sent + 1 });
    return null;
  }
}
