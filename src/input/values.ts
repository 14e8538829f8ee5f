import parseDuration from 'parse-duration';
import type { TimeRange } from '../freshness/calendar.js';
import { DAY, type Duration, HOUR, isZone, MINUTE, SECOND, WEEKDAYS } from '../freshness/time.js';
import { InputError, nearest } from './problems.js';

/** A value that cannot be read. The message says how to write it; the caller says where it stands. */
export class BadValue extends InputError {}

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
