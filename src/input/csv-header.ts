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
  written: string[];
  /** Its place among the records, blank lines included. The first is 1. */
  record: number;
  delimiter: string;
}

/** Case, accents, spacing and punctuation do not tell names apart. */
export function foldedName(written: string): string {
  const plain = written.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return plain.replace(/[^\p{L}\p{N}]+/gu, ' ').trim();
}

export function headerName(written: string): string {
  return foldedName(written).replaceAll(' ', '_');
}

/** A spreadsheet may have made 2027.0 of it. */
export function plainEdition(written: string): string {
  return written.trim().replace(/^(\d{4})\.0+$/, '$1');
}

/** In files, show names are trimmed and matched ignoring case. */
export function foldedKey(key: string | null): string | null {
  return key === null ? null : key.trim().normalize().toLowerCase();
}

/**
 * The line with the most wanted names, which also settles the delimiter. With none of them, the widest line.
 * The CSV library is not used for this, since it runs a fifth slower once a process has made a second parser.
 * @param head The start of the file.
 */
export function findHeader(head: string, isWanted: (name: string) => boolean): Header | null {
  let best: (Header & { score: number }) | null = null;
  // What is inside a quoted cell separates nothing.
  const masked = head.replace(/(?<=^|[,;\t|\r\n] ?)"[^"]*(?:""[^"]*)*"/g, (cell) => cell.replace(/[,;\t|\r\n]/g, ' '));
  const lines = masked.split(/\r\n|\n|\r/, MOST_LINES_ABOVE);
  for (const delimiter of DELIMITERS) {
    for (const [index, line] of lines.entries()) {
      const written = line.split(delimiter);
      const names = written.map(headerName);
      const wanted = new Set(names.filter(isWanted)).size;
      const score = wanted + names.filter(Boolean).length / (names.length + 1000);
      if (score > (best?.score ?? 0)) best = { names, written, record: index + 1, delimiter, score };
    }
  }
  return best;
}
