import type { Edition } from '../freshness/calendar.js';
import type { Rule } from '../freshness/expectation.js';
import type { Tier } from '../freshness/result.js';
import { type Day, type Duration, MINUTE } from '../freshness/time.js';
import type { DateOrder } from '../input/dates.js';
import type { Problem } from '../input/problems.js';
import type { Paging } from '../triage/paging.js';
import type { Finding } from './fields.js';

export type Column = { name: string } | { sql: string };

export interface SourceConfig {
  name: string;
  engine: 'postgres' | 'mysql' | 'trino';
  url: string;
  timeout: Duration;
  connections: number;
}

export interface FilesConfig {
  name: string;
  /** A path or a glob, relative to `folder`. */
  files: string;
  folder: string;
  /** Of times with no offset, unless the feed names another. */
  zone: string;
  dateOrder: DateOrder | null;
}

/** What may differ between the shows of one feed. */
export interface CheckSettings {
  rule: Rule;
  tier: Tier;
  owner: string | null;
}

export interface Feed {
  name: string;
  source: string;
  /** For files, their path or glob. */
  table: string;
  showColumn: Column | null;
  editionColumn: Column | null;
  /** Null: every show in the calendar, or with no show column, the table as a whole. */
  shows: string[] | null;
  except: string[];
  eventTime: Column | null;
  modifiedTime: Column | null;
  loadTime: Column | null;
  /** In place of the columns: a query whose first column is the time. */
  timeQuery: string | null;
  timedByLoad: boolean;
  hashColumn: Column | null;
  /** Null: as the config says, or less often while its windows are slow. */
  checkEvery: Duration | null;
  dbtId: string | null;
  loadEvery: Duration | null;
  loadLog: string | null;
  /** Of columns that carry no zone; `show` stands for the venue's. */
  timezone: string | null;
  where: string | null;
  settings: CheckSettings;
  overrides: ReadonlyMap<string, CheckSettings>;
  channel: string | null;
  why: string | null;
  runbook: string | null;
  reviewed: Day | null;
}

export interface SlackConfig {
  /** With its slash. */
  command: string;
  alerts: string;
  digest: string;
  report: string;
  /** Takes what another channel refuses. */
  fallback?: string;
  /** Other workspaces of the same organisation, whose members may press buttons. */
  teams: string[];
}

export interface PagerDutyConfig {
  routingKey: string;
  eventsUrl: string;
  apiToken: string | null;
  apiUrl: string;
}

export type CalendarConfig = { editions: Edition[]; file?: string } | { source: string; query: string };

export interface Config {
  file: string;
  timezone: string;
  dateOrder: DateOrder | null;
  checkEvery: Duration;
  keepHistory: Duration;
  slack: SlackConfig | null;
  schedule: { digest: string; report: string };
  paging: Paging;
  pagerDuty: PagerDutyConfig | null;
  heartbeat: string | null;
  sources: ReadonlyMap<string, SourceConfig | FilesConfig>;
  calendar: CalendarConfig;
  feeds: Feed[];
  /** Gives a finding its file and line. */
  locate(finding: Finding): Problem;
}

export function settingsFor(feed: Feed, show: string | null): CheckSettings {
  return (show !== null && feed.overrides.get(show)) || feed.settings;
}

/** Of the calendar's shows, those that the feed has a check for. A whole table's one check has no show. */
export function showsOf(feed: Pick<Feed, 'shows' | 'except' | 'showColumn'>, all: Iterable<string>): (string | null)[] {
  if (!feed.showColumn && !feed.shows) return [null];
  return [...new Set(feed.shows ?? all)].filter((show) => !feed.except.includes(show));
}

/** The longest that one reading of a source should take. */
export function patienceFor({ sources }: Config, name: string): Duration {
  const source = sources.get(name);
  return source && 'timeout' in source ? source.timeout : 5 * MINUTE;
}
