import { readFileSync, statSync } from 'node:fs';
import { refuse } from './problems.js';

const MOST_BYTES = 5_000_000;

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file.',
  EACCES: 'this user may not read it.',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text. Save it as UTF-8 ("CSV UTF-8" in a spreadsheet).',
};

/** Reads a config or a calendar. */
export function readTextFile(file: string): string {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error('it is not a file.');
    if (stats.size > MOST_BYTES) throw new Error('it is over the limit of 5 MB.');
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    return refuse([{ file, line: null, message: `Cannot be read: ${REASONS[code] ?? message}` }]);
  }
}
