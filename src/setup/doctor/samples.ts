import type { KnownBlock, View } from '@slack/types';
import type { Config } from '../../config/config.js';
import { HOUR, type Instant } from '../../freshness/time.js';
import type { Announcement } from '../../monitor/outbox/notices.js';
import { announcementMessages } from '../../slack/messages/announcement.js';
import { helpAnswer, statusAnswer } from '../../slack/messages/answer.js';
import { type Message, section } from '../../slack/messages/blocks.js';
import { buggyAnswer } from '../../slack/messages/flags.js';
import { STORE_DOWN } from '../../slack/messages/health.js';
import { describeFault, incidentMessage } from '../../slack/messages/page.js';
import { pastDayAnswer } from '../../slack/messages/past-day.js';
import { replyMessage } from '../../slack/messages/reply.js';
import { snoozesAnswer } from '../../slack/messages/snoozes.js';
import { clearFlagModal, closeModal, homeView } from '../../slack/messages/views.js';
import { type Happening, pageAbout } from '../../triage/incident.js';
import { sampleIncident, sampleNews, sampleResult } from './sample-data.js';

export interface Sample {
  name: string;
  payload: { message: { blocks: KnownBlock[] } } | { view: View };
  /** It has a plainer form, which is a sample too. */
  optional?: boolean;
}

/** It mentions nobody and has no buttons, as there is no incident to answer. */
export function testPage(now: Instant, zone: string): Message {
  const { title, body } = describeFault(sampleIncident([sampleResult(now, zone)]), '');
  const text =
    'Test page from showfresh doctor. Nothing is wrong; a real page looks like this, with buttons to answer it.';
  return { text, blocks: [section(`:test_tube: *${text}*`), section(title), ...body] };
}

/** Every kind of message and view that the bot sends. */
export function samplesAt(now: Instant, { timezone: zone, paging }: Config, command: string): Sample[] {
  const result = sampleResult(now, zone);
  const { snooze, flag, overview, digest, report, pastDay } = sampleNews(result);
  const { by, reason } = snooze;
  const around = { paging, command, buggy: new Set<string>(), snoozes: [] };
  const ended: Happening = { kind: 'ended', checks: [{ ...result, ending: 'recovered', lasted: HOUR }], last: true };
  const after = (...later: Happening[]): Message => incidentMessage(sampleIncident([result], later), around);
  const reply = (happening: Happening): Message | null =>
    replyMessage(sampleIncident([result], [happening]), 1, around);
  const notices: Record<Announcement['kind'], [string, object]> = {
    flags: ['a flag', { flags: [flag] }],
    flags_cleared: ['a cleared flag', { flags: [flag], by, reason }],
    snoozes_ended: ['the end of a snooze', { ended: [{ snooze, result }] }],
    calendar: ['a change of calendar', { findings: digest.calendar }],
    blind: ['the notice of downtime', { span: { from: now - HOUR, until: now }, zone }],
    digest: ['the digest', { digest }],
    report: ['the weekly report', { report }],
  };
  const messages: [string, Message | null | undefined][] = [
    ['a page', after()],
    ['an acknowledged page', after({ kind: 'acknowledged', by })],
    ['a recovered page', after(ended)],
    [
      'a page for several shows',
      incidentMessage(sampleIncident(['a', 'b', 'c'].map((show) => ({ ...result, show }))), around),
    ],
    [
      'a page that a feed cannot be checked',
      incidentMessage(sampleIncident([{ ...result, status: 'unknown', error: 'An example.' }]), around),
    ],
    ['a repeat', reply(pageAbout('repeat', [result]))],
    ['an escalation', reply({ kind: 'escalated', to: by })],
    ['a recovery', reply(ended)],
    ...Object.entries(notices).map(([kind, [name, content]]): [string, Message | undefined] => [
      name,
      announcementMessages({ kind, channel: '', ...content } as Announcement, command)[0],
    ]),
    ['the notice of a store outage', STORE_DOWN],
    ['an overview', statusAnswer(overview, { feed: null, show: null }, command)[0]],
    ['the answer on one check', statusAnswer(overview, result, command)[0]],
    ['the answer on a past day', pastDayAnswer([pastDay])[0]],
    ['the list of flags', buggyAnswer([flag])[0]],
    ['the list of snoozes', snoozesAnswer([snooze], zone)[0]],
    ['the help', helpAnswer(command)],
  ];
  return [
    ...messages.flatMap(([name, message]): Sample[] => {
      if (!message) return [];
      const { blocks, plainer } = message;
      const chart = { name: `the chart in ${name}`, payload: { message: { blocks } }, optional: true };
      return [{ name, payload: { message: { blocks: plainer ?? blocks } } }, ...(plainer ? [chart] : [])];
    }),
    { name: 'the Home tab', payload: { view: homeView(overview, null, command) } },
    { name: 'the form to close an incident', payload: { view: closeModal('0') } },
    { name: 'the form to clear a flag', payload: { view: clearFlagModal('0') } },
  ];
}
