import type { Feed, FilesConfig } from '../../config/config.js';
import type { Reading } from '../../freshness/reading.js';
import { DAY, dayOf, type Span, startOfDay } from '../../freshness/time.js';
import { foldedKey } from '../../input/csv-header.js';
import {
  addToReading,
  type FeedReading,
  type Inspection,
  LOADS_SHOWN,
  type Moment,
  newestLoads,
  type Outline,
  type Since,
  type Source,
  SourceError,
  type Table,
  type TimesVisitor,
  type Watch,
} from '../source.js';
import { Drop, isDropFolder, listFiles, MOST_NOTES } from './drop.js';
import { outlineOf } from './outline.js';
import { FileError } from './records.js';
import { type DropFile, readRows, standingOf } from './rows.js';
import type { Group, Summary } from './summary.js';

function groupsOf(summaries: readonly Summary[]): (watch: Watch) => Group[] {
  const byKey = new Map<string | null, Group[]>();
  for (const group of summaries.flatMap(({ groups }) => groups)) {
    if (!byKey.has(group.key)) byKey.set(group.key, []);
    byKey.get(group.key)?.push(group);
  }
  return ({ key, edition }) =>
    (byKey.get(foldedKey(key)) ?? []).filter((group) => (group.edition ?? edition) === edition);
}

function withoutReplaced(groups: readonly Group[]): Group[] {
  const kept = new Map<string | null, Group[]>();
  for (const group of groups.toReversed()) {
    const later = kept.get(group.edition) ?? [];
    if (!later.some(({ oldest, newest }) => oldest <= group.oldest && (newest ?? 0) >= (group.newest ?? 0)))
      later.push(group);
    kept.set(group.edition, later);
  }
  return [...kept.values()].flat();
}

function blame(file: DropFile): (error: unknown) => never {
  return (error) => {
    throw error instanceof FileError ? new SourceError(`${file.name} ${error.message}.`) : error;
  };
}

/** CSV and TSV files, plain or gzipped. Age comes from the times inside them, never from their names or dates. */
export class FileSource implements Source {
  private readonly drops = new Map<string, Drop>();

  constructor(private readonly source: FilesConfig) {}

  /** Rows are placed in their venue's days, so files are read anew if a venue is new or has moved. */
  private dropOf(feed: Feed, shows: readonly Pick<Watch, 'key' | 'zone'>[]): Drop {
    const known = this.drops.get(feed.name);
    const venues = new Map(shows.map(({ key, zone }) => [foldedKey(key), zone]));
    if (known && [...venues].every(([key, zone]) => known.reading.venues.get(key) === zone)) return known;
    const drop = new Drop({
      source: this.source,
      feed,
      venues: new Map([...(known?.reading.venues ?? []), ...venues]),
    });
    this.drops.set(feed.name, drop);
    return drop;
  }

  async read(feed: Feed, watches: Watch[], moment: Moment): Promise<FeedReading> {
    const { summaries, replaced, faults, notes } = await this.dropOf(feed, watches).contents(moment);
    if (summaries.length + replaced.length === 0) {
      const missing = `No file matches ${this.source.files}.`;
      // A folder may be empty until its first drop, and that is simply no rows.
      if (!isDropFolder(this.source)) throw new SourceError(missing);
      notes.push({ kind: 'no_files', text: missing });
    }
    const groupsFor = groupsOf([...summaries, ...replaced]);
    const lastFileOf = new Map(
      summaries.flatMap((summary) => summary.groups.map(({ key }) => [key, summary] as const)),
    );
    const readings = watches.map((watch) => {
      const reading: Reading = { lastEventAt: null, dateOnly: false, futureRows: 0, postdatedRows: 0 };
      for (const group of groupsFor(watch)) addToReading(reading, watch, group);
      // The show's newest file, and those of the last day so that the digest hears of each.
      const last = lastFileOf.get(foldedKey(watch.key));
      const own = [...faults].filter(
        ([summary]) =>
          summary === last ||
          (moment.horizon - summary.file.modifiedAt < DAY &&
            summary.groups.some(({ key }) => key === foldedKey(watch.key))),
      );
      const repeated = last !== undefined && faults.get(last)?.kind === 'repeated_file';
      return {
        ...reading,
        repeated,
        notes: own
          .map(([, note]) => note)
          .reverse()
          .slice(0, MOST_NOTES),
      };
    });
    const loadTimes = summaries.flatMap(({ file, loads }) =>
      feed.loadTime ? loads : file.modifiedAt <= moment.horizon ? file.modifiedAt : [],
    );
    const spellings = new Map(watches.map(({ key }) => [foldedKey(key), key]));
    const keys = new Set(
      summaries.flatMap(({ groups }) => groups.flatMap(({ key }) => (key ? (spellings.get(key) ?? key) : []))),
    );
    return {
      readings,
      loads: { from: 'rows', times: newestLoads(loadTimes, moment, LOADS_SHOWN) },
      keys: [...keys],
      notes,
    };
  }

  /** Spans are whole days. A later file that covers all of an earlier one's time, as a snapshot does, replaces it. */
  async count(feed: Feed, watches: (Watch & { span: Span })[], moment: Moment): Promise<number[]> {
    const { summaries } = await this.dropOf(feed, watches.toReversed()).contents(moment);
    const groupsFor = groupsOf(summaries);
    return watches.map((watch) => {
      const { span, zone, owns } = watch;
      const day = dayOf(span.from, zone);
      const ownsDay = owns.from < startOfDay(day + 1, zone) && span.from < owns.until;
      return withoutReplaced(groupsFor(watch)).reduce(
        (sum, { edition, rowsByDay }) => sum + (edition !== null || ownsDay ? (rowsByDay.get(day) ?? 0) : 0),
        0,
      );
    });
  }

  async times(feed: Feed, shows: Since[], moment: Moment, visit: TimesVisitor): Promise<{ dateOnly: boolean }> {
    const byKey = new Map(shows.map((show) => [foldedKey(show.key), show]));
    const reading = { source: this.source, feed, venues: new Map([...byKey].map(([key, { zone }]) => [key, zone])) };
    const drop = this.drops.get(feed.name);
    // After a sweep it is known which files are readable and have anything new.
    const hasNews = ({ groups }: Summary): boolean =>
      groups.some(({ key, newest }) => (newest ?? -Infinity) > (byKey.get(key)?.after ?? Infinity));
    const files = drop
      ? (await drop.contents(moment)).summaries.filter(hasNews).map(({ file }) => file)
      : await listFiles(this.source, moment);
    let onlyDates = true;
    for (const file of files) {
      const arrivedAt = isDropFolder(this.source) && !feed.loadTime ? file.modifiedAt : null;
      await readRows(file, reading, moment, (row) => {
        const { key, edition, eventAt, dateOnly, loadAt } = row;
        const show = byKey.get(key);
        if (!show || eventAt <= show.after || standingOf(row, moment) !== 'counts') return;
        onlyDates &&= dateOnly;
        visit(show.key, edition, eventAt, loadAt ?? arrivedAt);
      }).catch(blame(file));
    }
    return { dateOnly: onlyDates };
  }

  table(): Promise<Table> {
    return Promise.reject(new SourceError('A file source cannot run a query. Write calendar: { file: shows.csv }.'));
  }

  async inspect(): Promise<Inspection> {
    return { missingIndex: null, writable: null, advice: [] };
  }

  async survey(): Promise<Outline[]> {
    return [await this.outline(() => false)];
  }

  examine(_: Outline, isWanted: (column: string) => boolean): Promise<Outline> {
    return this.outline(isWanted);
  }

  private async outline(expectsTime: (column: string) => boolean): Promise<Outline> {
    const newest = (await listFiles(this.source, { horizon: Infinity, futureAfter: Infinity, replay: false })).at(-1);
    if (!newest) throw new SourceError(`No file matches ${this.source.files}.`);
    return outlineOf(this.source, newest, expectsTime).catch(blame(newest));
  }

  async close(): Promise<void> {}
}
