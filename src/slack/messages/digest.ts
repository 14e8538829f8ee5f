import { tallyText } from '../../freshness/result.js';
import { dayOf } from '../../freshness/time.js';
import { countText, dayText, durationText } from '../../freshness/words.js';
import type { Blip, Digest, Tightening } from '../../monitor/reports/digest.js';
import type { Standing } from '../../monitor/reports/status.js';
import type { Incident } from '../../triage/incident.js';
import { stoppedWarning } from './answer.js';
import { type Group, header, list, type Message, paginate, say, section, smallPrint } from './blocks.js';
import { calendarList } from './calendar.js';
import { BUGGY, context, headline, standingLine } from './facts.js';
import { incidentSubject, stateText } from './incident-state.js';
import { snoozeList } from './snoozes.js';
import { checkName, dotted, escaped, ICONS, lines, when } from './text.js';

/** More than this is no longer read over a coffee; the rest get a line each. */
const MOST_IN_FULL = 10;

function inFull({ result, buggy }: Standing): Group {
  return [{ type: 'divider' }, section(lines(headline(result), buggy && BUGGY)), ...context(result)];
}

function incidentLine(incident: Incident, zone: string): string {
  const state = stateText(incident, []).split('\n')[0] || 'nobody has taken it';
  return `• *${incidentSubject(incident)}*, since ${when(incident.openedAt, zone)} · ${state}`;
}

/** A feed that could not be read is one line, however many shows it has. */
function blipLines(blips: readonly Blip[], zone: string): string[] {
  const texts = blips.map((blip) => {
    const [lasted, ended] = [durationText(blip.lasted), when(blip.lastEnded, zone)];
    if (blip.status === 'unknown') return `• *${blip.feed}*: could not be checked for ${lasted}, until ${ended}`;
    const times = blip.spells > 1 ? ` ${blip.spells} times,` : '';
    return `• *${checkName(blip)}*: stale${times} for ${lasted}, then ${blip.excused ? 'no longer expected' : 'recovered'} ${ended}`;
  });
  return [...new Set(texts)];
}

function trickleLine({ rows, against, low, high, ...check }: Digest['trickles'][number]): string {
  const range = low === high ? low : `${low} to ${high}`;
  const basis = against === 'days' ? 'a day in the week before' : 'in earlier editions at the same days to open';
  return `• *${checkName(check)}*: a trickle of ${countText(rows, 'row')} yesterday, against ${range} ${basis}`;
}

function tighteningLine({ at, zone, before, within, ...check }: Tightening): string {
  const change =
    before === null ? `starts at ${durationText(within)}` : `${durationText(before)} → ${durationText(within)}`;
  return `• *${checkName(check)}*: ${change} on ${dayText(dayOf(at, zone))}`;
}

/** Checks that cannot be read for one and the same reason need it told once. */
function firstOfEachFault(attention: readonly Standing[]): Standing[] {
  const errors = new Set<string>();
  return attention.filter(({ result: { error } }) => error === null || (!errors.has(error) && errors.add(error)));
}

export function digestMessages(digest: Digest): Message[] {
  const { attention, zone, fresh, idle } = digest;
  const well = dotted(fresh > 0 && `${fresh} fresh`, idle > 0 && `${idle} idle`).replace(' · ', ', ');
  const full = firstOfEachFault(attention).slice(0, MOST_IN_FULL);
  const rest = attention.filter((standing) => !full.includes(standing));
  const unwatched = `${ICONS.warning} Showfresh was not watching for ${durationText(digest.unwatched)} of the time covered.`;
  const news = [
    ...list(null, digest.unwatched > 0 ? [unwatched] : []),
    ...list(
      '*Open incidents*',
      digest.incidents.map((incident) => incidentLine(incident, zone)),
    ),
    ...list('*Since the last digest*', blipLines(digest.blips, zone)),
    ...calendarList('Calendar', digest.calendar),
    ...list('*Arrived, but worth a look*', [
      ...digest.loadNotes.map(({ feed, text }) => `• *${feed}*: ${escaped(text)}`),
      ...digest.trickles.map(trickleLine),
    ]),
    ...snoozeList('*Snoozed*', digest.snoozes, zone),
    ...list('*Tightening this week*', digest.tightening.map(tighteningLine)),
  ];
  if (attention.length === 0 && news.length === 0) {
    return [say(`${ICONS.fresh} *Daily digest:* all quiet${well ? `; ${well}` : ''}.`)];
  }
  const summary =
    attention.length > 0
      ? `${countText(attention.length, 'check')} to look at: ${tallyText(attention.map(({ result }) => result))}`
      : 'Nothing is stale now';
  return paginate(`Daily digest: ${summary}`, [
    [
      header(`Daily digest, ${dayText(dayOf(digest.at, zone))}`),
      section(lines(stoppedWarning(attention), `*${summary}*`)),
      ...smallPrint(well),
    ],
    ...full.map(inFull),
    ...(full.length > 0 && news.length + rest.length > 0 ? [[{ type: 'divider' as const }]] : []),
    ...news,
    ...list(
      '*Also to look at*',
      rest.map((standing) => standingLine(standing, checkName(standing.result))),
    ),
  ]);
}
