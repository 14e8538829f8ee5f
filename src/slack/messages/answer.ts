import { STATUS_NAMES, stageText, verdictText } from '../../freshness/explain.js';
import { type Result, STATUSES } from '../../freshness/result.js';
import type { Instant } from '../../freshness/time.js';
import { countText, durationText } from '../../freshness/words.js';
import type { Selection } from '../../monitor/names.js';
import type { Overview, Standing } from '../../monitor/status.js';
import { list, type Message, paginate, say, section, smallPrint } from './blocks.js';
import { BUGGY, context, headline, snoozeText, standingLine } from './facts.js';
import { stateText } from './incident-state.js';
import { checkName, dotted, escaped, ICONS, lines, placeText, SLACK, subjectText, when } from './text.js';

export const HELP: Message = say(
  lines(
    '*Is the data fresh?*',
    '`/fresh` every check, worst first',
    '`/fresh registrations` one feed, or `/fresh spring-expo` one show',
    '`/fresh registrations spring-expo` one check, in full',
    '`/fresh registrations spring-expo yesterday` was it sound that day, and how many rows came? Also `monday` or `2027-03-01`',
    '*Triage*',
    '`/fresh snooze registrations spring-expo 4h vendor upgrade` no pages during planned work; the show is optional',
    '`/fresh unsnooze registrations` ends that early, and `/fresh snoozes` lists them',
    '`/fresh buggy` checks whose pages nobody acts on',
    '`/fresh calendar` changes of dates, and data that contradicts them',
    '`/fresh digest` and `/fresh report` as they stand now',
    'Names work in any order, and their first letters are enough. Only you see an answer until you share it.',
  ),
);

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
  const times = standings.filter(({ doubt }) => doubt !== 'unchecked').map(({ result }) => result.checkedAt);
  return times.length === 0 ? 'Not checked yet' : `Last checked ${durationText(now - Math.min(...times))} ago`;
}

function checkAnswer(standing: Standing, { at, incidents }: Overview): Message {
  const { result, snooze, buggy, incidentId } = standing;
  const incident = incidents.find(({ id }) => id === incidentId);
  const state = lines(
    incident &&
      (stateText(incident, []) ||
        (!snooze && `:bell: Paged ${when(incident.openedAt, result.zone)}; nobody has answered`)),
    snooze?.reason && `:no_bell: ${snoozeText(snooze, result.zone)}`,
    buggy && `${BUGGY}. See \`/fresh buggy\`.`,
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

export function tallyText(standings: readonly Standing[]): string {
  const counts = STATUSES.flatMap((status) => {
    const count = standings.filter(({ result }) => result.status === status).length;
    return count > 0 ? `${count} ${status === 'unknown' ? 'unknown' : STATUS_NAMES[status].toLowerCase()}` : [];
  });
  return counts.join(', ');
}

export function stoppedWarning(standings: readonly Standing[]): string | null {
  const stopped = standings.filter(({ doubt }) => doubt === 'sweeps_stopped').length;
  return stopped > 0
    ? `${ICONS.warning} *Sweeps have stopped for ${countText(stopped, 'check')}.* Nothing here can vouch for them; look at the bot's log.`
    : null;
}

export function statusAnswer(overview: Overview, { feed, show }: Selection): Message[] {
  const { standings, at } = overview;
  const [worst] = standings;
  if (!worst) return [];
  if (standings.length === 1 && (feed || show)) return [checkAnswer(worst, overview)];
  const scope = feed ?? (show ? placeText(worst.result) : 'All checks');
  const text = `${scope}: ${tallyText(standings)}`;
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
