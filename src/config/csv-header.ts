import { parse } from 'csv-parse/sync';

const DELIMITERS = [',', ';', '\t', '|'];
/** Room for a title and a few notes above the header. */
const MOST_LINES_ABOVE = 50;

export const CSV_OPTIONS = {
  bom: true,
  ltrim: true,
  relax_quotes: true,
  relax_column_count: true,
  record_delimiter: ['\r\n', '\n', '\r'],
};

export interface Header {
  /** As `headerName` gives them. */
  names: string[];
  /** Its place among the records, blank lines included. The first is 1. */
  record: number;
  delimiter: string;
}

/** Case, accents, spacing and punctuation do not tell columns apart. */
export function headerName(written: string): string {
  const plain = written.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return plain
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()
    .replaceAll(' ', '_');
}

/**
 * The line with the most wanted names, which also settles the delimiter. With none of them, the widest line.
 * @param head The start of the file.
 */
export function findHeader(head: string | Buffer, isWanted: (name: string) => boolean): Header | null {
  let best: (Header & { score: number }) | null = null;
  for (const delimiter of DELIMITERS) {
    const records: string[][] = parse(head, {
      ...CSV_OPTIONS,
      delimiter,
      to: MOST_LINES_ABOVE,
      skip_records_with_error: true,
    });
    for (const [index, cells] of records.entries()) {
      const names = cells.map(headerName);
      const wanted = new Set(names.filter(isWanted)).size;
      const score = wanted + names.filter(Boolean).length / (names.length + 1000);
      if (score > (best?.score ?? 0)) best = { names, record: index + 1, delimiter, score };
    }
  }
  return best;
}
