import { type Info, parse } from 'csv-parse/sync';
import { distance } from 'fastest-levenshtein';
import { CSV_OPTIONS, findHeader, headerName } from '../input/csv-header.js';
import type { Problem } from '../input/problems.js';
import type { Config } from './config.js';
import { CALENDAR_COLUMNS, type CalendarRow, MOST_EDITIONS, type ReadEditions, readEditions } from './editions.js';

/** A line of a CSV file or a row of a query's result. */
export interface TableLine {
  cells: readonly string[];
  line: number;
}

export type Home = Pick<Config, 'timezone' | 'dateOrder'>;

const REQUIRED = ['show', 'opens', 'closes'];
const SYNONYMS: Record<string, string> = {
  start_date: 'opens',
  end_date: 'closes',
  time_zone: 'timezone',
  tz: 'timezone',
  start: 'opens',
  end: 'closes',
  year: 'edition',
  show_name: 'show',
  show_id: 'show',
  on_sale_date: 'on_sale',
};

function columnName(header: string): string {
  const name = headerName(header);
  return Object.hasOwn(SYNONYMS, name) ? (SYNONYMS[name] ?? name) : name;
}

/** Extra columns are the keeper's own business, unless one looks like a slip for a column that is absent. */
function headerProblems(names: readonly string[]): string[] {
  const absent = CALENDAR_COLUMNS.filter((name) => !names.includes(name));
  const slips = names.flatMap((name, index) => {
    if (CALENDAR_COLUMNS.includes(name)) return names.indexOf(name) < index ? [`Column "${name}" appears twice.`] : [];
    const meant = /time_?zone|^(venue_)?zone$|(^|_)tz/.test(name)
      ? absent.find((each) => each === 'timezone')
      : absent.find((each) => distance(name, each) <= (each.length > 7 ? 2 : 1));
    return meant && meant.length > 4 ? [`Column "${name}" is not known. Did you mean "${meant}"?`] : [];
  });
  const missing = REQUIRED.filter((name) => absent.includes(name));
  return [...slips, ...missing.map((name) => `Column "${name}" is missing. A calendar needs show, opens and closes.`)];
}

export function readCalendarTable(file: string, header: TableLine, body: TableLine[], home: Home): ReadEditions {
  // A column under its own name goes before one under a synonym.
  const written = header.cells.map(headerName);
  const names = written.map((name) => (written.includes(columnName(name)) ? name : columnName(name)));
  const problems: Problem[] = headerProblems(names).map((message) => ({ file, line: header.line || null, message }));
  if (body.length > MOST_EDITIONS) problems.push({ file, line: null, message: 'Over the limit of 20,000 editions.' });
  for (const { cells, line } of body) {
    if (cells.slice(names.length).some((cell) => cell.trim())) {
      problems.push({ file, line, message: 'Has more cells than the header. Quote any cell that holds a comma.' });
    }
  }
  if (problems.length > 0) return { editions: [], problems };
  const rows = body.map(
    ({ cells, line }): CalendarRow => ({
      values: Object.fromEntries(
        names.flatMap((name, at) => (CALENDAR_COLUMNS.includes(name) && cells[at]?.trim() ? [[name, cells[at]]] : [])),
      ),
      locate: ({ path, message }) => ({ file, line, message: `${String(path[0])}: ${message}` }),
    }),
  );
  return readEditions(rows, home.timezone, home.dateOrder);
}

export function readCalendarCsv(file: string, text: string, home: Home): ReadEditions {
  const fail = (line: number | null, message: string): ReadEditions => ({
    editions: [],
    problems: [{ file, line, message }],
  });
  const isColumn = (name: string): boolean => CALENDAR_COLUMNS.includes(columnName(name));
  const found = findHeader(text, isColumn);
  if (!found?.names.some(isColumn))
    return fail(null, 'Has no header. Start it with: show,edition,opens,closes,timezone');
  try {
    const records = parse(text, { ...CSV_OPTIONS, delimiter: found.delimiter, from: found.record, info: true });
    const [header, ...body] = (records as unknown as { record: string[]; info: Info }[])
      .filter(({ record }) => record.some((cell) => cell.trim()))
      .map(({ record, info }) => ({ cells: record, line: info.lines }));
    if (!header || body.length === 0)
      return fail(found.record, 'Has no editions under its header. Add a line for each.');
    return readCalendarTable(file, header, body, home);
  } catch (error) {
    const { lines: line = 1, code } = error as { lines?: number; code?: string };
    if (!code) throw error;
    return fail(line, 'Is not valid CSV. Look for an unclosed quotation mark on or above this line.');
  }
}
