import { type Duration, type Instant, MINUTE } from './time.js';

/** Notes on what was loaded, which are worth hearing even while the check is fresh. */
export const LOAD_NOTES = ['repeated_file', 'no_advance', 'unreadable_file', 'unreadable_rows', 'no_files'] as const;

export interface Note {
  kind:
    | 'future_rows'
    | 'postdated_rows'
    | 'load_time_only'
    | 'date_column'
    | 'auto_fallback'
    | 'stragglers'
    | 'calendar_may_be_wrong'
    | (typeof LOAD_NOTES)[number];
  text: string;
}

/** Clocks disagree by this much without a row counting as from the future. */
export const CLOCK_SKEW: Duration = 2 * MINUTE;

/** What a source said of one check. */
export interface Reading {
  lastEventAt: Instant | null;
  /** The time comes from a date column, and stands for the end of that day. */
  dateOnly: boolean;
  futureRows: number;
  /** Rows dated more than a day after their own load. */
  postdatedRows: number;
  /** Its newest load has the same content as an earlier one. */
  repeated?: boolean;
  notes?: Note[];
}

/** The whole feed's loads, across its shows. */
export interface Loads {
  /** Newest first, at most three. */
  times: Instant[];
  /** Only a log shows loads that brought no rows. */
  from: 'log' | 'rows';
}
