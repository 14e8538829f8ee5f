import { basename } from 'node:path';
import type { FilesConfig } from '../../config/config.js';
import { looksLikeTime, StampReader, stampOrNull } from '../../input/dates.js';
import type { Outline, OutlineColumn, TimeType } from '../source.js';
import { FileError, readRecords } from './records.js';
import type { DropFile } from './rows.js';

const SAMPLED_ROWS = 200;

class Sampled extends Error {}

/** @param expected A bare number is an id far more often than a date, unless a time is expected there. */
function timeTypeOf(cells: readonly string[], expected: boolean, fewest: number = cells.length / 2): TimeType | null {
  const reader = new StampReader();
  const stamps = cells.flatMap((cell) =>
    expected || !/^\d+(\.\d+)?$/.test(cell) ? (stampOrNull(cell, reader) ?? []) : [],
  );
  if (stamps.length === 0 || stamps.length < fewest) return null;
  if (stamps.every(({ time }) => time === null)) return 'date';
  return stamps.every(({ offset }) => offset !== null) ? 'timestamptz' : 'timestamp';
}

function columnOf(name: string, cells: readonly string[], expected: boolean): OutlineColumn {
  const time = timeTypeOf(cells, expected);
  const unreadable = !time && expected && cells.filter(looksLikeTime).length > cells.length / 2;
  return unreadable ? { name, time: 'timestamp', unreadable } : { name, time };
}

/** A file's columns, with those that hold times told from its first rows. Rejects with a FileError. */
export async function outlineOf(
  { files }: FilesConfig,
  file: DropFile,
  expectsTime: (column: string) => boolean,
): Promise<Outline> {
  let columns: { name: string; cells: string[] }[] = [];
  let rows = 0;
  await readRecords(
    file.path,
    () => false,
    ({ written }) => {
      const names = written.map((name) => name.replaceAll('"', '').trim());
      if (timeTypeOf(names, false, 1))
        throw new FileError('has no header. Give it a first line that names its columns');
      columns = names.map((name) => ({ name, cells: [] }));
      return (cells) => {
        for (const [at, cell] of cells.entries()) if (cell.trim()) columns[at]?.cells.push(cell.trim());
        if (++rows === SAMPLED_ROWS) throw new Sampled();
      };
    },
  ).catch((error: unknown) => {
    if (!(error instanceof Sampled)) throw error;
  });
  if (rows === 0) throw new FileError('has no rows, so its columns cannot be told. Give an export that has some');
  return {
    table: files,
    name: basename(files).replace(/[*?[{].*|\.\w+(\.gz)?$/i, ''),
    columns: columns.filter(({ name }) => name).map(({ name, cells }) => columnOf(name, cells, expectsTime(name))),
  };
}
