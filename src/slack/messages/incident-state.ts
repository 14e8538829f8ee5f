import type { KnownBlock, StaticSelect } from '@slack/types';
import { keyOf, type Result, sameCheck, worstFirst } from '../../freshness/result.js';
import { DAY, type Duration, HOUR } from '../../freshness/time.js';
import { countText, durationText } from '../../freshness/words.js';
import type { MessageContext } from '../../monitor/outbox/delivery.js';
import { closingOf } from '../../triage/actions.js';
import { type Incident, type IncidentEvent, isOpen, type Outcome, openMembers } from '../../triage/incident.js';
import { acknowledgementOf, holdOf } from '../../triage/paging.js';
import { SOURCE } from '../../triage/transitions.js';
import { ACTIONS, actions, button, plain } from './blocks.js';
import { BUGGY, snoozeText } from './facts.js';
import { checkName, escaped, lines, mention, subjectText, when } from './text.js';

export const OUTCOME_NAMES: Record<Outcome, string> = {
  fixed: 'Fixed',
  vendor: "Vendor's fault",
  expected: 'Expected',
  false_alarm: 'False alarm',
};

const SNOOZE_LENGTHS: readonly Duration[] = [HOUR, 4 * HOUR, DAY, 3 * DAY];
const TRAIL_LENGTH = 6;

/** The open checks, or all of them once it has ended; worst first. */
export function resultsOf(incident: Incident): Result[] {
  const members = isOpen(incident) ? openMembers(incident) : incident.members;
  return members.map(({ result }) => result).sort(worstFirst);
}

export function zoneOf({ members }: Incident): string {
  return members[0]?.result.zone ?? 'UTC';
}

/** "registrations for Spring Expo 2027", "registrations for 5 shows" or "source warehouse" */
export function incidentSubject({ members, subject }: Incident): string {
  const [first] = members;
  if (!first || subject.startsWith(SOURCE)) return escaped(subject);
  return members.length === 1 ? subjectText(first.result) : `${first.feed} for ${countText(members.length, 'show')}`;
}

/** Who did what and when; null for what the message shows in another way. */
export function eventText(event: IncidentEvent, zone: string): string | null {
  const at = when(event.at, zone);
  switch (event.kind) {
    case 'page':
      if (event.deliveredAt === null) return `A page was due ${at}, and has not been delivered`;
      return `${{ opened: 'Paged', reopened: 'Reopened' }[event.reason as string] ?? 'Paged again'} ${at}`;
    case 'escalated':
      return `Escalated ${at}`;
    case 'acknowledged':
      return `Acknowledged by ${mention(event.by)} ${at}`;
    case 'snoozed':
      return event.until > event.at
        ? `Snoozed by ${mention(event.by)} ${at}, until ${when(event.until, zone)}`
        : `Snooze ended by ${mention(event.by)} ${at}`;
    case 'closed': {
      const outcome = OUTCOME_NAMES[event.outcome].toLowerCase();
      return `Closed as ${outcome} by ${mention(event.by)} ${at}${event.note ? `: ${escaped(event.note)}` : ''}`;
    }
    case 'checked':
      return `Checked by ${mention(event.by)} ${at}`;
    case 'ended':
      return null;
  }
}

/** The events that say who has the incident now. */
function standingEvents(incident: Incident): IncidentEvent[] {
  const hold = holdOf(incident)?.event;
  const over = hold?.kind === 'snoozed' && !isOpen(incident);
  return [...new Set([acknowledgementOf(incident), over ? null : hold])].filter((event) => !!event);
}

const STATE_ICONS: Partial<Record<IncidentEvent['kind'], string>> = {
  acknowledged: ':eyes:',
  snoozed: ':no_bell:',
  closed: ':lock:',
};

/** Who has it and what keeps it quiet. Empty while it is unanswered. */
export function stateText(incident: Incident, snoozes: MessageContext['snoozes']): string {
  const zone = zoneOf(incident);
  const planned = snoozes.find(
    (snooze) => snooze.reason && openMembers(incident).some((each) => sameCheck(each, snooze)),
  );
  const closing = isOpen(incident) && closingOf(incident) && holdOf(incident);
  return lines(
    ...standingEvents(incident).map((event) => `${STATE_ICONS[event.kind]} ${eventText(event, zone)}`),
    closing && `It pages again ${when(closing.until, zone)} if nothing has changed.`,
    planned && `:no_bell: ${incident.members.length > 1 ? `${checkName(planned)}: ` : ''}${snoozeText(planned, zone)}`,
  );
}

export function buggyText(incident: Incident, { buggy, command }: MessageContext): string | null {
  const flagged = incident.members.some((member) => buggy.has(keyOf(member)));
  return flagged ? `${BUGGY}: three pages went without action. See \`${command} buggy\`.` : null;
}

/** What happened before the present state. */
export function trailText(incident: Incident): string {
  const shownAbove = standingEvents(incident);
  const texts = incident.events.flatMap((event) =>
    shownAbove.includes(event) ? [] : (eventText(event, zoneOf(incident)) ?? []),
  );
  const hidden = texts.length - TRAIL_LENGTH;
  return lines(hidden > 0 && `${countText(hidden, 'earlier step')} not shown`, ...texts.slice(-TRAIL_LENGTH));
}

export function incidentButtons(incident: Incident): KnownBlock[] {
  const id = String(incident.id);
  const closed = closingOf(incident) !== null;
  if (!isOpen(incident)) return actions(closed ? [] : [button('Record outcome', ACTIONS.close, id)]);
  const checkNow = button('Check now', ACTIONS.checkNow, id);
  if (closed) return actions([checkNow]);
  const snooze: StaticSelect = {
    type: 'static_select',
    action_id: ACTIONS.snooze,
    placeholder: plain('Snooze'),
    options: SNOOZE_LENGTHS.map((length) => ({
      text: plain(`Snooze ${durationText(length)}`),
      value: `${id} ${length}`,
    })),
  };
  return actions([
    ...(acknowledgementOf(incident) ? [] : [button('Acknowledge', ACTIONS.acknowledge, id, 'primary')]),
    snooze,
    button('Close', ACTIONS.close, id),
    checkNow,
  ]);
}
