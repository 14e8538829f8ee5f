import { DateTime } from 'luxon';
import parseDuration from 'parse-duration';
import type { TimeRange } from '../freshness/calendar.js';
import {
  DAY,
  type Day,
  type Duration,
  dayOf,
  fromWall,
  HOUR,
  type Instant,
  isZone,
  MINUTE,
  SECOND,
  WEEKDAYS,
} from '../freshness/time.js';
import { nearest } from './problems.js';

/** A value that cannot be read. The message says how to write it; the caller says where it stands. */
export class BadValue extends Error {}

const DURATION = /^(\d+(\.\d+)?\s*(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|wks?|weeks?)\s*)+$/i;
const LONGEST: Duration = 3660 * DAY;

export function readDuration(text: string): Duration {
  // The library makes something of any text, such as milliseconds of a bare number.
  const duration = DURATION.test(text.trim()) ? parseDuration(text) : null;
  if (duration === null) throw new BadValue(`"${text}" is not a duration. Write it like 30s, 15m, 12h or 7d.`);
  if (duration < SECOND || duration > LONGEST) throw new BadValue(`"${text}" must be between 1s and ten years.`);
  return Math.round(duration);
}

export function readZone(text: string): string {
  if (isZone(text)) return text;
  const zones = Intl.supportedValuesOf('timeZone');
  const city = `/${text.toLowerCase().replaceAll(' ', '_')}`;
  const near = zones.find((zone) => zone.toLowerCase().endsWith(city)) ?? (text.length > 4 && nearest(text, zones));
  throw new BadValue(
    `"${text}" is not a time zone. ${near ? `Did you mean "${near}"?` : 'Use an IANA name such as Europe/London.'}`,
  );
}

const DATE_FORMATS = ['yyyy-M-d', 'yyyy/M/d', 'yyyy.M.d', 'yyyyMMdd', 'd.M.yyyy'].concat(
  ['LLL', 'LLLL'].flatMap((month) => [`d ${month} yyyy`, `d-${month}-yyyy`, `${month} d yyyy`]),
);
const DATE_AND_TIME = /^(.+?)(?:[T ](\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i;

function readDate(text: string): Day {
  const as = (format: string): Day | null => {
    const date = DateTime.fromFormat(text.replaceAll(',', ''), format, { zone: 'utc', locale: 'en-US' });
    return date.isValid ? date.toMillis() / DAY : null;
  };
  // The common spelling skips the slow business of formats.
  const common = /^\d{4}-\d\d-\d\d$/.test(text) ? DateTime.fromISO(text, { zone: 'utc' }) : null;
  if (common?.isValid) return common.toMillis() / DAY;
  for (const format of DATE_FORMATS) {
    const day = as(format);
    if (day !== null) return day;
  }
  const [day, other] = new Set(['d/M/yyyy', 'M/d/yyyy', 'd-M-yyyy', 'M-d-yyyy'].flatMap((format) => as(format) ?? []));
  if (day === undefined) throw new BadValue(`"${text}" is not a date. Write it like 2027-04-13.`);
  if (other !== undefined) throw new BadValue(`"${text}" could be day first or month first. Write it like 2027-04-13.`);
  return day;
}

/** The date as written. With an offset and a time other than midnight it is an instant, whose date in `zone` is meant. */
export function readDay(text: string, zone: string = 'UTC'): Day {
  const [, date = text, time = '', offset] = DATE_AND_TIME.exec(text.trim()) ?? [];
  return offset && /[1-9]/.test(time) ? dayOf(readInstant(text, zone), zone) : readDate(date);
}

/** A date, or a date and time. Without an offset it is in `zone`. */
export function readInstant(text: string, zone: string): Instant {
  const [, date = text, time = '00:00', offset] = DATE_AND_TIME.exec(text.trim()) ?? [];
  const day = readDate(date);
  const clock = `1970-01-01T${time.replace(/^\d:/, '0$&')}${offset?.toUpperCase().replace('UTC', 'Z') ?? 'Z'}`;
  const sinceMidnight = DateTime.fromISO(clock).toMillis();
  if (Number.isNaN(sinceMidnight)) throw new BadValue(`"${text}" is not a time. Write it like 2027-04-13T09:00Z.`);
  return offset ? day * DAY + sinceMidnight : fromWall(day * DAY + sinceMidnight, zone);
}

export function readTimeRange(text: string): TimeRange {
  const [opens, closes, extra] = text.split(/\s*(?:[-–—]|to)\s*/).map((part) => {
    const [, hours, minutes] = /^(\d{1,2})[:.]([0-5]\d)(?::00)?$/.exec(part.trim()) ?? [];
    return Number(hours) * HOUR + Number(minutes) * MINUTE;
  });
  if (opens === undefined || closes === undefined || extra !== undefined || !(opens < DAY && closes <= DAY)) {
    throw new BadValue(`"${text}" is not a range of hours. Write it like 09:00-18:00.`);
  }
  if (closes <= opens && opens < 12 * HOUR && /\D[1-9][:.]\d\d$/.test(text)) {
    throw new BadValue(`"${text}" would run past midnight. Use the 24-hour clock, like 09:00-17:00.`);
  }
  return { opens, closes: closes > opens ? closes : closes + DAY };
}

/** Monday is 0. Three letters are enough. */
export function findWeekday(text: string): number | null {
  const index = text.length < 3 ? -1 : WEEKDAYS.findIndex((name) => name.startsWith(text.toLowerCase()));
  return index < 0 ? null : index;
}

export function readWeekday(text: string): number {
  const weekday = findWeekday(text);
  if (weekday === null) throw new BadValue(`"${text}" is not a weekday. List them like [mon, tue, wed].`);
  return weekday;
}
