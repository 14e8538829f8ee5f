import { DateTime } from 'luxon';
import {
  DAY,
  type Day,
  type Duration,
  dayOf,
  fromWall,
  HOUR,
  type Instant,
  MINUTE,
  SECOND,
} from '../freshness/time.js';
import { BadValue } from './values.js';

export type DateOrder = 'day_first' | 'month_first';

/** A date such as 03/04/2027, with nothing to say which number is the month. */
export class AmbiguousDate extends BadValue {}

/** A date or a time as it was written. */
export interface Stamp {
  day: Day;
  /** Since midnight. Null for a bare date. */
  time: Duration | null;
  offset: Duration | null;
}

const MONTHS = ['LLL', 'LLLL'];
const FORMATS = ['yyyy/M/d', 'yyyy-M-d', 'yyyy.M.d', 'yyyyMMdd'].concat(
  MONTHS.flatMap((month) => [`d ${month} yyyy`, `d-${month}-yyyy`, `d-${month}-yy`, `${month} d yyyy`]),
);
// With dashes and a short year it could as well be year first.
const NUMBERS_FIRST = /^(\d\d?)[/.-](\d\d?)(?:[/.]|-(?=\d{4}))(\d\d|\d{4})$/;
const STAMP =
  /^(.+?)(?:[T\s,]+(\d\d?)[:.](\d\d)(?:[:.](\d\d(?:[.,]\d+)?))?\s?([AP]M)?\s?(?:(?:UTC|GMT)(?=[+-]))?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?$/i;
const LONGEST = 64;
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i;

/** Since 1970. Ten digits such as 2027041309 are a date and an hour. */
export const EPOCH = { seconds: /^(?!20[0-3]\d(0[1-9]|1[0-2])[0-3])[12]\d{9}(\.\d+)?$/, milliseconds: /^[12]\d{12}$/ };
const TIME_LIKE =
  /^(4\d{4}|20\d{6}(\d\d){0,3}|1\d{9}(\d{3}){0,3})([.,]\d+)?$|\d[/.-]\d\d?[/.-]\d|\d:\d\d|\d.* (19|20)\d\d$/;

/** In any spelling, a spreadsheet's day numbers included, whether or not it can be read. */
export function looksLikeTime(text: string): boolean {
  return text.length <= LONGEST && TIME_LIKE.test(text);
}

/** The order that a value proves, as 25/06/2026 does. */
export function orderShownBy(text: string): DateOrder | null {
  if (text.length > LONGEST) return null;
  const [, first, second] = NUMBERS_FIRST.exec(STAMP.exec(text.trim())?.[1] ?? '') ?? [];
  return Number(first) > 12 ? 'day_first' : Number(second) > 12 ? 'month_first' : null;
}

function parseDate(text: string, order: DateOrder | null): Day {
  const options = { zone: 'utc', locale: 'en-US' };
  const [, first, second, year = ''] = NUMBERS_FIRST.exec(text) ?? [];
  let date: DateTime | undefined;
  if (first) {
    const known = order ?? orderShownBy(text) ?? (text.includes('.') ? 'day_first' : null);
    if (!known && Number(first) !== Number(second)) {
      throw new AmbiguousDate(
        `"${text}" could be day first or month first. Write it like 2027-04-13, or set date_order (for init, --date-order) to day_first or month_first.`,
      );
    }
    const [day, month] = known === 'month_first' ? [second, first] : [first, second];
    date = DateTime.fromObject(
      { year: Number(year.padStart(4, '20')), month: Number(month), day: Number(day) },
      options,
    );
  } else if (/^\d{4}-\d\d-\d\d$/.test(text)) date = DateTime.fromISO(text, options);
  else {
    const bare = text
      .replace(WEEKDAY, '')
      .replace(/(?<=\d)(st|nd|rd|th)\b|,/gi, '')
      .replace(/sept\b/i, 'Sep');
    for (const format of FORMATS) if (!date?.isValid) date = DateTime.fromFormat(bare, format, options);
  }
  if (!date?.isValid) throw new BadValue(`"${text}" is not a date. Write it like 2027-04-13.`);
  return date.toMillis() / DAY;
}

const MOST_REMEMBERED = 50_000;

/** Reads dates and times as people and spreadsheets write them. It remembers each date, so rows cost little. */
export class StampReader {
  private readonly days = new Map<string, Day>();

  constructor(private readonly order: DateOrder | null = null) {}

  read(text: string): Stamp {
    if (text.length > LONGEST) throw new BadValue('is too long for a date. Write it like 2027-04-13.');
    const unit = EPOCH.seconds.test(text) ? SECOND : EPOCH.milliseconds.test(text) && 1;
    if (unit) {
      const at = Math.floor(Number(text) * unit);
      return { day: Math.floor(at / DAY), time: at % DAY, offset: 0 };
    }
    const [, date = text, hours, minutes, seconds = '0', half, zone] = STAMP.exec(text.trim()) ?? [];
    let day = this.days.get(date);
    if (day === undefined) {
      day = parseDate(date, this.order);
      if (this.days.size < MOST_REMEMBERED) this.days.set(date, day);
    }
    if (hours === undefined) return { day, time: null, offset: null };
    const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
    const second = Number(seconds.replace(',', '.'));
    if (hour > 24 || Number(minutes) > 59 || second >= 61)
      throw new BadValue(`"${text}" is not a time. Write it like 2027-04-13T09:00Z.`);
    const time = hour * HOUR + Number(minutes) * MINUTE + Math.floor(second * SECOND + 1e-4);
    if (zone === undefined) return { day, time, offset: null };
    const size =
      zone.length < 3 || zone > 'A'
        ? 0
        : Number(zone.slice(1, 3)) * HOUR + (zone.length > 3 ? Number(zone.slice(-2)) * MINUTE : 0);
    return { day, time, offset: zone.startsWith('-') ? -size : size };
  }
}

/** Null for what is no date. One that could be either way round is taken as day first. */
export function stampOrNull(text: string, stamps: StampReader = new StampReader()): Stamp | null {
  try {
    return stamps.read(text);
  } catch (error) {
    if (error instanceof AmbiguousDate) return stampOrNull(text, new StampReader('day_first'));
    if (error instanceof BadValue) return null;
    throw error;
  }
}

/** A bare date is its first moment. Without an offset it is in `zone`. */
export function instantOf({ day, time, offset }: Stamp, zone: string): Instant {
  const wall = day * DAY + (time ?? 0);
  return offset === null ? fromWall(wall, zone) : wall - offset;
}

/** The date as written. With an offset and a time other than midnight it is an instant, whose date in `zone` is meant. */
export function dayIn(stamp: Stamp, zone: string): Day {
  return stamp.offset !== null && stamp.time ? dayOf(instantOf(stamp, zone), zone) : stamp.day;
}

export function readDay(text: string, order: DateOrder | null = null): Day {
  return dayIn(new StampReader(order).read(text), 'UTC');
}

export function readInstant(text: string, zone: string, order: DateOrder | null = null): Instant {
  return instantOf(new StampReader(order).read(text), zone);
}
