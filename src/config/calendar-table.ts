import { type Info, parse } from 'csv-parse/sync';
import { CALENDAR_COLUMNS, type CalendarRow, MOST_EDITIONS, type ReadEditions, readEditions } from './editions.js';
import { nearest, type Problem } from './problems.js';

/** A line of a CSV file or a row of a query's result. */
export interface TableLine {
  cells: readonly string[];
  line: number;
}

const REQUIRED = ['show', 'opens', 'closes'];
const SYNONYMS: Record<string, string> = {
  start_date: 'opens',
  end_date: 'closes',
  time_zone: 'timezone',
  tz: 'timezone',
};

function columnName(header: string): string {
  const name = header
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, '_');
  return Object.hasOwn(SYNONYMS, name) ? (SYNONYMS[name] ?? name) : name;
}

/** Extra columns are the keeper's own business, unless one looks like a slip for a column that is absent. */
function headerProblems(names: readonly string[]): string[] {
  const absent = CALENDAR_COLUMNS.filter((name) => !names.includes(name));
  const slips = names.flatMap((name, index) => {
    if (CALENDAR_COLUMNS.includes(name)) return names.indexOf(name) < index ? [`Column "${name}" appears twice.`] : [];
    const meant = /zone|(^|_)tz/.test(name)
      ? absent.find((each) => each === 'timezone')
      : name.length > 4 && nearest(name, absent);
    return meant && meant.length > 4 ? [`Column "${name}" is not known. Did you mean "${meant}"?`] : [];
  });
  const missing = REQUIRED.filter((name) => absent.includes(name));
  return [...slips, ...missing.map((name) => `Column "${name}" is missing. A calendar needs show, opens and closes.`)];
}

export function readCalendarTable(file: string, header: TableLine, body: TableLine[], homeZone: string): ReadEditions {
  const names = header.cells.map(columnName);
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
  return readEditions(rows, homeZone);
}

const DELIMITERS = [',', ';', '\t', '|'];

export function readCalendarCsv(file: string, text: string, homeZone: string): ReadEditions {
  // The header is the first line that names two calendar columns; it also settles the delimiter.
  const lines = text.split(/\r\n|\n|\r/);
  const splitsIntoColumns = (line: string, delimiter: string): boolean =>
    line.split(delimiter).filter((cell) => CALENDAR_COLUMNS.includes(columnName(cell.replaceAll('"', '')))).length > 1;
  const start = lines.findIndex((line) => DELIMITERS.some((delimiter) => splitsIntoColumns(line, delimiter)));
  const fail = (line: number | null, message: string): ReadEditions => ({
    editions: [],
    problems: [{ file, line, message }],
  });
  if (start < 0) return fail(null, 'Has no header. Start it with: show,edition,opens,closes,timezone');
  try {
    const records = parse(lines.slice(start).join('\n'), {
      delimiter: DELIMITERS.find((delimiter) => splitsIntoColumns(lines[start] ?? '', delimiter)),
      info: true,
      trim: true,
      relax_quotes: true,
      relax_column_count: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
    }) as unknown as { record: string[]; info: Info }[];
    const [header, ...body] = records.map(({ record, info }) => ({ cells: record, line: start + info.lines }));
    if (!header || body.length === 0) return fail(start + 1, 'Has no editions under its header. Add a line for each.');
    return readCalendarTable(file, header, body, homeZone);
  } catch (error) {
    const { lines: line = 1, code } = error as { lines?: number; code?: string };
    if (!code) throw error;
    return fail(start + line, 'Is not valid CSV. Look for an unclosed quotation mark on or above this line.');
  }
}
