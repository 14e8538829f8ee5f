import type { Selection } from '../../checks/names.js';
import { stageText, verdictText } from '../../freshness/explain.js';
import { lastReadAt, type Result, tallyText } from '../../freshness/result.js';
import type { Instant } from '../../freshness/time.js';
import { countText, durationText } from '../../freshness/words.js';
import type { Overview, Standing } from '../../monitor/reports/status.js';
import { list, type Message, paginate, say, section, smallPrint } from './blocks.js';
import { BUGGY, context, headline, snoozeText, standingLine } from './facts.js';
import { stateText } from './incident-state.js';
import { checkName, code, dotted, escaped, ICONS, lines, placeText, SLACK, subjectText, when } from './text.js';

export function helpAnswer(command: string): Message {
  const typed = (words: string): string => code(`${command} ${words}`.trim());
  return say(
    lines(
      '*Is the data fresh?*',
      `${typed('')} every check, worst first`,
      `${typed('registrations')} one feed, or ${typed('spring-expo')} one show`,
      `${typed('registrations spring-expo')} one check, in full`,
      `${typed('registrations spring-expo yesterday')} was it sound that day, and how many rows came? Also \`monday\` or \`2027-03-01\``,
      '*Triage*',
      `${typed('snooze registrations spring-expo 4h vendor upgrade')} no pages during planned work; the show is optional`,
      `${typed('unsnooze registrations')} ends that early, and ${typed('snoozes')} lists them`,
      `${typed('buggy')} checks whose pages nobody acts on`,
      `${typed('calendar')} changes of dates, and data that contradicts them`,
      `${typed('digest')} and ${typed('report')} as they stand now`,
      'Names work in any order, and their first letters are enough. Only you see an answer until you share it.',
    ),
  );
}

function outlookText({ status, dueAt, tier, zone }: Result, snoozed: boolean): string | null {
  if (status === 'unknown') return null;
  const quiet = {
    page: '',
    digest: 'It never pages: it goes in the daily digest.',
    report: 'It never pages: it goes in the weekly report.',
  }[tier];
  if (status === 'stale') return quiet;
  if (dueAt === null) return status === 'idle' ? null : 'As things stand it will not go stale for this edition.';
  const turn = tier === 'page' && !snoozed ? 'pages' : 'turns stale';
  return `If nothing arrives it ${turn} ${when(dueAt, zone)}. ${quiet}`.trim();
}

function ageText(standings: readonly Standing[], now: Instant): string {
  const times = standings.filter(({ doubt }) => doubt !== 'unchecked').map(({ result }) => lastReadAt(result));
  return times.length === 0 ? 'Not checked yet' : `Last checked ${durationText(now - Math.min(...times))} ago`;
}

function checkAnswer(standing: Standing, { at, incidents }: Overview, command: string): Message {
  const { result, snooze, buggy, incidentId } = standing;
  const incident = incidents.find(({ id }) => id === incidentId);
  const state = lines(
    incident &&
      (stateText(incident, []) ||
        (!snooze && `:bell: Paged ${when(incident.openedAt, result.zone)}; nobody has answered`)),
    snooze?.reason && `:no_bell: ${snoozeText(snooze, result.zone)}`,
    buggy && `${BUGGY}. See \`${command} buggy\`.`,
    outlookText(result, snooze !== null && snooze.until > (result.dueAt ?? 0)),
  );
  return {
    text: dotted(verdictText(result, SLACK), subjectText(result)),
    blocks: [
      section(headline(result)),
      ...context(result),
      ...(state ? [section(state)] : []),
      ...smallPrint(ageText([standing], at)),
    ],
  };
}

export function stoppedWarning(standings: readonly Standing[]): string | null {
  const stopped = standings.filter(({ doubt }) => doubt === 'sweeps_stopped').length;
  return stopped > 0
    ? `${ICONS.warning} *Sweeps have stopped for ${countText(stopped, 'check')}.* Nothing here can vouch for them; look at the bot's log.`
    : null;
}

export function statusAnswer(overview: Overview, { feed, show }: Selection, command: string): Message[] {
  const { standings, at } = overview;
  const [worst] = standings;
  if (!worst) return [];
  if (standings.length === 1 && (feed || show)) return [checkAnswer(worst, overview, command)];
  const scope = feed ?? (show ? placeText(worst.result) : 'All checks');
  const text = `${scope}: ${tallyText(standings.map(({ result }) => result))}`;
  const nameOf = ({ result }: Standing): string => {
    if (show) return result.feed;
    const name = feed ? escaped(result.show ?? feed) : checkName(result);
    return feed && result.daysToOpen !== null ? `${name}, ${stageText(result)}` : name;
  };
  const items = standings.map((standing) => standingLine(standing, nameOf(standing)));
  return paginate(text, [
    [section(lines(stoppedWarning(standings), `*${text}*`)), ...smallPrint(ageText(standings, at))],
    ...list(null, items),
  ]);
}
