import { readFileSync, statSync } from 'node:fs';
import { detect } from 'chardet';
import { refuse } from './problems.js';

const MOST_MEGABYTES = 5;

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file.',
  EACCES: 'this user may not read it.',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text. Save it as UTF-8 ("CSV UTF-8" in a spreadsheet).',
};

function reading<T>(file: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    return refuse([{ file, line: null, message: `Cannot be read: ${REASONS[code] ?? message}` }]);
  }
}

export function readBytes(file: string, mostMegabytes: number = MOST_MEGABYTES): Buffer {
  return reading(file, () => {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error('it is not a file.');
    if (stats.size > mostMegabytes * 1e6) throw new Error(`it is over the limit of ${mostMegabytes} MB.`);
    return readFileSync(file);
  });
}

/** YAML and JSON are UTF-8 by their standards. */
export function readTextFile(file: string, bytes: Buffer = readBytes(file), encoding: string = 'utf-8'): string {
  return reading(file, () => new TextDecoder(encoding, { fatal: true }).decode(bytes));
}

/** A spreadsheet saves a calendar in whatever encoding its computer prefers. */
export function readCalendarFile(file: string, bytes: Buffer = readBytes(file)): string {
  return readTextFile(file, bytes, detect(bytes) ?? undefined);
}
