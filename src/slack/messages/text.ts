import { stageText, type Voice } from '../../freshness/explain.js';
import type { CheckId, Result } from '../../freshness/result.js';
import { type Instant, SECOND } from '../../freshness/time.js';
import type { Status } from '../../freshness/verdict.js';
import { editionTitle, timeText } from '../../freshness/words.js';
import { VIA_PAGERDUTY } from '../../triage/pager.js';

const LOOKALIKES: Record<string, string> = { '*': '∗', _: '＿', '~': '∼', '`': 'ˋ' };

function entities(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** Other people's text, on one line, unable to mention anyone, link anywhere or change the formatting. */
export function escaped(text: string): string {
  // Slack has no escape for its markers. An underscore inside a word is no marker, and is left alone.
  const markers = /[*~`]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
  return entities(text.replace(/\s+/g, ' ')).replace(markers, (marker) => LOOKALIKES[marker] ?? marker);
}

export function code(text: string): string {
  return `\`${entities(text.replace(/\s+/g, ' ').replaceAll('`', 'ˋ'))}\``;
}

export function link(url: string, label: string): string {
  return `<${entities(url).replaceAll('|', '%7C')}|${label}>`;
}

export function mention(id: string): string {
  if (id.startsWith(VIA_PAGERDUTY)) return `${escaped(id.slice(VIA_PAGERDUTY.length))} in PagerDuty`;
  return id.startsWith('S') ? `<!subteam^${id}>` : `<@${id}>`;
}

/** Slack shows it in the reader's own zone. */
export function when(at: Instant, zone: string): string {
  return `<!date^${Math.max(0, Math.floor(at / SECOND))}^{date_short_pretty} {time}|${timeText(at, zone)}>`;
}

export const SLACK: Voice = { time: when, text: escaped };

/** Shapes differ as well as colours, and a word always stands beside them. */
export const ICONS: Record<Status, string> = {
  stale: ':red_circle:',
  unknown: ':grey_question:',
  warning: ':warning:',
  fresh: ':white_check_mark:',
  idle: ':zzz:',
};

export function dotted(...parts: (string | null | undefined | false)[]): string {
  return parts.filter(Boolean).join(' · ');
}

export function lines(...parts: (string | null | undefined | false)[]): string {
  return parts.filter(Boolean).join('\n');
}

/** As typed after /fresh. */
export function checkName({ feed, show }: CheckId): string {
  return escaped(show === null ? feed : `${feed} ${show}`);
}

/** "Spring Expo 2027" */
function editionName({ showName, edition }: Result): string | null {
  if (showName === null) return null;
  return escaped(editionTitle(showName, edition));
}

/** "Spring Expo 2027 · 42 days to open" */
export function placeText(result: Result): string {
  return dotted(editionName(result), stageText(result));
}

/** "registrations for Spring Expo 2027" */
export function subjectText(result: Result): string {
  const edition = editionName(result);
  return edition ? `${result.feed} for ${edition}` : result.feed;
}

/** Shortens mrkdwn without cutting an entity, a token or a character in two. */
export function clipped(text: string, most: number): string {
  if (text.length <= most) return text;
  return `${text.slice(0, most - 1).replace(/<[^>]*$|&[a-z]*$|[\uD800-\uDBFF]$/, '')}…`;
}
