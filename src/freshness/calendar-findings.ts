import { type Calendar, closesAt, type Edition, opensAt, watchedEdition } from './calendar.js';
import type { Note } from './reading.js';
import type { Result } from './result.js';
import { DAY, type Duration, dayOf, type Instant } from './time.js';
import { countText, dayText, durationText, editionTitle } from './words.js';

export interface CalendarFinding {
  kind: 'calendar_may_be_wrong' | 'unreadable' | 'changed' | 'no_next_edition' | 'show_not_in_calendar';
  show: string | null;
  feed?: string;
  text: string;
}

const DOUBT = 'The calendar may be wrong';
/** Scanners are synced late and tested early. */
const NEAR_SHOW: Record<'after' | 'before', Duration> = { after: 14 * DAY, before: 21 * DAY };
const LATELY: Duration = 7 * DAY;

/** Rows that come only at a show, when by the calendar there is none. */
export function doubtFromStrayRows(
  feed: string,
  editions: readonly Edition[],
  lastEventAt: Instant,
  now: Instant,
): Note[] {
  if (now - lastEventAt > LATELY) return [];
  const near = (edition: Edition): boolean =>
    lastEventAt > opensAt(edition) - NEAR_SHOW.before && lastEventAt < closesAt(edition) + NEAR_SHOW.after;
  if (editions.some(near)) return [];
  const closed = editions.findLast((edition) => closesAt(edition) <= lastEventAt);
  const next = watchedEdition(editions, lastEventAt);
  const days = (time: Duration): string => countText(Math.floor(time / DAY), 'day');
  const place = closed
    ? `${days(lastEventAt - closesAt(closed))} after ${editionTitle(closed.name, closed.edition)} closed`
    : next && `${days(opensAt(next) - lastEventAt)} before ${editionTitle(next.name, next.edition)} opens`;
  return [{ kind: 'calendar_may_be_wrong', text: `${DOUBT}: ${feed} arrived ${place}. Has the show moved?` }];
}

/** Stale, with no row since the show opened. A test scan from before then is no sign that it is on. */
export function isSilentShow({ onlyAtShow, status, lastEventAt, checkedAt, daysToOpen, zone }: Result): boolean {
  const openingDay = dayOf(checkedAt, zone) + (daysToOpen ?? 0);
  return onlyAtShow && status === 'stale' && (lastEventAt === null || dayOf(lastEventAt, zone) < openingDay);
}

/** A show with no rows from its floor, while its other feeds carry on, may not be on at all. */
function doubtFromSilence(result: Result, others: readonly Result[]): Note[] {
  if (!isSilentShow(result)) return [];
  const lively = others.find(
    ({ feed, show, onlyAtShow, lastEventAt, status }) =>
      feed !== result.feed &&
      show === result.show &&
      !onlyAtShow &&
      lastEventAt !== null &&
      (status === 'fresh' || result.checkedAt - lastEventAt < 2 * DAY),
  );
  if (!lively) return [];
  const text = `${DOUBT}: ${result.showName} should be open, yet it has no ${result.feed} while ${lively.feed} carry on. Has the show moved?`;
  return [{ kind: 'calendar_may_be_wrong', text }];
}

export function withDoubts(results: readonly Result[], others: readonly Result[]): Result[] {
  return results.map((result) => {
    const doubts = doubtFromSilence(result, others);
    return doubts.length > 0 ? { ...result, notes: [...doubts, ...result.notes] } : result;
  });
}

/** What the dates and the results say of the calendar. */
export function findingsOn(calendar: Calendar, results: readonly Result[], now: Instant): CalendarFinding[] {
  const doubts = results.flatMap(({ feed, show, notes }) =>
    notes
      .filter(({ kind }) => kind === 'calendar_may_be_wrong')
      .map(({ text }): CalendarFinding => ({ kind: 'calendar_may_be_wrong', feed, show, text })),
  );
  const shows = new Set(results.map(({ show }) => show));
  const lapsed = [...calendar].flatMap(([show, editions]): CalendarFinding[] => {
    const last = editions.at(-1);
    if (!last || !shows.has(show) || watchedEdition(editions, now)) return [];
    return [
      {
        kind: 'no_next_edition',
        show,
        text: `${last.name} has no edition after ${last.edition}, which closed on ${dayText(last.closes)}. Add the next.`,
      },
    ];
  });
  return [...doubts, ...lapsed];
}

/** A feed's window before and after a change. Null: nothing is expected. */
export interface Effect {
  feed: string;
  before: Duration | null;
  after: Duration | null;
}

function datesText({ opens, closes }: Edition): string {
  return opens === closes ? dayText(opens) : `${dayText(opens)} to ${dayText(closes)}`;
}

function changeText(before: Edition | undefined, after: Edition | undefined): string | null {
  if (!before) return after ? `was added: ${datesText(after)}` : null;
  if (!after) return 'was removed';
  if (datesText(before) !== datesText(after)) return `moved from ${datesText(before)}, to ${datesText(after)}`;
  const changed = (['onSale', 'zone', 'doors'] as const).filter(
    (key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]),
  );
  return changed.length > 0
    ? `has a new ${changed.map((key) => ({ onSale: 'on-sale date', zone: 'time zone', doors: 'set of door hours' })[key]).join(' and ')}`
    : null;
}

/** Each show whose coming editions differ. Tidying up the past is no news. */
export function changesBetween(
  before: Calendar,
  after: Calendar,
  effectsOn: (show: string) => Effect[],
  now: Instant,
): CalendarFinding[] {
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((show): CalendarFinding[] => {
    const [old, current] = [before.get(show) ?? [], after.get(show) ?? []];
    const coming = [...old, ...current].filter((edition) => closesAt(edition) > now);
    const texts = [...new Map(coming.map((each) => [each.edition, each.name]))].flatMap(([edition, name]) => {
      const text = changeText(
        old.find((each) => each.edition === edition),
        current.find((each) => each.edition === edition),
      );
      return text ? `${editionTitle(name, edition)} ${text}.` : [];
    });
    if (texts.length === 0) return [];
    const windowText = (window: Duration | null): string =>
      window === null ? 'nothing expected' : durationText(window);
    const effects = effectsOn(show)
      .filter((effect) => effect.before !== effect.after)
      .map((effect) => `${effect.feed} ${windowText(effect.before)} → ${windowText(effect.after)}`);
    const effect = effects.length > 0 ? `Thresholds now: ${effects.join('; ')}.` : 'No threshold changes today.';
    return [{ kind: 'changed', show, text: [...texts, effect].join(' ') }];
  });
}
