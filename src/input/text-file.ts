import { readFileSync, statSync } from 'node:fs';
import { detect } from 'chardet';
import { refuse } from './problems.js';

const MOST_BYTES = 5_000_000;

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file.',
  EACCES: 'this user may not read it.',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text. Save it as UTF-8 ("CSV UTF-8" in a spreadsheet).',
};

/** @param encodingOf YAML is UTF-8 by its standard. A spreadsheet saves a calendar in whatever its computer prefers. */
export function readTextFile(file: string, encodingOf: (bytes: Buffer) => string | null = () => null): string {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error('it is not a file.');
    if (stats.size > MOST_BYTES) throw new Error('it is over the limit of 5 MB.');
    const bytes = readFileSync(file);
    return new TextDecoder(encodingOf(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    return refuse([{ file, line: null, message: `Cannot be read: ${REASONS[code] ?? message}` }]);
  }
}

export function readCalendarFile(file: string): string {
  return readTextFile(file, detect);
}
