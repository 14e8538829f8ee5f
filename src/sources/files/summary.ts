import { type Day, dayOf, type Instant } from '../../freshness/time.js';
import { LOADS_SHOWN, type Moment, type Tally } from '../source.js';
import { beginningOf, type DropFile, type RowReading, readRows, type Scanned, standingOf } from './rows.js';

/** One show and edition in one file. */
export interface Group extends Tally {
  key: string | null;
  oldest: Instant;
  /** By the venue's date. */
  rowsByDay: Map<Day, number>;
}

/** All that is needed of a file once it has been read, in a size that does not grow with its rows. */
export interface Summary extends Scanned {
  file: DropFile;
  groups: Group[];
  /** From a load column: the newest few. */
  loads: Instant[];
  /** When its first row from the future comes due, which is when it must be read again. */
  goodUntil: Instant;
}

export async function summarise(file: DropFile, reading: RowReading, moment: Moment): Promise<Summary> {
  const { horizon, futureAfter } = moment;
  const byKey = new Map<string | null, Map<string | null, Group>>();
  let goodUntil = Infinity;
  let loads: Instant[] = [];
  const scanned = await readRows(file, reading, moment, (row) => {
    const { key, edition, eventAt, dateOnly, loadAt, postdated } = row;
    const standing = standingOf(row, moment);
    if (standing === 'not_loaded') return;
    if (
      loadAt !== null &&
      loadAt <= horizon &&
      loadAt > (loads[LOADS_SHOWN - 1] ?? -Infinity) &&
      !loads.includes(loadAt)
    ) {
      loads = [...loads, loadAt].sort((a, b) => b - a).slice(0, LOADS_SHOWN);
    }
    let editions = byKey.get(key);
    if (!editions) {
      editions = new Map();
      byKey.set(key, editions);
    }
    let group = editions.get(edition);
    if (!group) {
      group = {
        key,
        edition,
        oldest: Infinity,
        newest: null,
        dateOnly,
        futureRows: 0,
        postdatedRows: 0,
        rowsByDay: new Map(),
      };
      editions.set(edition, group);
    }
    const venue = reading.venues.get(key);
    if (standing === 'later') {
      const happened = beginningOf(eventAt, dateOnly);
      if (happened > futureAfter) group.futureRows++;
      if (!postdated) goodUntil = Math.min(goodUntil, happened);
    } else if (standing === 'postdated') group.postdatedRows++;
    else {
      if (eventAt > (group.newest ?? -Infinity)) {
        group.newest = eventAt;
        group.dateOnly = dateOnly;
      }
      group.oldest = Math.min(group.oldest, eventAt);
      if (venue === undefined) return;
      const day = dayOf(eventAt, venue);
      group.rowsByDay.set(day, (group.rowsByDay.get(day) ?? 0) + 1);
    }
  });
  return {
    ...scanned,
    file,
    groups: [...byKey.values()].flatMap((editions) => [...editions.values()]),
    loads,
    goodUntil,
  };
}
