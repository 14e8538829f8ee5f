import { roleOf, type TimeRole, wordsOfName } from '../../input/column-roles.js';
import type { Outline, OutlineColumn } from '../../sources/source.js';

/** A table's columns by the part that they would play in a feed. */
export interface Columns {
  show: string | null;
  event: string | null;
  modified: string | null;
  load: string | null;
}

const SHOW =
  /^(show|tradeshow|expo|exhibition|conference|convention|fair|festival|event)_?(slug|code|key|id|ref|name)?$/;
const FEED_LIKE = /regist|scan|ticket|order|payment|lead|attend|badge|booking|check_?in|sale|exhibitor|sign_?up|donat/;
const PLUMBING = /^_|(^|_)(migrations?|runs?|jobs?|audit|logs?|tmp|temp|backup|bak|old|state|schema|test)(_|$)/;
const CREATION = /creat|^(timestamp|time|at|ts|date|datetime)$/;

const NAMED_AS_TIME = /(^|_|ed)(at|on|ts|dt|utc|epoch|unix|ms)$|(date|time|timestamp|ed)$/;
const QUANTITY = /(^|_)(amount|total|count|qty|quantity|price|num|number)(_|$)/;

/** Whether a column is named as if it said when a row happened, whatever its type. */
export function isNamedAsEventTime(name: string): boolean {
  const role = roleOf(name);
  const words = wordsOfName(name);
  return (
    NAMED_AS_TIME.test(words) &&
    !QUANTITY.test(words) &&
    (role === 'event' || (role === 'unclear' && CREATION.test(words)))
  );
}

/** Likeliest first: by how plainly its name says so, then one that can be read, then a time of day before a date. */
function timesOf({ columns }: Outline, ...roles: TimeRole[]): string[] {
  const doubts: ((column: OutlineColumn) => number | boolean)[] = [
    ({ name }) => roles.indexOf(roleOf(name)),
    ({ unreadable }) => unreadable === true,
    ({ time }) => time === 'date',
    ({ name }) => !CREATION.test(wordsOfName(name)),
    ({ cast }) => cast !== undefined,
  ];
  return columns
    .filter(({ name, time }) => time && roles.includes(roleOf(name)))
    .sort((a, b) => doubts.map((doubt) => Number(doubt(a)) - Number(doubt(b))).find(Boolean) ?? 0)
    .map(({ name }) => name);
}

/** Columns that are named as if they held a show. "event" means other things too, and an id is no name to type. */
export function showColumnsOf({ columns }: Outline): string[] {
  const names = columns.filter(({ name, time }) => !time && SHOW.test(wordsOfName(name))).map(({ name }) => name);
  const doubt = (name: string): number => 2 * Number(/^event/i.test(name)) + Number(/id$/i.test(name));
  return names.sort((a, b) => doubt(a) - doubt(b));
}

export function proposedTimes(outline: Outline): Omit<Columns, 'show'> {
  const [event = null] = timesOf(outline, 'event', 'unclear');
  const [load = null] = timesOf(outline, 'load');
  return { event, modified: event ? null : (timesOf(outline, 'modified')[0] ?? null), load };
}

/** The tables that could be feeds, likeliest first, and of those the ones worth watching unasked. */
export function likelyFeeds(outlines: readonly Outline[]): { possible: Outline[]; likely: Outline[] } {
  const score = (outline: Outline): number =>
    PLUMBING.test(outline.name.toLowerCase())
      ? -1
      : 2 * Number(showColumnsOf(outline).length > 0) + Number(FEED_LIKE.test(wordsOfName(outline.name)));
  const possible = outlines
    .filter(
      (outline) =>
        timesOf(outline, 'event', 'unclear', 'modified').length > 0 ||
        outline.columns.some(({ name }) => isNamedAsEventTime(name)),
    )
    .sort((a, b) => score(b) - score(a));
  const least = possible.some((outline) => score(outline) > 0) ? 1 : 0;
  return { possible, likely: possible.filter((outline) => score(outline) >= least) };
}
