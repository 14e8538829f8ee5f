import type { Header } from '../../input/csv-header.js';
import { stampOrNull } from '../../input/dates.js';
import { FileError, type RecordVisitor } from './records.js';

// Records that are not one row each: a footer, and several rows that a quotation mark has joined.

const FOOTER =
  /^((grand )?totals?|as of|(report|run|export) date|(report )?(exported|generated|printed|downloaded|created|run)( at| on| by .*|(?=:)))[:\s]*$/i;
const MOST_FOOTER_LINES = 10;

/** The few words before its time, if a line has nothing else. */
function labelOf(cells: readonly string[], clock: number): string | null {
  const [label, time, more] = cells.filter((cell) => cell !== '');
  return label && time === cells[clock] && more === undefined && !/[\d@]/.test(label) ? label.trim() : null;
}

function holdsSeveralRows(cells: readonly string[], { delimiter, names }: Header, clock: number): boolean {
  if (!cells.some((cell) => cell.includes('\n'))) return false;
  const lines = cells
    .join(delimiter)
    .split('\n')
    .map((line) => line.split(delimiter));
  return lines.filter((line) => line.length >= names.length && stampOrNull(line[clock] ?? '')).length > 1;
}

/** Whatever its language, a footer is a label and a time, set apart as the rows are not, and followed by no row. */
function withoutLabelledEnding(clock: number, visit: RecordVisitor): RecordVisitor {
  const held: Parameters<RecordVisitor>[] = [];
  let [underBlank, lastWasUnderBlank, narrowest] = [false, false, Infinity];
  return (cells, row, mayBeCut) => {
    if (!/\d/.test(cells[clock] ?? '')) {
      underBlank ||= cells.every((cell) => cell === '');
      return visit(cells, row, mayBeCut);
    }
    const label = labelOf(cells, clock);
    const narrower = cells.length < narrowest && narrowest < Infinity;
    const apart = (underBlank && !lastWasUnderBlank) || narrower || label?.endsWith(':');
    [underBlank, lastWasUnderBlank] = [false, underBlank];
    held.push([cells, row, mayBeCut]);
    if (label && apart && held.length <= MOST_FOOTER_LINES) return;
    for (const record of held.splice(0)) {
      narrowest = Math.min(narrowest, record[0].length);
      visit(...record);
    }
  };
}

/** Passes on the records that are rows. The time in a footer is the export's, and would make dead data look fresh. */
export function rowsOnly(header: Header, clock: number, hasShows: boolean, visit: RecordVisitor): RecordVisitor {
  // A footer belongs to no show, so there it does no harm.
  const pass = hasShows ? visit : withoutLabelledEnding(clock, visit);
  return (cells, row, mayBeCut) => {
    if (holdsSeveralRows(cells, header, clock))
      throw new FileError(`has a stray quotation mark in row ${row}, which joins it to the rows below`);
    if (!FOOTER.test(cells[0] ?? '')) pass(cells, row, mayBeCut);
  };
}
