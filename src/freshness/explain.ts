import { ageOf, type Result } from './result.js';
import { dayOf, type Instant, startOfDay } from './time.js';
import type { Status } from './verdict.js';
import { countText, daysToOpenText, dayText, durationText, timeText } from './words.js';

/** How a medium writes instants and other people's text, so that the terminal and Slack share their sentences. */
export interface Voice {
  time(at: Instant, zone: string): string;
  text(text: string): string;
}

export const PLAIN: Voice = { time: timeText, text: (text) => text };

export const STATUS_NAMES: Record<Status, string> = {
  stale: 'Stale',
  unknown: 'Cannot check',
  warning: 'Warning',
  fresh: 'Fresh',
  idle: 'Idle',
};

/** "42 days to open", "show day 2" or "closed 6 days ago" */
export function stageText({ daysToOpen, daysSinceClose }: Result): string | null {
  if (daysSinceClose !== null) return `closed ${countText(daysSinceClose, 'day')} ago`;
  return daysToOpen === null ? null : daysToOpenText(daysToOpen);
}

export function windowText({ window, countsOpenHours }: Result): string | null {
  return window === null ? null : `${durationText(window)}${countsOpenHours ? ' of open hours' : ''}`;
}

function idleText({ idle, zone, dueAt }: Result, voice: Voice): string {
  if (idle?.reason === 'no_edition') return 'the calendar has no next edition';
  if (idle?.reason === 'first_row') {
    return dueAt === null ? 'no rows yet' : `no rows yet; the first is due by ${voice.time(dueAt, zone)}`;
  }
  if (!idle?.until) return 'nothing more is expected for this edition';
  const sales = idle.reason === 'before_sale' ? 'sales open, ' : '';
  const day = dayOf(idle.until, zone);
  return `nothing is expected until ${sales}${startOfDay(day, zone) === idle.until ? dayText(day) : voice.time(idle.until, zone)}`;
}

/** What follows the status: "no registrations for 31 h, expected within 12 h". */
export function findingText(result: Result, voice: Voice): string {
  const { status, feed, loads, loadEvery, checkedAt, warn } = result;
  if (status === 'unknown') return voice.text(result.error ?? '');
  if (status === 'idle') return idleText(result, voice);
  const age = ageOf(result);
  const window = windowText(result);
  const once = result.daysSinceClose !== null;
  const expected = window ? `, expected within ${window}${once ? ' of the close' : ''}` : '';
  if (once && age !== null) return `this edition's ${feed} have arrived`;
  if (age === null) return `no ${feed} at all${expected}`;
  if (status === 'fresh' && age > (result.window ?? age) && result.dueAt !== null) {
    return `newest row ${durationText(age)} old, next due by ${voice.time(result.dueAt, result.zone)}`;
  }
  if (status === 'fresh') return `newest row ${durationText(age)} old${expected}`;
  if (status === 'warning') return `no ${feed} for ${durationText(age)}, warns after ${durationText(warn ?? 0)}`;
  if (result.missedLoads && loadEvery !== null) {
    const since = loads.times[0] === undefined ? 'on record' : `for ${durationText(checkedAt - loads.times[0])}`;
    return `no ${feed} load ${since}, expected every ${durationText(loadEvery)}`;
  }
  return `no ${feed} for ${durationText(age)}${expected}`;
}

/** The verdict cut down for a list: "Stale: 31 h old, limit 12 h". */
export function briefText(result: Result, voice: Voice): string {
  const { status, idle, zone, window, missedLoads } = result;
  const age = ageOf(result);
  if (idle?.until) return `Idle until ${dayText(dayOf(idle.until, zone))}`;
  if (
    status === 'unknown' ||
    idle ||
    missedLoads ||
    result.daysSinceClose !== null ||
    age === null ||
    window === null ||
    (status === 'fresh' && age > window)
  )
    return verdictText(result, voice);
  return `${STATUS_NAMES[status]}: ${durationText(age)} old, limit ${durationText(window)}${result.countsOpenHours ? ' while open' : ''}`;
}

export function verdictText(result: Result, voice: Voice): string {
  return `${STATUS_NAMES[result.status]}: ${findingText(result, voice)}`;
}

/** Why `auto` takes a silence for a fault. */
export function paceText({ status, usualRows, feed, missedLoads }: Result): string | null {
  if (status !== 'stale' || usualRows === null || missedLoads) return null;
  if (usualRows < 1.5) return `This silence is longer than ${feed} has shown to be usual.`;
  const about = Math.round(Number(usualRows.toPrecision(2))).toLocaleString('en-GB');
  return `About ${about} ${feed} usually arrive in this time; none has.`;
}

/** The likely cause of a stale check, and so whom to call. */
export function causeText({ status, cause, loads, checkedAt, lastEventAt, missedLoads }: Result): string | null {
  if (status !== 'stale') return null;
  const lastLoad = loads.times[0];
  if (cause === 'no_rows' || lastEventAt === null) {
    return 'This edition has no rows at all. Check that the feed is set up for it, and that the calendar has its dates and spells it as the table does.';
  }
  if (cause === 'repeated_file')
    return 'A repeated file. The sender delivered an earlier file again, so the load brought nothing new.';
  if (missedLoads) return 'The loader. Its log shows at least two missed loads.';
  if (lastLoad === undefined) return 'Not known: the feed has no load times to tell the loader from the source.';
  const sinceLoad = durationText(checkedAt - lastLoad);
  if (cause === 'source') {
    const lag = durationText(lastLoad - lastEventAt);
    const finding =
      checkedAt - lastLoad > lastLoad - lastEventAt
        ? 'Probably the source, though the loader has been quiet too'
        : 'The source. Loads are running but bring nothing recent';
    return `${finding}: ${lag} of source lag, then ${sinceLoad} since the last load.`;
  }
  return loads.from === 'log'
    ? `The loader. No load has run for ${sinceLoad}.`
    : `Probably the loader: nothing has been loaded for ${sinceLoad}. An empty load leaves no trace, so a quiet source would look the same.`;
}
