import { countText, durationText } from '../../freshness/words.js';
import type { MessageContext } from '../../monitor/outbox/delivery.js';
import {
  type EndedCheck,
  type EventOf,
  eventsOf,
  type Incident,
  isOvertaken,
  memberFor,
  openMembers,
  type PageReason,
} from '../../triage/incident.js';
import { cappedPages, PAGES_A_PHASE, QUIET } from '../../triage/paging.js';
import { REOPEN_WITHIN } from '../../triage/transitions.js';
import { type Message, say, section, smallPrint } from './blocks.js';
import { ownersOf } from './facts.js';
import { buggyText, incidentButtons, incidentSubject, resultsOf } from './incident-state.js';
import { blindText, describeFault, ENDINGS, shortList } from './page.js';
import { dotted, lines, mention, subjectText } from './text.js';

function pageLead(incident: Incident, reason: PageReason): string {
  const nth = cappedPages(incident).length;
  const last = nth >= PAGES_A_PHASE ? ', the last before the next phase' : '';
  const leads: Record<PageReason, string> = {
    opened: 'New page',
    repeat: `Still unanswered: page ${nth} of ${PAGES_A_PHASE}${last}`,
    new_phase: 'Still unanswered, and the show has entered a new phase',
    reopened: `Reopened: it recovered, then failed again within ${durationText(REOPEN_WITHIN)}`,
    blind: 'It was stale, and now cannot be checked either',
    ack_lapsed: `The acknowledgement has lapsed after ${durationText(QUIET)}`,
    snooze_ended: 'The snooze has ended',
    quiet_ended: `It was closed ${durationText(QUIET)} ago, and has not recovered`,
  };
  return leads[reason];
}

function endedLine(incident: Incident, check: EndedCheck): string {
  const result = memberFor(incident, check)?.result;
  const { icon, name } = ENDINGS[check.ending];
  return `${icon} *${name}* after ${durationText(check.lasted)}: ${result ? subjectText(result) : check.feed}`;
}

function endedReply(incident: Incident, event: EventOf<'ended'>, command: string): Message {
  const [first] = event.checks;
  if (incident.kind === 'unknown' && first) {
    const { icon, name } = ENDINGS[first.ending];
    return say(`${icon} *${name}* after ${durationText(first.lasted)}: ${incidentSubject(incident)}`);
  }
  const items = event.checks.map((check) => endedLine(incident, check));
  const open = openMembers(incident).length;
  const remaining = open > 0 && incident.members.length > 1 ? `${countText(open, 'show')} still stale` : '';
  const text = items.length > 1 ? `${items[0]}, and ${items.length - 1} more` : (items[0] ?? '');
  return { text, blocks: [...shortList(items, command), ...smallPrint(remaining)] };
}

/** A message in the incident's thread. Null if it has been overtaken: nobody is woken for what is over. */
export function replyMessage(incident: Incident, eventId: number, around: MessageContext): Message | null {
  const event = incident.events.find(({ id }) => id === eventId);
  if (!event || isOvertaken(incident, event)) return null;
  if (event.kind === 'ended') return endedReply(incident, event, around.command);
  const { summary, title, body } = describeFault(incident, around.command);
  const buttons = incidentButtons(incident);
  if (event.kind === 'escalated') {
    const waited = event.at - (eventsOf(incident, 'page').findLast(({ id }) => id < event.id)?.at ?? event.at);
    const lead = `${mention(event.to)} Escalated: nobody has answered for ${durationText(Math.max(waited, around.paging.escalateAfter))}`;
    return { text: dotted(lead, summary), blocks: [section(`:rotating_light: ${lead}`), section(title), ...buttons] };
  }
  if (event.kind !== 'page') return null;
  const lapsed = event.reason === 'ack_lapsed' && eventsOf(incident, 'acknowledged').at(-1);
  const lead = dotted(pageLead(incident, event.reason), ownersOf(resultsOf(incident)), lapsed && mention(lapsed.by));
  return {
    text: dotted(lead, summary),
    blocks: [
      section(lines(`:bell: ${lead}`, blindText(incident), buggyText(incident, around))),
      section(title),
      ...body,
      ...buttons,
    ],
  };
}
