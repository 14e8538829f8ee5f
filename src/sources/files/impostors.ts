import type { Header } from '../../input/csv-header.js';
import { looksLikeTime } from '../../input/dates.js';
import { FileError, type RecordVisitor } from './records.js';

// Records that are not one row each: a footer, and several rows that a quotation mark has joined.

const FOOTER =
  /^((grand )?totals?|as of|(report|run|export) date|(report )?(exported|generated|printed|downloaded|created|run)( at| on| by .*|(?=:)))[:\s]*$/i;
const MOST_FOOTER_LINES = 10;

/** Nothing but a time and a few words. */
function isBare(cells: readonly string[], clock: number): boolean {
  const [label = '', another] = cells.filter((cell, at) => at !== clock && cell !== '');
  return another === undefined && !/[\d@]/.test(label);
}

function holdsSeveralRows(cells: readonly string[], { delimiter }: Header, clock: number): boolean {
  if (!cells.some((cell) => cell.includes('\n'))) return false;
  const lines = cells.join(delimiter).split('\n');
  return lines.filter((line) => looksLikeTime(line.split(delimiter)[clock]?.trim() ?? '')).length > 1;
}

/** Whatever its language, a footer is bare lines that are set apart from the fuller ones above, and end the file. */
function withoutBareEnding({ names }: Header, clock: number, visit: RecordVisitor): RecordVisitor {
  const held: Parameters<RecordVisitor>[] = [];
  let [underFull, underBlank] = [false, false];
  return (cells, row, mayBeCut) => {
    if (cells.every((cell) => cell === '')) {
      underBlank = true;
      return;
    }
    const bare = isBare(cells, clock);
    const apart = underBlank || cells.length < names.length || cells[0]?.trimEnd().endsWith(':');
    if (bare && apart && underFull && held.length < MOST_FOOTER_LINES) return void held.push([cells, row, mayBeCut]);
    for (const record of held.splice(0)) visit(...record);
    [underFull, underBlank] = [!bare, false];
    visit(cells, row, mayBeCut);
  };
}

/** Passes on the records that are rows. The time in a footer is the export's, and would make dead data look fresh. */
export function rowsOnly(header: Header, clock: number, hasShows: boolean, visit: RecordVisitor): RecordVisitor {
  // A footer belongs to no show, so there it does no harm.
  const pass = hasShows ? visit : withoutBareEnding(header, clock, visit);
  return (cells, row, mayBeCut) => {
    if (holdsSeveralRows(cells, header, clock))
      throw new FileError(`has a stray quotation mark in row ${row}, which joins it to the rows below`);
    if (!FOOTER.test(cells[0] ?? '')) pass(cells, row, mayBeCut);
  };
}
