import { calendarFindings } from '../config/calendar-references.js';
import { readCalendarCsv, readCalendarTable } from '../config/calendar-table.js';
import type { Config, Feed } from '../config/config.js';
import { MOST_EDITIONS } from '../config/editions.js';
import { type Calendar, calendarOf } from '../freshness/calendar.js';
import type { CalendarFinding } from '../freshness/calendar-findings.js';
import { foldedKey, foldedName } from '../input/csv-header.js';
import { refuse } from '../input/problems.js';
import { readBytes, readCalendarFile } from '../input/text-file.js';
import type { Sources } from '../sources/open.js';
import { SourceError } from '../sources/source.js';
import type { Portfolio } from './checks.js';
import type { Evaluation } from './evaluate.js';

/** The config's calendar, after running its query if it has one. */
export async function readCalendar(config: Config, sources: Sources): Promise<Calendar> {
  if ('editions' in config.calendar) return calendarOf(config.calendar.editions);
  const { source, query } = config.calendar;
  const path = ['calendar', 'query'];
  const { columns, rows } = await sources
    .named(source)
    .table(query, MOST_EDITIONS + 1)
    .catch((error: unknown) => {
      if (!(error instanceof SourceError)) throw error;
      if (error.sourceDown) throw new SourceError(`The calendar's query cannot be run. ${error.message}`, true);
      return refuse([config.locate({ path, message: error.message })]);
    });
  const body = rows.map((cells, index) => ({ cells, line: index + 1 }));
  const { editions, problems } = readCalendarTable('', { cells: columns, line: 0 }, body, config);
  const calendar = calendarOf(editions);
  const findings =
    problems.length > 0
      ? problems.map(({ line, message }) => ({ path, message: line ? `row ${line}: ${message}` : message }))
      : calendarFindings(config.feeds, calendar);
  if (findings.length > 0) refuse(findings.map(config.locate));
  return calendar;
}

const lastParsed = new WeakMap<Config, { bytes: Buffer; calendar: Calendar }>();

/** As it stands now, where `readCalendar` gives a file as it was when the config was loaded. */
export async function rereadCalendar(config: Config, sources: Sources): Promise<Calendar> {
  const file = 'file' in config.calendar && config.calendar.file;
  if (!file) return readCalendar(config, sources);
  const [known, bytes] = [lastParsed.get(config), readBytes(file)];
  if (known?.bytes.equals(bytes)) return known.calendar;
  const { editions, problems } = readCalendarCsv(file, readCalendarFile(file, bytes), config);
  if (problems.length > 0) refuse(problems);
  const calendar = calendarOf(editions);
  const findings = calendarFindings(config.feeds, calendar);
  if (findings.length > 0) refuse(findings.map(config.locate));
  lastParsed.set(config, { bytes, calendar });
  return calendar;
}

const MOST_NAMED = { besideKnownShows: 20, alone: 3 };

/** Shows that have rows and no check. A feed that lists its shows has said that it ignores the rest. */
export function showsNotInCalendar(
  feed: Feed,
  { answered }: Evaluation,
  { config, calendar }: Portfolio,
): CalendarFinding[] {
  const inFiles = 'files' in (config.sources.get(feed.source) ?? {});
  if (feed.shows || !answered) return [];
  const { keys } = answered.reading;
  const known = new Set([...calendar.values()].flat().map(({ key }) => (inFiles ? foldedKey(key) : key)));
  const strangers = keys.filter((key) => !known.has(inFiles ? foldedKey(key) : key)).sort();
  const finding = (show: string | null, what: string, hint: string = ''): CalendarFinding => ({
    kind: 'show_not_in_calendar',
    feed: feed.name,
    show,
    text: `${feed.table} has rows for ${what} missing from the calendar, so ${feed.name} does not check them.${hint}`,
  });
  // So many suggest that show_column is some other column, whose contents must not be printed.
  if (strangers.length > MOST_NAMED[strangers.length < keys.length ? 'besideKnownShows' : 'alone'])
    return [finding(null, `${strangers.length} shows that are`)];
  if (strangers.length === 0) return [];
  const seen = new Set<string | null>(keys);
  const unseen = [...known].filter((key) => key !== null && !seen.has(key));
  return strangers.map((show) => {
    const meant = unseen.find((key) => foldedName(key ?? '') === foldedName(show));
    const hint = meant ? ` The calendar has "${meant}", which gets no rows: spell them alike.` : '';
    return finding(show, `"${show.slice(0, 100)}", which is`, hint);
  });
}
