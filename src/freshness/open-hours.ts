import type { Edition, TimeRange } from './calendar.js';
import type { Rule } from './expectation.js';
import { DAY, type Duration, dayOf, fromWall, type Instant, overlap, type Span, weekdayOf } from './time.js';

/** The clock that a window runs on. It stands still while the feed is closed. */
export interface OpenHours {
  /** The last instant by which no more than `duration` of open time has passed; Infinity if it never passes. */
  add(from: Instant, duration: Duration): Instant;
  between(from: Instant, until: Instant): Duration;
  isOpen(at: Instant): boolean;
  /** The part of a week that is open, or with doors, of a show day. */
  share: number;
}

const ALWAYS_OPEN: OpenHours = {
  add: (from, duration) => from + duration,
  between: (from, until) => Math.max(0, until - from),
  isOpen: () => true,
  share: 1,
};

const ALL_DAY: TimeRange = { opens: 0, closes: DAY };
/** Ten years, so that a window that cannot fit into the open hours still ends the search. */
const MOST_DAYS = 3660;

export function openHours({ hours, days }: Rule, edition: Edition | null, zone: string): OpenHours {
  if (hours === null && days === null) return ALWAYS_OPEN;
  const doors = hours === 'doors' ? edition : null;

  function* spans(from: Instant): Generator<Span> {
    // Yesterday's range may run past midnight.
    const first = Math.max(dayOf(from, zone) - 1, doors?.opens ?? -Infinity);
    let reached = from;
    for (let day = first; day <= (doors?.closes ?? first + MOST_DAYS); day++) {
      if (days && !days.includes(weekdayOf(day))) continue;
      const range = (hours === 'doors' ? doors?.doors?.[day - doors.opens] : hours) ?? ALL_DAY;
      const until = fromWall(day * DAY + range.closes, zone);
      if (until <= reached) continue;
      yield { from: Math.max(reached, fromWall(day * DAY + range.opens, zone)), until };
      reached = until;
    }
  }

  const { opens, closes } = (hours === 'doors' ? doors?.doors?.[0] : hours) ?? ALL_DAY;
  return {
    share: ((closes - opens) / DAY) * (days ? new Set(days).size / 7 : 1),
    add(from, duration) {
      let left = duration;
      for (const span of spans(from)) {
        if (left < span.until - span.from) return span.from + left;
        left -= span.until - span.from;
      }
      return Infinity;
    },
    between(from, until) {
      let total = 0;
      for (const span of spans(from)) {
        if (span.from >= until) break;
        total += overlap(span, { from, until });
      }
      return total;
    },
    isOpen: (at) => spans(at).next().value?.from === at,
  };
}
