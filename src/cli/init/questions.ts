import { isoDay } from '../../freshness/time.js';
import { roleOf } from '../../input/column-roles.js';
import { headerName } from '../../input/csv-header.js';
import { readDay } from '../../input/dates.js';
import { suggest } from '../../input/problems.js';
import { BadValue, readZone } from '../../input/values.js';
import { type Columns, likelyFeeds, proposedTimes } from '../../setup/init/columns.js';
import { type Draft, isZoneless } from '../../setup/init/draft.js';
import type { CalendarLine } from '../../setup/init/starter.js';
import { type Outline, SourceError } from '../../sources/source.js';
import { printable } from '../table.js';
import type { Questions } from './terminal.js';

export interface Answers {
  table?: string[];
  showColumn?: string;
  eventTime?: string;
  loadTime?: string;
  timesIn?: string;
}

/** More than this is no longer a short config, or a few questions. */
const MOST = { feeds: 8, listed: 30, datesAsked: 20 };

function pick<T>(typed: string, choices: readonly T[], namesOf: (choice: T) => string[], what: string): T {
  const tests = [(name: string) => name === typed, (name: string) => headerName(name) === headerName(typed)];
  const [found, other] =
    tests.map((is) => choices.filter((each) => namesOf(each).some(is))).find((list) => list.length > 0) ?? [];
  if (found && other) throw new BadValue(`"${typed}" could be ${namesOf(found)[0]} or ${namesOf(other)[0]}.`);
  if (found) return found;
  throw new BadValue(
    `"${typed}" is not ${what}. ${suggest(
      typed,
      choices.map((each) => namesOf(each)[0] ?? ''),
    )}`,
  );
}

export function askTables(questions: Questions, outlines: Outline[], { table }: Answers): Promise<Outline[]> {
  const { possible, likely } = likelyFeeds(outlines);
  if (questions.interactive && !table && possible.length > 0)
    console.error(
      printable(
        `Tables with times: ${possible
          .slice(0, MOST.listed)
          .map((each) => each.table)
          .join(', ')}`,
      ),
    );
  if (!table && likely.length > MOST.feeds)
    console.error(
      `${likely.length} tables look like feeds, and the first ${MOST.feeds} are proposed. Name others with --table.`,
    );
  return questions.ask({
    text: 'Tables to watch',
    flag: ['--table', table?.join(',')],
    proposed: likely
      .slice(0, MOST.feeds)
      .map((each) => each.table)
      .join(', '),
    read(answer) {
      const names = answer.match(/(?:"[^"]*"|[^,])+/g) ?? [];
      if (names.length === 0)
        throw new BadValue('No table that may be read has a column that looks like an event time. Name one.');
      return [
        ...new Set(
          names.map((name) =>
            pick(name.trim(), outlines, (each) => [each.table, each.name], 'a table that may be read'),
          ),
        ),
      ];
    },
  });
}

function columnOf(outline: Outline, isTime: boolean): (answer: string) => string | null {
  const columns = outline.columns.filter(({ time }) => !isTime || time);
  const what = `a ${isTime ? 'timestamp or date ' : ''}column of ${outline.table}`;
  return (answer) => (answer.toLowerCase() === 'none' ? null : pick(answer, columns, ({ name }) => [name], what).name);
}

export async function askTimes(
  questions: Questions,
  outline: Outline,
  answers: Answers,
): Promise<Omit<Columns, 'show'>> {
  const proposed = proposedTimes(outline);
  const readTime = columnOf(outline, true);
  const event = await questions.ask({
    text: `${outline.table}: the column that says when a row happened`,
    flag: ['--event-time', answers.eventTime],
    proposed: proposed.event ?? 'none',
    read: readTime,
  });
  if (event && roleOf(event) === 'load')
    console.error(
      printable(`${event} looks like a load time. If it is one, old rows that are loaded again will look fresh.`),
    );
  const modified = event ? null : proposed.modified;
  const load = await questions.ask({
    text: `${outline.table}: the column that says when it was loaded`,
    flag: ['--load-time', answers.loadTime],
    proposed: (proposed.load !== event && proposed.load) || 'none',
    read: readTime,
  });
  if (event ?? modified ?? load) return { event, modified, load };
  throw new SourceError(
    printable(
      `${outline.table} needs a time column, and none looks like an event's or a load's. Name one with --event-time.`,
    ),
  );
}

export function askShowColumn(
  questions: Questions,
  { outline }: Draft,
  proposed: string | null,
  answers: Answers,
): Promise<string | null> {
  return questions.ask({
    text: `${outline.table}: the column that holds the show`,
    flag: ['--show-column', answers.showColumn],
    proposed: proposed ?? 'none',
    read: columnOf(outline, false),
  });
}

export async function askZoneOf(questions: Questions, draft: Draft, answers: Answers): Promise<string> {
  if (!isZoneless(draft)) return draft.zone;
  return questions.ask({
    text: `${draft.outline.table}: its times carry no zone. The zone that they are in`,
    flag: ['--times-in', answers.timesIn],
    proposed: draft.zone,
    read: readZone,
  });
}

/** Dates are never guessed, since every threshold follows from them. */
export async function askDates(questions: Questions, shows: readonly string[]): Promise<CalendarLine[]> {
  const lines: CalendarLine[] = [];
  let asking = shows.length <= MOST.datesAsked;
  for (const show of shows) {
    const day = (text: string, proposed: string): Promise<string> =>
      questions.ask({
        text,
        proposed,
        read(answer) {
          const date = answer && isoDay(readDay(answer));
          if (date < proposed) throw new BadValue(`That is before it opens on ${proposed}.`);
          return date;
        },
      });
    const opens: string = asking
      ? await day(`${show}: the first day of its next edition (blank to fill in the calendar later)`, '')
      : '';
    asking = opens !== '';
    lines.push({ show, opens, closes: opens && (await day(`${show}: its last day`, opens)) });
  }
  return lines;
}
