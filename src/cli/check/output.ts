import type { CalendarFinding } from '../../freshness/calendar-findings.js';
import { causeText, findingText, PLAIN, paceText, windowText } from '../../freshness/explain.js';
import { ageOf, keyOf, needsAttention, type Result, tallyText } from '../../freshness/result.js';
import { type Duration, type Instant, iso, SECOND } from '../../freshness/time.js';
import { countText, durationText, timeText } from '../../freshness/words.js';
import { printable, tableText } from '../table.js';

export interface Checked {
  at: Instant;
  zone: string;
  /** Worst first. */
  results: Result[];
  calendar: CalendarFinding[];
}

export function checkJson({ at, results, calendar }: Checked): string {
  const seconds = (duration: Duration | null): number | null => duration && Math.floor(duration / SECOND);
  const instant = (time: Instant | null): string | null => (time === null ? null : iso(time));
  const checks = results.map((result) => ({
    feed: result.feed,
    show: result.show,
    edition: result.edition,
    tier: result.tier,
    status: result.status,
    cause: result.cause,
    daysToOpen: result.daysToOpen,
    windowSeconds: seconds(result.window),
    ageSeconds: seconds(ageOf(result)),
    overdueSeconds: result.status === 'stale' && result.dueAt !== null ? seconds(at - result.dueAt) : null,
    lastEventAt: instant(result.lastEventAt),
    dueAt: instant(result.dueAt),
    lastLoads: result.loads.times.map(iso),
    usualRows: result.usualRows && Math.round(result.usualRows),
    summary: findingText(result, PLAIN),
    notes: result.notes,
    error: result.error,
  }));
  return JSON.stringify({ at: iso(at), checks, calendar }, null, 2);
}

function dueText({ status, dueAt, checkedAt }: Result): string | null {
  if (dueAt === null) return null;
  return status === 'stale' ? `${durationText(checkedAt - dueAt)} ago` : `in ${durationText(dueAt - checkedAt)}`;
}

/** What the table has no room for. Checks with the same story share it. */
function details(results: readonly Result[], zone: string): string[] {
  const namesByText = new Map<string, string[]>();
  for (const result of results) {
    const loads = result.status === 'stale' ? result.loads.times.map((at) => timeText(at, zone)).join(', ') : '';
    const story = [
      (needsAttention(result) || result.status === 'idle') && findingText(result, PLAIN),
      paceText(result),
      causeText(result),
      loads && `Last loads: ${loads}`,
      ...result.notes.filter(({ kind }) => kind !== 'calendar_may_be_wrong').map(({ text }) => text),
    ];
    const text = story.flatMap((line) => (line ? `  ${printable(line)}` : [])).join('\n');
    if (text) namesByText.set(text, [...(namesByText.get(text) ?? []), keyOf(result)]);
  }
  return [...namesByText].map(([text, [first = '', ...others]]) => {
    const more = others.length > 2 ? ` and ${others.length} more` : others.map((name) => `, ${name}`).join('');
    return `${printable(first + more)}\n${text}`;
  });
}

export function checkText({ at, zone, results, calendar }: Checked): string {
  const rows = results.map((result) => {
    const age = ageOf(result);
    const { status, feed, show, edition, daysToOpen, cause, tier } = result;
    const window = windowText(result)?.replace(' of open hours', ' open') ?? null;
    const marked = needsAttention(result) ? status.toUpperCase() : status;
    return [
      marked,
      feed,
      show,
      edition,
      daysToOpen,
      age === null ? null : durationText(age),
      window,
      dueText(result),
      cause,
      tier,
    ];
  });
  return [
    tableText(['Status', 'Feed', 'Show', 'Edition', 'To open', 'Age', 'Window', 'Due', 'Cause', 'Tier'], rows),
    ...details(results, zone),
    ...(calendar.length > 0 ? [['Calendar', ...calendar.map(({ text }) => `  ${printable(text)}`)].join('\n')] : []),
    `${countText(results.length, 'check')} at ${timeText(at, zone)}: ${tallyText(results)}`,
  ].join('\n\n');
}
