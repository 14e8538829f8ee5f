import type { Feed } from '../config/config.js';
import type { Loads, Note, Reading } from '../freshness/reading.js';
import type { Instant, Span } from '../freshness/time.js';
import { Foreseen } from '../input/problems.js';

/** The rows of one edition of one show. For a whole table, key and edition are null. */
export interface Watch {
  /** The value in the feed's show column. */
  key: string | null;
  edition: string | null;
  zone: string;
  /** Rows that name no edition are this one's only within this span. */
  owns: Span;
}

export interface Moment {
  /** Rows that happened after this are not seen. */
  horizon: Instant;
  /** Rows dated after this are reported as from the future. */
  futureAfter: Instant;
  /** A past instant is being replayed, so rows loaded after the horizon are not seen either. */
  replay: boolean;
}

export interface FeedReading {
  /** One for each watch, in order. */
  readings: Reading[];
  loads: Loads;
  /** Values found in the show column. */
  keys: string[];
  /** On the feed as a whole. */
  notes: Note[];
}

/** One show's rows after an instant. */
export type Since = Pick<Watch, 'key' | 'zone'> & { after: Instant };

export type TimesVisitor = (
  key: string | null,
  edition: string | null,
  eventAt: Instant,
  loadAt: Instant | null,
) => void;

export interface Table {
  columns: string[];
  rows: string[][];
}

export const TIME_TYPES = ['timestamptz', 'timestamp', 'date'] as const;
export type TimeType = (typeof TIME_TYPES)[number];

export interface OutlineColumn {
  name: string;
  time: TimeType | null;
  /** It keeps its times as text or numbers, and this SQL reads them. */
  cast?: string;
  /** Its values look like times, in a spelling that cannot be read unaided. */
  unreadable?: boolean;
}

/** A table, or a set of files, that a feed could be made of. */
export interface Outline {
  /** As the config would have it. */
  table: string;
  name: string;
  columns: OutlineColumn[];
}

export interface Inspection {
  /** The statement that would spare each sweep a scan. */
  missingIndex: string | null;
  /** Whether the credentials could change the data. Null if the source does not tell. */
  writable: boolean | null;
  advice: string[];
}

/** A read-only reader of watched data. Its methods reject with a SourceError. */
export interface Source {
  /** @param wantsLoads Earlier loads cost more than the newest, so they are read only if this asks for them. */
  read(
    feed: Feed,
    watches: Watch[],
    moment: Moment,
    wantsLoads: (readings: Reading[]) => boolean,
  ): Promise<FeedReading>;
  /** How many rows of each watch happened within its span, which is one day. */
  count(feed: Feed, watches: (Watch & { span: Span })[], moment: Moment): Promise<number[]>;
  /** Visits, in no order, every row of the shows that happened after each one's instant. */
  times(feed: Feed, shows: Since[], moment: Moment, visit: TimesVisitor): Promise<{ dateOnly: boolean }>;
  /** Runs a user's query and gives every value as text. */
  table(query: string, mostRows: number): Promise<Table>;
  inspect(feed: Feed): Promise<Inspection>;
  survey(): Promise<Outline[]>;
  /** Looks for times in the values of those columns of an outline that are not of a time type. */
  examine(outline: Outline, isWanted: (column: string) => boolean): Promise<Outline>;
  close(): Promise<void>;
}

/** Why a source gave no answer. The message holds no secrets and no row contents. */
export class SourceError extends Foreseen {
  /** @param sourceDown The fault is the source's, so every feed on it shares it. */
  constructor(
    message: string,
    readonly sourceDown: boolean = false,
  ) {
    super(message);
  }
}

export const LOADS_SHOWN = 3;

export function newestLoads(times: readonly (Instant | null)[], { horizon }: Moment, count: number): Instant[] {
  const known = times.flatMap((time) => (time === null ? [] : Math.min(time, horizon)));
  return [...new Set(known)].sort((a, b) => b - a).slice(0, count);
}

/** What a source found among the rows of one show that name one edition, or none. */
export interface Tally extends Pick<Reading, 'dateOnly' | 'futureRows' | 'postdatedRows'> {
  edition: string | null;
  newest: Instant | null;
}

export function addToReading(reading: Reading, watch: Watch, tally: Tally): void {
  const { edition, newest, dateOnly } = tally;
  if (edition !== null && edition !== watch.edition) return;
  reading.futureRows += tally.futureRows;
  reading.postdatedRows += tally.postdatedRows;
  if (newest === null || (edition === null && newest < watch.owns.from)) return;
  if (newest > (reading.lastEventAt ?? -Infinity)) Object.assign(reading, { lastEventAt: newest, dateOnly });
}
