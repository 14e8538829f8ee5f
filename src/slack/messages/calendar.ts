import type { CalendarFinding } from '../../freshness/calendar-findings.js';
import { countText } from '../../freshness/words.js';
import { type Group, list, type Message, paginate, say } from './blocks.js';
import { escaped, ICONS } from './text.js';

export function calendarList(title: string, findings: readonly CalendarFinding[]): Group[] {
  const items = findings.map(
    ({ kind, text }) => `${kind === 'changed' ? ':calendar:' : ICONS.warning} ${escaped(text)}`,
  );
  return list(`*${title}*`, [...new Set(items)]);
}

export function calendarMessages(title: string, findings: readonly CalendarFinding[]): Message[] {
  return paginate(`${title}: ${escaped(findings[0]?.text ?? '')}`, calendarList(title, findings));
}

export function calendarAnswer(findings: readonly CalendarFinding[], shows: number): Message[] {
  return findings.length > 0
    ? calendarMessages('Calendar', findings)
    : [
        say(
          `${ICONS.fresh} *Calendar:* ${countText(shows, 'show')}, no changes this week, and nothing in the data contradicts it.`,
        ),
      ];
}
