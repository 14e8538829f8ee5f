import { DAY, type Duration, iso, toWall } from '../../freshness/time.js';
import type { Status } from '../../freshness/verdict.js';
import { countText, daysToOpenText, dayText, durationText, editionTitle } from '../../freshness/words.js';
import type { PastDay, Stretch } from '../../monitor/reports/past-day.js';
import { type Group, type Message, paginate, section, smallPrint } from './blocks.js';
import { dotted, escaped, ICONS, lines } from './text.js';

const MOST_STRETCHES = 12;

const TROUBLES = new Map<Status | null, string>([
  ['stale', 'Stale'],
  ['unknown', 'Could not be checked'],
  [null, 'Nobody was watching'],
]);

function verdict({ stretches, soFar }: PastDay): { icon: string; text: string } {
  const time = (...statuses: (Status | null)[]): Duration =>
    stretches.reduce((sum, { status, from, until }) => sum + (statuses.includes(status) ? until - from : 0), 0);
  const [stale, blind, sound] = [time('stale'), time('unknown', null), time('fresh', 'warning')];
  const allDay = soFar ? 'so far today' : 'all day';
  if (stale > 0) return { icon: ICONS.stale, text: `Not sound: stale for ${durationText(stale)}` };
  if (stretches.every(({ status }) => status === null)) {
    return { icon: ICONS.unknown, text: 'Cannot say: nobody was watching that day' };
  }
  if (blind > 0) return { icon: ICONS.unknown, text: `Cannot vouch for it: ${durationText(blind)} went unobserved` };
  return sound > 0
    ? { icon: ICONS.fresh, text: `Sound ${allDay}` }
    : { icon: ICONS.idle, text: `Idle ${allDay}: nothing was due` };
}

function stretchLine({ status, from, until }: Stretch, { zone, day }: PastDay): string {
  const clock = (at: number): string =>
    toWall(at, zone) >= (day + 1) * DAY ? '24:00' : iso(toWall(at, zone)).slice(11, 16);
  return `• ${TROUBLES.get(status)} ${clock(from)}–${clock(until)}`;
}

function countLines({ counts, soFar }: PastDay): string {
  if ('error' in counts) return `Rows could not be counted: ${escaped(counts.error)}`;
  const [own, ...earlier] = counts;
  const others = earlier.map(
    ({ edition, day, rows }) => `• ${escaped(edition ?? '')}: ${countText(rows, 'row')} (${dayText(day)})`,
  );
  return lines(
    `*${countText(own?.rows ?? 0, 'row')}* ${soFar ? 'so far' : 'that day'}`,
    others.length > 0 && `Earlier editions at the same days to open${soFar ? ', whole day' : ''}:`,
    ...others,
  );
}

function placeOf({ feed, edition, day }: PastDay): string {
  const days = edition && (day > edition.closes ? 'after the close' : daysToOpenText(edition.opens - day));
  return dotted(feed, edition && escaped(editionTitle(edition.name, edition.edition)), dayText(day), days);
}

function dayGroup(past: PastDay): Group {
  const { icon, text } = verdict(past);
  const troubles = past.stretches.filter(({ status }) => TROUBLES.has(status));
  const more = troubles.length - MOST_STRETCHES;
  const listed =
    past.stretches.length > 1 ? troubles.slice(0, MOST_STRETCHES).map((each) => stretchLine(each, past)) : [];
  return [
    section(lines(`${icon} *${text}*`, placeOf(past), ...listed, more > 0 && `and ${more} more`)),
    section(countLines(past)),
    ...smallPrint(`The day and its times are in ${past.zone}.`),
  ];
}

export function pastDayAnswer(days: readonly PastDay[]): Message[] {
  const [first] = days;
  const text =
    first && days.length === 1 ? dotted(verdict(first).text, placeOf(first)) : `A day of ${days.length} checks`;
  return paginate(text, days.map(dayGroup));
}
