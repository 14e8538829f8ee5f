import type { Result } from '../../freshness/result.js';
import type { Duration } from '../../freshness/time.js';
import { countText } from '../../freshness/words.js';
import { LONGEST_SNOOZE, type Snooze } from '../../triage/snooze.js';
import { type Group, list, type Message, paginate, say, smallPrint } from './blocks.js';
import { checkLine, snoozeText } from './facts.js';
import { checkName, escaped, mention } from './text.js';

export function snoozeList(title: string, snoozes: readonly Snooze[], zone: string): Group[] {
  const items = snoozes.map((snooze) => `• *${checkName(snooze)}* · ${snoozeText(snooze, zone)}`);
  return list(title, items);
}

export function snoozesAnswer(snoozes: readonly Snooze[], zone: string): Message[] {
  if (snoozes.length === 0) return [say('Nothing is snoozed.')];
  const text = `${countText(snoozes.length, 'check')} snoozed`;
  return paginate(text, snoozeList(`:no_bell: *${text}*`, snoozes, zone));
}

export function snoozedAnswer(snoozes: readonly Snooze[], asked: Duration, zone: string, command: string): Message[] {
  const text = `Snoozed ${countText(snoozes.length, 'check')}`;
  const cutShort = snoozes.some(({ from, until }) => until - from < Math.min(asked, LONGEST_SNOOZE));
  const why = cutShort ? 'That is sooner than you asked: a snooze ends when its show enters a new phase. ' : '';
  return paginate(text, [
    ...snoozeList(`:no_bell: *${text}*`, snoozes, zone),
    smallPrint(`${why}\`${command} unsnooze\` with the same names ends it early.`),
  ]);
}

export function snoozesEndedMessage(ended: readonly { snooze: Snooze; result: Result }[]): Message[] {
  const [first] = ended;
  if (!first) return [];
  const whose = [...new Set(ended.map(({ snooze }) => `${mention(snooze.by)}: ${escaped(snooze.reason)}`))];
  const text = `Snooze ended on ${ended.length > 1 ? `${first.snooze.feed} for ${ended.length} shows` : checkName(first.snooze)}`;
  const items = ended.map(({ result }) => checkLine(result, checkName(result)));
  return paginate(text, [...list(`:bell: *${text}*`, items), smallPrint(`Set by ${whose.join('; ')}`)]);
}
