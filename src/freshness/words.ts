import { DateTime } from 'luxon';
import { DAY, type Day, type Duration, HOUR, type Instant, MINUTE, SECOND } from './time.js';

/** "45 s", "2 h 5 min", "31 h", "9 d 4 h": never rounded up, and as exact as a reader needs. */
export function durationText(duration: Duration): string {
  const both = (unit: Duration, name: string, smaller: Duration, smallerName: string, upTo: number): string => {
    const whole = Math.floor(duration / unit);
    const rest = Math.floor((duration % unit) / smaller);
    return rest > 0 && whole < upTo ? `${whole} ${name} ${rest} ${smallerName}` : `${whole} ${name}`;
  };
  if (duration < 2 * MINUTE && duration !== MINUTE) return `${Math.max(0, Math.floor(duration / SECOND))} s`;
  if (duration < HOUR) return both(MINUTE, 'min', SECOND, 's', 5);
  if (duration < 3 * DAY) return both(HOUR, 'h', MINUTE, 'min', 13);
  return both(DAY, 'd', HOUR, 'h', 15);
}

export function timeText(at: Instant, zone: string): string {
  return DateTime.fromMillis(at, { zone, locale: 'en-GB' }).toFormat('ccc d LLL HH:mm ZZZZ');
}

export function dayText(day: Day): string {
  return DateTime.fromMillis(day * DAY, { zone: 'utc', locale: 'en-GB' }).toFormat('ccc d LLL yyyy');
}

export function countText(count: number, noun: string): string {
  return `${count < 1000 ? count : count.toLocaleString('en-GB')} ${noun}${count === 1 ? '' : 's'}`;
}

export function daysToOpenText(days: number): string {
  return days > 0 ? `${countText(days, 'day')} to open` : `show day ${1 - days}`;
}

export function listText(items: readonly string[], joiner: 'and' | 'or' = 'and'): string {
  return new Intl.ListFormat('en-GB', { type: joiner === 'and' ? 'conjunction' : 'disjunction' }).format(items);
}

/** Up to a figure that somebody would write in a config, by a tenth at most. */
export function roundedUp(duration: Duration): Duration {
  const step = [DAY, HOUR, 5 * MINUTE, MINUTE, 10 * SECOND].find((unit) => duration >= 10 * unit) ?? SECOND;
  return Math.ceil(duration / step) * step;
}

/** "Spring Expo 2027", also where the show's name has the year in it. */
export function editionTitle(name: string, edition: string | null): string {
  return edition === null || name.endsWith(edition) ? name : `${name} ${edition}`;
}
