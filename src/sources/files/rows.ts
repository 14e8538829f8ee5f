import type { Feed, FilesConfig } from '../../config/config.js';
import { CLOCK_SKEW } from '../../freshness/reading.js';
import { DAY, type Instant, startOfDay } from '../../freshness/time.js';
import { foldedKey, type Header, plainEdition } from '../../input/csv-header.js';
import { AmbiguousDate, type DateOrder, instantOf, type Stamp, StampReader } from '../../input/dates.js';
import { BadValue } from '../../input/values.js';
import type { Moment } from '../source.js';
import { filled, placeOf, wantedBy } from './columns.js';
import { orderOf } from './date-order.js';
import { rowsOnly } from './impostors.js';
import { FileError, type RecordVisitor, readRecords } from './records.js';

export interface DropFile {
  path: string;
  name: string;
  size: number;
  modifiedAt: Instant;
}

export interface Row {
  /** As `foldedKey` gives it. */
  key: string | null;
  edition: string | null;
  eventAt: Instant;
  dateOnly: boolean;
  /** From a load column. */
  loadAt: Instant | null;
  /** Dated over a day after that load, or else after the file was written. */
  postdated: boolean;
}

export interface Scanned {
  hash: string;
  rows: number;
  /** Rows whose time cannot be read, and the first of them. */
  bad: { count: number; firstRow: number };
}

export interface RowReading {
  source: FilesConfig;
  feed: Feed;
  /** The venue's zone, by folded key. */
  venues: ReadonlyMap<string | null, string>;
}

/** Most exports' spelling, which the engine reads several times faster. It would take 30 February, so this does not. */
const PLAIN_INSTANT =
  /^\d{4}-(?!02-(?:29|3)|(?:0[469]|11)-31)(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z|[+-][01]\d:[0-5]\d)$/;
const MOST_CELLS_REMEMBERED = 50_000;

/** Shows and editions repeat, so each spelling is worked out once. */
function remembering(read: (cell: string) => string | null): (cell: string | undefined) => string | null {
  const known = new Map<string, string | null>();
  return (cell = '') => {
    let value = known.get(cell);
    if (value === undefined) {
      if (cell.includes('\uFFFD')) throw new FileError('is not UTF-8 text. Save it as "CSV UTF-8"');
      if (known.size >= MOST_CELLS_REMEMBERED)
        throw new FileError('has over 50,000 shows or editions. Check show_column and edition_column');
      value = read(cell);
      known.set(cell, value);
    }
    return value;
  };
}

async function scan(
  file: DropFile,
  { source, feed, venues }: RowReading,
  order: DateOrder | null,
  writtenAt: Instant,
  visit: (row: Row) => void,
): Promise<Scanned> {
  const stamps = new StampReader(order);
  const scanned = { rows: 0, bad: { count: 0, firstRow: 0 } };
  const visitorFor = (header: Header): RecordVisitor => {
    const show = placeOf(header, 'show_column', feed.showColumn);
    const edition = placeOf(header, 'edition_column', feed.editionColumn);
    const load = placeOf(header, 'load_time', feed.loadTime);
    const clocks = [
      placeOf(header, 'event_time', feed.eventTime),
      placeOf(header, 'modified_time', feed.modifiedTime),
    ].filter((at) => at >= 0);
    // With no other time, the load time is the clock.
    const [clock = load, fallback = clock] = clocks;
    const [keyOf, editionOf] = [remembering(foldedKey), remembering((cell) => plainEdition(cell) || null)];
    const zoneOf = (key: string | null): string =>
      feed.timezone === 'show' ? (venues.get(key) ?? source.zone) : (feed.timezone ?? source.zone);
    // Cut short, 10:45+02:00 would read as another instant, or as a date alone and so as the end of that day.
    const precision = (stamp: Stamp | null): number =>
      !stamp || stamp.offset !== null ? 2 : stamp.time === null ? 0 : 1;
    let usualPrecision = 0;

    const read = (cells: string[], text: string, mayBeCut: boolean): Row | null => {
      if (cells.length > header.names.length && cells.slice(header.names.length).some((cell) => cell.trim())) {
        throw new BadValue('An unquoted delimiter has shifted its cells');
      }
      const stamp = PLAIN_INSTANT.test(text) ? null : stamps.read(text);
      if (mayBeCut && [clock, fallback].includes(cells.length - 1) && precision(stamp) < usualPrecision) return null;
      if (mayBeCut && cells.length <= Math.max(show, edition, load)) return null;
      usualPrecision = precision(stamp);
      const key = show < 0 ? null : keyOf(cells[show]);
      const zone = zoneOf(key);
      const dateOnly = stamp?.time === null;
      let eventAt = stamp ? instantOf(stamp, zone) : Date.parse(text);
      if (stamp && dateOnly) eventAt = startOfDay(stamp.day + 1, feed.timezone ? zone : (venues.get(key) ?? zone)) - 1;
      const loaded = load < 0 ? null : filled(cells[load]);
      const loadAt = loaded === null ? null : instantOf(stamps.read(loaded), zone);
      const postdated = beginningOf(eventAt, dateOnly) > (loadAt ?? writtenAt) + DAY;
      return { key, edition: edition < 0 ? null : editionOf(cells[edition]), eventAt, dateOnly, loadAt, postdated };
    };

    return rowsOnly(header, clock, show >= 0, (cells, place, mayBeCut) => {
      const text = filled(cells[clock]) ?? filled(cells[fallback]);
      if (text === null) return;
      try {
        const row = read(cells, text, mayBeCut);
        if (!row) return;
        scanned.rows++;
        visit(row);
      } catch (error) {
        if (error instanceof AmbiguousDate) throw new AmbiguousDate(`row ${place}: ${error.message}`);
        if (!(error instanceof BadValue)) throw error;
        if (!mayBeCut && scanned.bad.count++ === 0) scanned.bad.firstRow = place;
        if (scanned.rows === 0 && scanned.bad.count >= 1000) throw unreadableTimes(scanned.bad.firstRow);
      }
    });
  };
  const hash = await readRecords(file.path, wantedBy(feed), visitorFor);
  if (scanned.rows === 0 && scanned.bad.count > 0) throw unreadableTimes(scanned.bad.firstRow);
  return { ...scanned, hash };
}

function unreadableTimes(row: number): FileError {
  return new FileError(`has no time that can be read, from row ${row} on. Write them like 2027-04-13 09:30`);
}

/** Visits each row that has a time. Rejects with a FileError. */
export async function readRows(
  file: DropFile,
  reading: RowReading,
  moment: Moment,
  visit: (row: Row) => void,
): Promise<Scanned> {
  // A look at an instant that has yet to come cannot know when the file will have been written by then.
  const looksAhead = moment.replay && moment.futureAfter <= moment.horizon + CLOCK_SKEW;
  const writtenAt = looksAhead ? Infinity : file.modifiedAt;
  try {
    return await scan(
      file,
      reading,
      reading.source.dateOrder ?? (await orderOf(file.path, reading.feed)),
      writtenAt,
      visit,
    );
  } catch (error) {
    throw error instanceof AmbiguousDate ? new FileError(error.message.replace(/\.$/, '')) : error;
  }
}

/** A date stands for its last moment, and is no longer in the future from its first. */
export function beginningOf(eventAt: Instant, dateOnly: boolean): Instant {
  return dateOnly ? eventAt + 1 - DAY : eventAt;
}

/** Whether a row counts at a moment, and if not, why. */
export function standingOf(
  { eventAt, dateOnly, loadAt, postdated }: Row,
  moment: Moment,
): 'counts' | 'not_loaded' | 'later' | 'postdated' {
  if (moment.replay && (loadAt ?? -Infinity) > moment.horizon) return 'not_loaded';
  if (beginningOf(eventAt, dateOnly) > moment.horizon) return 'later';
  return postdated ? 'postdated' : 'counts';
}
