import { listText } from '../../freshness/words.js';
import { roleOf } from '../../input/column-roles.js';
import { isNamedAsEventTime } from './columns.js';
import { type Draft, isZoneless, lacksCast } from './draft.js';

// A guess that is wrong here makes dead data look fresh, so each is put to the user.

function doubtsOf(draft: Draft): string[] {
  const { event, modified } = draft.columns;
  const untyped = draft.outline.columns.filter(
    ({ name, time, cast, unreadable }) => (!time || cast || unreadable) && name !== event && isNamedAsEventTime(name),
  );
  const rivals = event && roleOf(event) === 'event' ? [] : untyped.map(({ name }) => name);
  const doubts = [
    event && roleOf(event) !== 'event' && `Is ${event} when a row happened? If a loader sets it, make it load_time.`,
    modified && `It is timed by ${modified}, so an edit to an old row counts as new.`,
    rivals.length > 0 && `${listText(rivals, 'or')} may be the real event time.`,
    lacksCast(draft) && `${event} is text, and cannot be checked until it has a cast. doctor gives one to adapt.`,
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
