import { listText } from '../../freshness/words.js';
import { roleOf, wordsOfName } from '../../input/column-roles.js';
import { type Draft, isZoneless } from './draft.js';

// A guess that is wrong here makes dead data look fresh, so each is put to the user.

const NAMED_AS_TIME = /(at|on|date|time|timestamp|ts|ed)$/;

/** Columns that are named as if they said when a row happened, and are not of a time type. */
function untypedTimes({ outline }: Draft): string[] {
  const isTime = (name: string): boolean =>
    NAMED_AS_TIME.test(wordsOfName(name)) &&
    (roleOf(name) === 'event' || (/creat/i.test(name) && roleOf(name) === 'unclear'));
  return outline.columns.filter(({ name, time }) => !time && isTime(name)).map(({ name }) => name);
}

function doubtsOf(draft: Draft): string[] {
  const { event, modified } = draft.columns;
  const untyped = event && roleOf(event) === 'event' ? [] : untypedTimes(draft);
  const cast = draft.inFiles
    ? 'its values are not dates as this reads them'
    : 'name it as event_time, and doctor gives the cast';
  const doubts = [
    event && roleOf(event) !== 'event' && `Is ${event} when a row happened? If a loader sets it, make it load_time.`,
    modified && `It is timed by ${modified}, so an edit to an old row counts as new.`,
    untyped.length > 0 &&
      `${listText(untyped, 'or')} may be the real event time, but ${draft.inFiles ? cast : `is of no time type: ${cast}`}.`,
    isZoneless(draft) &&
      `Its times carry no zone, and are read as ${draft.zone}. If that is wrong, correct its timezone.`,
  ];
  return doubts.flatMap((doubt) => (doubt ? `${draft.name}: ${doubt}` : []));
}

/** @param shows The values of each feed's show column. */
export function doubtsAbout(shows: ReadonlyMap<Draft, readonly string[]>): string[] {
  const [first, ...others] = [...shows].filter(([, keys]) => keys.length > 0);
  const strangers = others.filter(([, keys]) => !keys.some((key) => first?.[1].includes(key)));
  const respell = strangers.map(
    ([{ name }]) =>
      `${name}: It shares no show with ${first?.[0].name}. If it only spells them differently, make them agree with ` +
      'show_column: { sql: "..." }, and keep one line for each in the calendar.',
  );
  return [...[...shows.keys()].flatMap(doubtsOf), ...respell];
}
