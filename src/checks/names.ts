import type { Edition } from '../freshness/calendar.js';
import type { CheckId } from '../freshness/result.js';
import { listText } from '../freshness/words.js';
import { foldedName } from '../input/csv-header.js';
import { InputError, nearest } from '../input/problems.js';
import { type Check, checksOf, type Portfolio } from './checks.js';

/** A feed, a show, both or neither. */
export interface Selection {
  feed: string | null;
  show: string | null;
}

/** Words that pick out nothing, or ask for what cannot be. The message says what to type instead. */
export class RequestError extends InputError {}

interface Name {
  kind: keyof Selection;
  id: string;
  spelling: string;
}

const MOST_WORDS = 20;
const MOST_LISTED = 15;

type Titled = Pick<Edition, 'show' | 'name'> & { edition?: string };

function namesOf(feeds: readonly string[], editions: readonly Titled[]): Name[] {
  const names = new Map<string, Name>();
  const add = (kind: Name['kind'], id: string, written: string): void => {
    const key = `${kind} ${id} ${written}`;
    if (!names.has(key)) names.set(key, { kind, id, spelling: foldedName(written) });
  };
  for (const feed of feeds) add('feed', feed, feed);
  for (const { show, name, edition } of editions) {
    add('show', show, show);
    add('show', show, name);
    // As pages print it.
    if (edition) add('show', show, `${name} ${edition}`);
  }
  return [...names.values()];
}

function matches(names: readonly Name[], typed: string): Name[] {
  const spelling = foldedName(typed);
  const found = [
    names.filter(({ id }) => id === typed),
    names.filter((name) => spelling && name.spelling === spelling),
    names.filter((name) => spelling && name.spelling.startsWith(spelling)),
  ].find((list) => list.length > 0);
  return [...new Map(found?.map((name) => [`${name.kind} ${name.id}`, name])).values()];
}

function someOf(names: readonly Name[], joiner: 'and' | 'or'): string {
  const ids = [...new Set(names.map(({ id }) => id))];
  const more = ids.length > MOST_LISTED ? [`${ids.length - MOST_LISTED} more`] : [];
  return listText([...ids.slice(0, MOST_LISTED), ...more], joiner);
}

function explainMiss(names: readonly Name[], typed: string): RequestError {
  const candidates = matches(names, typed);
  if (candidates.length > 1)
    return new RequestError(`"${typed}" could be ${someOf(candidates, 'or')}. Type more of it.`);
  const spellings = names.map(({ spelling }) => spelling);
  const near = nearest(foldedName(typed), spellings);
  const meant = names.find(({ spelling }) => spelling === near);
  const known = (['feed', 'show'] as const).flatMap((kind) => {
    const ofKind = names.filter((name) => name.kind === kind);
    return ofKind.length > 0 ? `The ${kind}s are ${someOf(ofKind, 'and')}.` : [];
  });
  return new RequestError(
    `No feed or show is called "${typed}". ${meant ? `Did you mean ${meant.id}?` : known.join(' ')}`,
  );
}

/** Reads a feed, a show or both: in any order and case, by display name or by an unambiguous prefix. */
export function selectAmong(
  feedNames: readonly string[],
  editions: readonly Titled[],
  words: readonly string[],
): Selection {
  if (words.length === 0) return { feed: null, show: null };
  if (words.length > MOST_WORDS) throw new RequestError('That is too many words. Name a feed, a show, or one of each.');
  const names = namesOf(feedNames, editions);
  const whole = words.join(' ');
  const [only, another] = matches(names, whole);
  if (only && !another) return { feed: null, show: null, [only.kind]: only.id };

  const feeds = names.filter(({ kind }) => kind === 'feed');
  const shows = names.filter(({ kind }) => kind === 'show');
  let miss: RequestError | null = null;
  for (let cut = 1; cut < words.length; cut++) {
    const [before, after] = [words.slice(0, cut).join(' '), words.slice(cut).join(' ')];
    for (const [feedText, showText] of [[before, after] as const, [after, before] as const]) {
      const [feed, show] = [matches(feeds, feedText), matches(shows, showText)];
      if (feed.length === 1 && show.length === 1) return { feed: feed[0]?.id ?? null, show: show[0]?.id ?? null };
      if (feed.length === 1 && matches(feeds, showText).length === 1 && show.length === 0) {
        miss ??= new RequestError('Those are two feeds. Name a feed, a show, or one of each.');
      } else if (feed.length === 1) miss ??= explainMiss(shows, showText);
      else if (show.length === 1) miss ??= explainMiss(feeds, feedText);
    }
  }
  throw miss ?? explainMiss(names, whole);
}

export function select({ config, calendar }: Portfolio, words: readonly string[]): Selection {
  const feeds = config.feeds.map(({ name }) => name);
  return selectAmong(feeds, [...calendar.values()].flat(), words);
}

export function isSelected(selection: Selection, { feed, show }: CheckId): boolean {
  return (selection.feed ?? feed) === feed && (selection.show ?? show) === show;
}

export function selectChecks(portfolio: Portfolio, { feed, show }: Selection): Check[] {
  const feeds = portfolio.config.feeds.filter(({ name }) => (feed ?? name) === name);
  const checks = checksOf(portfolio, feeds).filter((check) => (show ?? check.show) === check.show);
  if (checks.length === 0) throw new RequestError(`${feed ? `${feed} does not cover` : 'No feed covers'} ${show}.`);
  return checks;
}
