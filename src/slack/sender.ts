import type { WebClient } from '@slack/web-api';
import type { Logger } from 'pino';
import { SECOND } from '../freshness/time.js';
import { countText } from '../freshness/words.js';
import type { Monitor } from '../monitor/monitor.js';
import {
  currentIncident,
  type Delivery,
  messageContextOf,
  type Receipt,
  TryLater,
} from '../monitor/outbox/delivery.js';
import type { Announcement } from '../monitor/outbox/notices.js';
import { type Incident, isOpen } from '../triage/incident.js';
import { askedToWait, reasonOf } from './errors.js';
import { announcementMessages } from './messages/announcement.js';
import { smallPrint } from './messages/blocks.js';
import { ownersOf } from './messages/facts.js';
import { resultsOf } from './messages/incident-state.js';
import { incidentMessage } from './messages/page.js';
import { replyMessage } from './messages/reply.js';
import { type Place, Poster } from './poster.js';

/** A new post takes a moment to show in a channel's history. */
const WAIT_BEFORE_LOOKING = 3 * SECOND;

interface Sending {
  monitor: Monitor;
  delivery: Delivery;
  poster: Poster;
  /** Where an earlier attempt turned out to have landed. */
  landed: Place | null;
}

/** Posts the incident's message, or edits it to match. */
async function show({ monitor, poster, landed }: Sending, incident: Incident, pageId: number | null): Promise<Receipt> {
  const message = incidentMessage(incident, await messageContextOf(monitor));
  if (!landed && incident.message && (await poster.update(incident.message, message))) return {};
  const posted = landed ?? (await poster.post(incident.channel, message));
  // What went out after the incident ended was no page, and must earn no strike.
  return { posted, messageOf: incident.id, deliveredEvent: isOpen(incident) ? pageId : null };
}

async function reply({ monitor, poster, landed }: Sending, incident: Incident, eventId: number): Promise<Receipt> {
  if (landed) return { posted: landed, deliveredEvent: eventId };
  const message = replyMessage(incident, eventId, await messageContextOf(monitor));
  if (!message) return { skipped: 'later events have overtaken it' };
  // A reply notifies only those it mentions, so a page with no owner is shown in the channel too.
  const isPage = incident.events.some(({ id, kind }) => id === eventId && kind === 'page');
  const broadcast = isPage && !ownersOf(resultsOf(incident));
  const { channel = incident.channel, ts } = incident.message ?? {};
  return { posted: await poster.post(channel, message, ts ? { ts, broadcast } : null), deliveredEvent: eventId };
}

/** One part at a time, so that a page can get in between the parts of a long digest. */
async function announce(
  { monitor, delivery: { progress }, poster, landed }: Sending,
  notice: Announcement,
): Promise<Receipt> {
  const parts = announcementMessages(notice, monitor.slack.command);
  const sent = progress?.sent ?? 0;
  const part = parts[sent];
  if (!part) return {};
  const remarks = [
    parts.length > 1 && 'The rest is in the thread.',
    notice.replaces && `This replaces ${countText(notice.replaces, `earlier ${notice.kind}`)} that Slack did not take.`,
  ];
  const more = smallPrint(sent === 0 ? remarks.filter(Boolean).join(' ') : '');
  const message = { ...part, blocks: [...part.blocks, ...more], plainer: part.plainer && [...part.plainer, ...more] };
  const posted =
    landed ??
    (await poster.post(
      progress?.channel ?? notice.channel,
      message,
      progress && { ts: progress.ts, broadcast: false },
    ));
  return { posted, progress: sent + 1 < parts.length ? { ...(progress ?? posted), sent: sent + 1 } : undefined };
}

export async function sendToSlack(
  monitor: Monitor,
  client: WebClient,
  log: Logger,
  delivery: Delivery,
): Promise<Receipt> {
  const { notice } = delivery;
  const poster = new Poster(monitor, client, log, delivery);
  try {
    const sending = { monitor, delivery, poster, landed: await poster.findEarlier() };
    if ('channel' in notice) return await announce(sending, notice);
    const incident = await currentIncident(monitor, notice.incidentId);
    if (!incident) return { skipped: 'its incident has been pruned' };
    return await (notice.kind === 'incident'
      ? show(sending, incident, notice.pageId)
      : reply(sending, incident, notice.eventId));
  } catch (error) {
    if (error instanceof TryLater) throw error;
    const wait = askedToWait(error);
    if (wait !== null) throw new TryLater(reasonOf(error), wait, 'method');
    throw new TryLater(reasonOf(error), delivery.unsure ? WAIT_BEFORE_LOOKING : 0, 'backoff');
  }
}
