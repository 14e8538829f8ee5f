import * as z from 'zod';
import { TIERS } from '../freshness/result.js';
import type { Day } from '../freshness/time.js';
import { AmbiguousDate, readDay } from '../input/dates.js';
import { TABLE_NAME } from '../input/table-name.js';
import { BadValue, readTimeRange, readWeekday, readZone } from '../input/values.js';
import type { CheckSettings, Column, Feed } from './config.js';
import { expectation } from './expect-schema.js';
import {
  channelId,
  duration,
  either,
  type Finding,
  isMapping,
  listOf,
  mapping,
  oneOf,
  personId,
  readAs,
  text,
  webAddress,
} from './fields.js';

const column: z.ZodType<Column> = either(
  isMapping,
  mapping({ sql: text }),
  text.transform((name) => ({ name })),
);

/** It is read before date_order is known. */
function readReviewDate(text: string): Day {
  try {
    return readDay(text);
  } catch (error) {
    throw error instanceof AmbiguousDate ? new BadValue(`"${text}" is ambiguous. Write it like 2027-04-13.`) : error;
  }
}

const overridable = {
  expect: expectation,
  hours: readAs((value) => (value.toLowerCase() === 'doors' ? ('doors' as const) : readTimeRange(value))).optional(),
  days: listOf(readAs(readWeekday)).optional(),
  tier: oneOf(TIERS),
  owner: personId.optional(),
};

const fields = mapping({
  source: text,
  table: text
    .regex(TABLE_NAME, 'is not a table name. Write it as in SQL, such as raw.scans or raw."Badge Scans".')
    .optional(),
  show_column: column.optional(),
  edition_column: column.optional(),
  show: text.optional(),
  shows: listOf(text).optional(),
  except: listOf(text).optional(),
  event_time: column.optional(),
  modified_time: column.optional(),
  load_time: column.optional(),
  time_query: text.optional(),
  measure: oneOf(['load_time']).optional(),
  hash_column: column.optional(),
  load_every: duration.optional(),
  load_log: text.optional(),
  timezone: readAs((value) => (value === 'show' ? value : readZone(value))).optional(),
  where: text.optional(),
  starts: oneOf(['on_sale', 'always']).default('on_sale'),
  ...overridable,
  overrides: z.record(z.string(), mapping(overridable).partial()).default({}),
  check_every: duration.optional(),
  dbt_id: text.optional(),
  channel: channelId.optional(),
  why: text.max(500, 'is over 500 characters. Shorten it, and link to the rest as the runbook.').optional(),
  runbook: webAddress.optional(),
  reviewed: readAs(readReviewDate).optional(),
});

type WrittenFeed = Omit<Feed, 'name' | 'table'> & { table: string | undefined };
type Fields = z.output<typeof fields>;

function toFeed(feed: Fields): WrittenFeed {
  const settings = (override: Fields['overrides'][string] = {}): CheckSettings => ({
    rule: {
      expect: override.expect ?? feed.expect,
      hours: override.hours ?? feed.hours ?? null,
      days: override.days ?? feed.days ?? null,
      starts: feed.starts,
    },
    tier: override.tier ?? feed.tier,
    owner: override.owner ?? feed.owner ?? null,
  });
  return {
    source: feed.source,
    table: feed.table,
    showColumn: feed.show_column ?? null,
    editionColumn: feed.edition_column ?? null,
    shows: feed.show ? [feed.show] : (feed.shows ?? null),
    except: feed.except ?? [],
    eventTime: feed.event_time ?? null,
    modifiedTime: feed.modified_time ?? null,
    loadTime: feed.load_time ?? null,
    timeQuery: feed.time_query ?? null,
    timedByLoad: feed.measure !== undefined,
    checkEvery: feed.check_every ?? null,
    dbtId: feed.dbt_id ?? null,
    hashColumn: feed.hash_column ?? null,
    loadEvery: feed.load_every ?? null,
    loadLog: feed.load_log ?? null,
    timezone: feed.timezone ?? null,
    where: feed.where ?? null,
    settings: settings(),
    overrides: new Map(Object.entries(feed.overrides).map(([show, override]) => [show, settings(override)])),
    channel: feed.channel ?? null,
    why: feed.why ?? null,
    runbook: feed.runbook ?? null,
    reviewed: feed.reviewed ?? null,
  };
}

export const feedSchema: z.ZodType<WrittenFeed> = fields.transform(toFeed);

const COLUMN_KEYS = [
  'event_time',
  'modified_time',
  'load_time',
  'show_column',
  'edition_column',
  'hash_column',
  'where',
] as const;

/** Keys that contradict each other. It reads the feed as written, so a bad value elsewhere hides none of these. */
export function feedConflicts(feed: Record<string, unknown>, inFiles: boolean): Finding[] {
  const findings: Finding[] = [];
  const complain = (key: string | null, message: string): void => {
    findings.push({ path: key ? [key] : [], message });
  };
  const has = (key: keyof Fields): boolean => feed[key] !== undefined;

  if (!inFiles && !has('table')) complain('table', 'is missing. Add it.');
  if (has('hash_column') && !has('load_time'))
    complain('hash_column', 'needs load_time, to tell one load from the next.');
  for (const [key, value] of inFiles ? Object.entries(feed) : []) {
    const isSql =
      ['table', 'where', 'load_log', 'hash_column', 'time_query'].includes(key) || Object(value).sql !== undefined;
    if (isSql) complain(key, 'is for a database, and this source is files. Remove it, or name a plain column.');
  }
  const hasClock = has('event_time') || has('modified_time');
  if (has('time_query')) {
    for (const key of COLUMN_KEYS.filter(has))
      complain(key, 'cannot stand beside time_query, which gives all that is read. Remove one.');
  } else if (!hasClock && !has('load_time'))
    complain(null, 'has no time column. Add event_time: when each row happened.');
  else if (!hasClock && !has('measure')) {
    complain(
      'load_time',
      'proves only that a load ran. Add event_time or modified_time, or accept that with measure: load_time.',
    );
  }
  if (hasClock && has('measure')) complain('measure', 'is for feeds with only a load time. Remove it.');
  if (has('show') && has('shows')) complain('show', 'cannot stand beside shows. Keep one.');
  if (has('shows') && has('except')) complain('except', 'cannot stand beside shows. Keep one.');
  if (has('show_column')) return findings;

  for (const key of ['shows', 'except'] as const) {
    if (has(key)) complain(key, 'needs show_column, to tell the shows apart. For a single show, write show.');
  }
  if (has('show')) return findings;
  const needsShow = 'needs a show. Add show_column, or show to give the whole table to one.';
  const datedRungs = Array.isArray(feed.expect) && feed.expect.some((rung) => rung?.from !== undefined);
  if (datedRungs || Object(feed.expect).due !== undefined || /^standard$/i.test(String(feed.expect)))
    complain('expect', `counts days to open, so ${needsShow}`);
  if (/^doors$/i.test(String(feed.hours))) complain('hours', needsShow);
  if (feed.timezone === 'show') complain('timezone', needsShow);
  for (const key of ['edition_column', 'overrides'] as const) if (has(key)) complain(key, needsShow);
  return findings;
}
