import type { KnownBlock } from '@slack/types';
import { findingText, STATUS_NAMES, verdictText } from '../../freshness/explain.js';
import { lastReadAt, type Result } from '../../freshness/result.js';
import { countText, durationText } from '../../freshness/words.js';
import type { MessageContext } from '../../monitor/outbox/delivery.js';
import { type Ending, type Incident, isOpen, type Member, memberFor, openMembers } from '../../triage/incident.js';
import { fields, list, type Message, section, smallPrint } from './blocks.js';
import { contactField, context, headline, loadsField, ownersOf, reasons } from './facts.js';
import {
  buggyText,
  incidentButtons,
  incidentSubject,
  resultsOf,
  stateText,
  trailText,
  zoneOf,
} from './incident-state.js';
import { clipped, code, dotted, escaped, ICONS, lines, placeText, SLACK, when } from './text.js';

export const ENDINGS: Record<Ending, { icon: string; name: string }> = {
  recovered: { icon: ICONS.fresh, name: 'Recovered' },
  readable: { icon: ICONS.fresh, name: 'Readable again' },
  not_expected: { icon: ICONS.idle, name: 'No longer expected' },
  reconfigured: { icon: ICONS.fresh, name: 'Within its new window' },
  not_watched: { icon: ICONS.idle, name: 'No longer watched for pages' },
};

const LIST_CHARACTERS = 3500;

/** As many as fit on a page; the rest are counted, and `/fresh` has them. */
export function shortList(items: readonly string[], command: string): KnownBlock[] {
  let left = LIST_CHARACTERS;
  const shown = items.filter((item) => {
    left -= item.length;
    return left > 0;
  });
  const rest = items.length - shown.length;
  return list(null, rest > 0 ? [...shown, `and ${rest} more: ${code(command)} lists them all`] : shown).flat();
}

function memberLine({ result, ending, endedAt }: Member): string {
  if (ending === null || endedAt === null) return `• *${placeText(result)}*: ${findingText(result, SLACK)}`;
  return `• ${placeText(result)}: ${ENDINGS[ending].icon} ${ENDINGS[ending].name} ${when(endedAt, result.zone)}`;
}

function blindBody(results: readonly Result[], command: string): KnownBlock[] {
  const feeds = [...new Set(results.map(({ feed }) => feed))].map((feed) => {
    const own = results.filter((result) => result.feed === feed);
    const shows = own.flatMap(({ show }) => show ?? []).join(', ');
    return `• *${feed}* (${code(own[0]?.table ?? '')})${shows && `: ${clipped(escaped(shows), 600)}`}`;
  });
  const contact = contactField(results);
  return [
    section(`Nobody would hear if ${results.length === 1 ? 'this' : 'these'} went stale:`),
    ...shortList(feeds, command),
    ...(results[0] && feeds.length === 1 ? reasons(results[0]) : []),
    ...(contact.length > 0 ? [fields(contact)] : []),
  ];
}

/** The fault in one line for a notification, and as a headline with the facts under it. */
export function describeFault(
  incident: Incident,
  command: string,
): { summary: string; title: string; body: KnownBlock[] } {
  const results = resultsOf(incident);
  const [worst] = results;
  if (!worst) throw new Error(`Incident ${incident.id} has no checks`);
  if (incident.kind === 'stale' && incident.members.length === 1) {
    return {
      summary: dotted(verdictText(worst, SLACK), placeText(worst)),
      title: headline(worst),
      body: context(worst),
    };
  }
  if (incident.kind === 'unknown') {
    const summary = `${STATUS_NAMES.unknown} ${incidentSubject(incident)}`;
    const error = escaped(worst.error ?? '');
    return {
      summary: `${summary}. ${error}`,
      title: `${ICONS.unknown} *${summary}*\n${error}`,
      body: blindBody(results, command),
    };
  }
  const ended = incident.members.filter(({ endedAt }) => endedAt !== null);
  const members = [...results.flatMap((result) => memberFor(incident, result) ?? []), ...ended];
  const summary = `Stale: ${worst.feed} for ${ended.length > 0 ? `${results.length} of ` : ''}${countText(incident.members.length, 'show')}`;
  const body = [
    ...shortList(members.map(memberLine), `${command} ${worst.feed}`),
    ...reasons(worst),
    fields([`*Table*\n${code(worst.table)}`, loadsField(worst), ...contactField(results)]),
  ];
  return { summary, title: `${ICONS.stale} *${summary}*`, body };
}

function endedMessage(incident: Incident, around: MessageContext): Message {
  const { members } = incident;
  const ending = members.find((member) => member.ending !== 'recovered')?.ending ?? 'recovered';
  const mixed = members.some((member) => member.ending !== ending);
  const { icon, name } = mixed ? { icon: ICONS.idle, name: 'Ended' } : ENDINGS[ending];
  const lasted = Math.max(...members.map(({ since, endedAt }) => (endedAt ?? since) - since));
  const text = `${name}: ${incidentSubject(incident)}, after ${durationText(lasted)}`;
  const [only] = members.length === 1 || incident.kind === 'unknown' ? members : [];
  const state = stateText(incident, around.snoozes);
  const was =
    only && dotted(`It was: ${findingText(only.result, SLACK)}`, members.length === 1 && code(only.result.table));
  return {
    text,
    blocks: [
      section(lines(`${icon} *${text}*`, state)),
      ...(only ? [] : shortList(members.map(memberLine), around.command)),
      ...smallPrint(lines(was, buggyText(incident, around), trailText(incident))),
      ...incidentButtons(incident),
    ],
  };
}

/** Unknown never resolves an incident, but the reader should know that its facts are no longer current. */
export function blindText(incident: Incident): string | null {
  const blind = incident.kind === 'stale' && openMembers(incident).find(({ latest }) => latest.status === 'unknown');
  return blind ? `${ICONS.unknown} It cannot be checked at present: ${escaped(blind.latest.error ?? '')}` : null;
}

/** An incident's one top-level message, as it stands now. */
export function incidentMessage(incident: Incident, around: MessageContext): Message {
  if (!isOpen(incident)) return endedMessage(incident, around);
  const { summary, title, body } = describeFault(incident, around.command);
  const results = resultsOf(incident);
  const state = lines(stateText(incident, around.snoozes), blindText(incident), buggyText(incident, around));
  const asOf = `Figures as of ${when(Math.max(...results.map(lastReadAt)), zoneOf(incident))}`;
  return {
    text: dotted(summary, ownersOf(results)),
    blocks: [
      section(title),
      ...(state ? [section(state)] : []),
      ...body,
      ...incidentButtons(incident),
      ...smallPrint(lines(incident.events.length > 1 && trailText(incident), asOf)),
    ],
  };
}
