import { liveMoment } from '../../checks/evaluate.js';
import type { Feed } from '../../config/config.js';
import { feedSchema } from '../../config/feed-schema.js';
import type { WrittenKey } from '../../config/feed-yaml.js';
import type { Instant } from '../../freshness/time.js';
import { IN_DOUBT, roleOf } from '../../input/column-roles.js';
import { type Outline, type OutlineColumn, type Source, SourceError } from '../../sources/source.js';
import { type Columns, showColumnsOf } from './columns.js';

/** A feed that is being set up. */
export interface Draft {
  name: string;
  source: string;
  outline: Outline;
  inFiles: boolean;
  columns: Columns;
  /** Of its columns that carry none. */
  zone: string;
}

/** With more values than this, a column is taken to hold something other than shows. */
const MOST_SHOWS = { named: 1000, guessed: 100, amongEvents: 25 };

export function isZoneless({
  outline,
  columns: { event, modified, load },
}: Pick<Draft, 'outline' | 'columns'>): boolean {
  return outline.columns.some(({ name, time }) => time === 'timestamp' && [event, modified, load].includes(name));
}

function columnOf({ outline }: Draft, name: string | null): OutlineColumn | undefined {
  return outline.columns.find((column) => column.name === name);
}

/** Its event time is text that only its owner can say how to read. Until then its checks are unknown, never fresh. */
export function lacksCast(draft: Draft): boolean {
  return !draft.inFiles && Boolean(columnOf(draft, draft.columns.event)?.unreadable);
}

/** All that says where its rows are and how they are timed. */
export function keysOf(draft: Draft): WrittenKey[] {
  const { show, event, modified, load } = draft.columns;
  const written = (name: string): WrittenKey[1] => {
    const sql = columnOf(draft, name)?.cast;
    return sql ? { sql } : name;
  };
  const meaning = roleOf(event ?? '') === 'event' ? 'when each row happened' : IN_DOUBT;
  const keys: (WrittenKey | null | false | '')[] = [
    ['source', draft.source],
    !draft.inFiles && ['table', draft.outline.table],
    show && ['show_column', show],
    event && ['event_time', written(event), lacksCast(draft) ? 'needs a cast, which doctor gives' : meaning],
    modified && ['modified_time', modified, 'an edit to an old row counts as new, so prefer an event_time'],
    load && ['load_time', written(load), 'tells a dead loader from a dead source'],
    !event && !modified && ['measure', 'load_time', 'which proves only that a load ran'],
    isZoneless(draft) && ['timezone', draft.zone, 'of its times, which carry none; correct it if need be'],
  ];
  return keys.filter((key) => Array.isArray(key));
}

export function feedOf(draft: Draft): Feed {
  const written = Object.fromEntries(keysOf(draft).map(([key, value]) => [key, value]));
  return {
    ...feedSchema.parse({ ...written, expect: 'auto', tier: 'page' }),
    name: draft.name,
    table: draft.outline.table,
  };
}

/** The values of its show column. Reading them also proves that the feed can be read. */
export async function showsIn(source: Source, draft: Draft, now: Instant): Promise<string[]> {
  const anyRow = { key: null, edition: null, zone: draft.zone, owns: { from: -Infinity, until: Infinity } };
  const feed = { ...feedOf(draft), ...(lacksCast(draft) && { eventTime: { sql: "date '2000-01-01'" } }) };
  const { keys } = await source.read(feed, [anyRow], liveMoment(now), () => false);
  if (keys.length <= MOST_SHOWS.named) return keys.filter((key) => key.trim()).sort();
  throw new SourceError(`"${draft.columns.show}" has ${keys.length} different values, so it cannot hold the shows.`);
}

/** The column whose values are the calendar's shows, or else the first whose values could be shows. */
export async function proposedShowColumn(
  source: Source,
  draft: Draft,
  isInCalendar: (key: string) => boolean,
  now: Instant,
): Promise<string | null> {
  const plausible: string[] = [];
  for (const show of showColumnsOf(draft.outline)) {
    const keys = await showsIn(source, { ...draft, columns: { ...draft.columns, show } }, now).catch((error) => {
      if (error instanceof SourceError && !error.sourceDown && !draft.inFiles) return null;
      throw error;
    });
    if (keys?.some(isInCalendar)) return show;
    // An event_id is as likely to name a row, so it must be seen to have few values.
    const fits = (count: number): boolean =>
      /^event/i.test(show) ? count > 0 && count <= MOST_SHOWS.amongEvents : count <= MOST_SHOWS.guessed;
    if (keys && fits(keys.length)) plausible.push(show);
  }
  return plausible[0] ?? null;
}
