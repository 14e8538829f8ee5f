import { countText, daysToOpenText, durationText } from '../../freshness/words.js';
import { adviceFor } from '../../triage/advice.js';
import type { Flag, Strike } from '../../triage/strikes.js';
import {
  ACTIONS,
  actions,
  button,
  type Group,
  list,
  type Message,
  paginate,
  say,
  section,
  smallPrint,
} from './blocks.js';
import { OUTCOME_NAMES } from './incident-state.js';
import { checkName, clipped, code, dotted, escaped, lines, mention, subjectText, when } from './text.js';

/** Their ids must fit in a button's value. */
const MOST_CLEARED_AT_ONCE = 150;

const STILL_PAGES =
  'A flagged check still pages. The flag goes when someone acts on a page, clears it, or changes the expectation or tier.';

function followedText({ at, ended, outcome, snoozed }: Strike): string {
  const answer = outcome ? `closed as ${OUTCOME_NAMES[outcome].toLowerCase()}` : snoozed ? 'snoozed' : 'no answer';
  if (!ended) return `${answer}, and no recovery`;
  return `${answer}; ${ended.ending === 'recovered' ? 'recovered' : 'ended'} ${durationText(ended.at - at)} later`;
}

function strikeLine(strike: Strike, index: number, zone: string): string {
  const { at, daysToOpen, lastEventAt, window } = strike;
  const gap = lastEventAt === null ? 'no rows' : `gap ${durationText(at - lastEventAt)}`;
  const facts = dotted(when(at, zone), daysToOpen !== null && daysToOpenText(daysToOpen), gap);
  return `${index + 1}. ${facts}${window ? ` against ${durationText(window)}` : ''}: ${followedText(strike)}`;
}

function evidence(flag: Flag): Group {
  const advice = adviceFor(flag).map(({ change, text }) => `• *${change}:* ${text}`);
  return [
    section(lines(...flag.strikes.map((strike, index) => strikeLine(strike, index, flag.result.zone)))),
    section(
      `*Proposal:* ${code(flag.proposal.change)} would have avoided ${flag.proposal.avoids} of these ${flag.strikes.length} pages.`,
    ),
    section(lines('*What to weigh*', ...advice)),
  ];
}

function clearButton(flags: readonly Flag[]): Group {
  const ids = flags.slice(0, MOST_CLEARED_AT_ONCE).map(({ id }) => id);
  return actions([
    button(ids.length > 1 ? `Clear ${ids.length} flags` : 'Clear flag', ACTIONS.clearFlag, ids.join(' ')),
  ]);
}

/** Checks that shared their pages are flagged together, on the first one's evidence. */
export function flagsMessage(flags: readonly Flag[]): Message[] {
  const [first] = flags;
  if (!first) return [];
  const subject = flags.length > 1 ? `${first.feed} for ${countText(flags.length, 'show')}` : subjectText(first.result);
  const text = `Buggy check: ${subject} paged three times and nobody acted`;
  const names =
    flags.length > 1 && `${clipped(flags.map(checkName).join(', '), 2000)}\nThe pages of ${checkName(first)}:`;
  return paginate(text, [
    [
      section(lines(`:beetle: *${text}*`, names)),
      ...evidence(first),
      ...clearButton(flags),
      ...smallPrint(STILL_PAGES),
    ],
  ]);
}

export function flagsClearedMessage(flags: readonly Flag[], by: string, reason: string): Message {
  const names = clipped(flags.map(checkName).join(', '), 2000);
  return say(`${mention(by)} cleared the flag on ${names}: ${escaped(reason)}`);
}

export function buggyAnswer(flags: readonly Flag[]): Message[] {
  if (flags.length === 0)
    return [say('No check is flagged. One is flagged when three of its pages go without action.')];
  const text = `${countText(flags.length, 'check')} flagged as buggy`;
  return paginate(text, [
    [section(`:beetle: *${text}*`), ...smallPrint(STILL_PAGES)],
    ...flags.map((flag) => [
      section(`*${subjectText(flag.result)}*, flagged ${when(flag.raisedAt, flag.result.zone)}`),
      ...evidence(flag),
      ...clearButton([flag]),
    ]),
  ]);
}

export function flagList(flags: readonly Flag[], command: string): Group[] {
  const items = flags.map((flag) => `• ${checkName(flag)}, since ${when(flag.raisedAt, flag.result.zone)}`);
  return list(`:beetle: *Buggy checks* (\`${command} buggy\` says what to change)`, items);
}
