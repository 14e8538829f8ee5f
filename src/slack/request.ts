import type { Portfolio } from '../checks/checks.js';
import { RequestError, type Selection, select } from '../checks/names.js';
import type { Duration } from '../freshness/time.js';
import { durationText } from '../freshness/words.js';
import { readDay } from '../input/dates.js';
import { BadValue, findWeekday, readDuration } from '../input/values.js';
import type { NamedDay } from '../monitor/reports/past-day.js';
import { LONGEST_SNOOZE } from '../triage/snooze.js';
import { MOST_NOTE_LENGTH } from './messages/views.js';

/** What somebody typed after /fresh, understood. */
export type Request =
  | { ask: 'help' | 'buggy' | 'snoozes' | 'digest' | 'report' | 'calendar' }
  | { ask: 'status' | 'unsnooze'; selection: Selection }
  | { ask: 'day'; selection: Selection; day: NamedDay }
  | { ask: 'snooze'; selection: Selection; length: Duration; reason: string };

const KEYWORDS = ['help', 'buggy', 'snoozes', 'digest', 'report', 'calendar'] as const;
const MOST_TYPED = 1000;
const SNOOZE_USAGE = 'Write it like: snooze registrations spring-expo 4h vendor upgrade';

/** Undoes what Slack and keyboards do to typed text. */
function wordsOf(text: string): string[] {
  const typed = text
    .replace(/<[^<>|]*\|([^<>]*)>/g, '$1')
    .replaceAll('&lt;', '<')
    .replaceAll('&gt;', '>')
    .replaceAll('&amp;', '&');
  return typed.split(/\s+/).filter(Boolean);
}

function bare(word: string): string {
  return word.replace(/^[`*_"'“”‘’]+|[`*_"'“”‘’?,]+$/g, '').replace(/[–—]/g, '-');
}

function namedDay({ config }: Portfolio, words: readonly string[]): NamedDay | null {
  const text = words.join(' ').toLowerCase();
  if (text === 'today' || text === 'yesterday') return { daysAgo: text === 'today' ? 0 : 1 };
  const weekday = findWeekday(text.replace(/^(last|on) /, ''));
  if (weekday !== null) return { weekday };
  try {
    return { date: readDay(text, config.dateOrder) };
  } catch (error) {
    // Digits and separators can only have been meant as a date, so its complaint is the useful one.
    if (error instanceof BadValue && /^\d+[-/.]\d+[-/.]\d+$/.test(text)) throw new RequestError(error.message);
    return null;
  }
}

function lengthOf(words: readonly string[]): Duration | null {
  try {
    return readDuration(words.map(bare).join(' '));
  } catch {
    return null;
  }
}

function readSnooze(portfolio: Portfolio, words: readonly string[]): Request {
  for (let start = 1; start < words.length; start++) {
    // "4h", or "4 hours".
    const end = [start + 2, start + 1].find((each) => each <= words.length && lengthOf(words.slice(start, each)));
    const length = end && lengthOf(words.slice(start, end));
    if (!length) continue;
    const selection = select(portfolio, words.slice(0, start).map(bare));
    const reason = words.slice(end).join(' ');
    if (length > LONGEST_SNOOZE) throw new RequestError(`A snooze lasts ${durationText(LONGEST_SNOOZE)} at most.`);
    if (!reason) throw new RequestError(`A snooze needs a reason, for whoever wonders later. ${SNOOZE_USAGE}`);
    if (reason.length > MOST_NOTE_LENGTH) throw new RequestError(`Keep the reason to ${MOST_NOTE_LENGTH} characters.`);
    return { ask: 'snooze', selection, length, reason };
  }
  throw new RequestError(`A snooze needs a feed, a length and a reason. ${SNOOZE_USAGE}`);
}

/** Throws a RequestError that says what to type instead. */
export function readRequest(portfolio: Portfolio, text: string): Request {
  if (text.length > MOST_TYPED) throw new RequestError('That is over 1,000 characters.');
  const typed = wordsOf(text);
  const words = typed.map(bare).filter(Boolean);
  const first = words[0]?.toLowerCase();
  const keyword = words.length === 1 && KEYWORDS.find((each) => each === first);
  if (keyword) return { ask: keyword };
  if (first === 'snooze') return readSnooze(portfolio, typed.slice(1));
  if (first === 'unsnooze') {
    if (words.length === 1) throw new RequestError('Name what to unsnooze: a feed, a show or both.');
    return { ask: 'unsnooze', selection: select(portfolio, words.slice(1)) };
  }
  try {
    return { ask: 'status', selection: select(portfolio, words) };
  } catch (error) {
    // A name comes before a day, so that "sun" can mean the Sun Expo. A day is up to three words, at either end.
    for (let count = Math.min(3, words.length); count > 0; count--) {
      const [atEnd, atStart] = [namedDay(portfolio, words.slice(-count)), namedDay(portfolio, words.slice(0, count))];
      const day = atEnd ?? atStart;
      if (day)
        return { ask: 'day', day, selection: select(portfolio, atEnd ? words.slice(0, -count) : words.slice(count)) };
    }
    throw error;
  }
}
