import type { Column, Feed } from '../../config/config.js';
import { type Header, headerName } from '../../input/csv-header.js';
import { nearest } from '../../input/problems.js';
import { FileError } from './records.js';

const BLANK = /^(|null|n\/?a|nan|nat|none|-|\\n)$/i;

export function filled(cell: string | undefined): string | null {
  const text = cell?.trim() ?? '';
  return text.length < 5 && BLANK.test(text) ? null : text;
}

export function nameOf(column: Column | null): string | null {
  return column && 'name' in column ? headerName(column.name) : null;
}

export function placeOf({ names }: Header, key: string, column: Column | null): number {
  const name = nameOf(column);
  if (name === null) return -1;
  if (names.indexOf(name) !== names.lastIndexOf(name)) throw new FileError(`has two columns named "${name}"`);
  if (names.includes(name)) return names.indexOf(name);
  // No list of its columns, since without a header those would be a row.
  const near = nearest(name, names);
  throw new FileError(`has no column "${name}" for ${key}${near ? `. Did you mean "${near}"?` : ''}`);
}

export function wantedBy(feed: Feed): (name: string) => boolean {
  const wanted = [feed.showColumn, feed.editionColumn, feed.eventTime, feed.modifiedTime, feed.loadTime].map(nameOf);
  return (name) => wanted.includes(name);
}
