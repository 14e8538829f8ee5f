import type { KnownBlock } from '@slack/types';
import { briefText, causeText, paceText, verdictText } from '../../freshness/explain.js';
import type { Note } from '../../freshness/reading.js';
import { ageOf, type Result } from '../../freshness/result.js';
import { durationText } from '../../freshness/words.js';
import type { Standing } from '../../monitor/reports/status.js';
import type { Snooze } from '../../triage/snooze.js';
import { fields, section, smallPrint } from './blocks.js';
import { code, dotted, escaped, ICONS, lines, link, mention, placeText, SLACK, when } from './text.js';

export const BUGGY = ':beetle: Flagged as buggy';

/** The answer first, then whose it is. */
export function headline(result: Result): string {
  const place = placeText(result);
  // A stale check's sentence names its feed; the others' do not.
  const subject = result.status === 'stale' || result.status === 'warning' ? place : dotted(result.feed, place);
  return lines(`${ICONS[result.status]} *${verdictText(result, SLACK)}*`, subject);
}

function newestRowText(result: Result): string {
  const { lastEventAt, dueAt, checkedAt, zone, status, missedLoads, window } = result;
  const age = ageOf(result);
  if (lastEventAt === null || age === null) return 'None for this edition';
  const overdue = status === 'stale' && !missedLoads && dueAt !== null && `${durationText(checkedAt - dueAt)} overdue`;
  // With missed loads the headline is about those, so the rows' own figures go here.
  const figures = missedLoads && `${durationText(age)} old, expected within ${durationText(window ?? 0)}`;
  return lines(when(lastEventAt, zone), overdue, figures);
}

export function loadsField({ loads, zone }: Result): string {
  const title = loads.times.length === 1 ? '*Last load*' : '*Last loads*';
  return lines(title, ...loads.times.map((at) => when(at, zone)), loads.times.length === 0 && 'None known');
}

export function ownersOf(results: readonly Result[]): string {
  return [...new Set(results.flatMap(({ owner }) => owner ?? []))].slice(0, 20).map(mention).join(' ');
}

export function contactField(results: readonly Result[]): string[] {
  const runbook = results.find((result) => result.runbook)?.runbook;
  const owners = ownersOf(results);
  const text = lines(owners && '*Owner*', owners, runbook && link(runbook, 'Open the runbook'));
  return text ? [text] : [];
}

/** It changes whom to call, so it is no small print. */
function isDoubt({ kind }: Note): boolean {
  return kind === 'calendar_may_be_wrong';
}

export function reasons(result: Result): KnownBlock[] {
  const cause = causeText(result);
  const doubt = result.notes.find(isDoubt);
  const text = lines(
    paceText(result),
    cause && `*Likely cause:* ${cause}`,
    doubt && `:warning: ${escaped(doubt.text)}`,
    result.why && `*Why it matters:* ${escaped(result.why)}`,
  );
  return text ? [section(text)] : [];
}

/** All that it takes to decide about one check, below its headline. */
export function context(result: Result): KnownBlock[] {
  const read = result.status !== 'unknown' && result.idle?.reason !== 'no_edition';
  return [
    ...reasons(result),
    fields([
      `*Table*\n${code(result.table)}`,
      ...(read ? [`*Newest row*\n${newestRowText(result)}`, loadsField(result)] : []),
      ...contactField([result]),
    ]),
    ...smallPrint(lines(...result.notes.filter((note) => !isDoubt(note)).map(({ text }) => escaped(text)))),
  ];
}

export function snoozeText({ by, until, reason }: Snooze, zone: string): string {
  return `Snoozed by ${mention(by)} until ${when(until, zone)}${reason ? `: ${escaped(reason)}` : ''}`;
}

/** A check in one line. @param name What tells it from the others in its list. */
export function checkLine(result: Result, name: string): string {
  return `${ICONS[result.status]} *${name}* · ${briefText(result, SLACK)}`;
}

export function standingLine({ result, buggy, snooze }: Standing, name: string): string {
  return dotted(checkLine(result, name), snooze && `snoozed until ${when(snooze.until, result.zone)}`, buggy && BUGGY);
}
