import type { Calendar } from '../freshness/calendar.js';
import { suggest } from '../input/problems.js';
import { type Feed, settingsFor, showsOf } from './config.js';
import type { Finding } from './fields.js';

/** What the feeds ask of the calendar that it does not have. */
export function calendarFindings(feeds: readonly Feed[], calendar: Calendar): Finding[] {
  const known = [...calendar.keys()];
  return feeds.flatMap((feed) => {
    const findings: Finding[] = [];
    const complain = (path: string[], message: string): void => {
      findings.push({ path: ['feeds', feed.name, ...path], message });
    };
    const covered = showsOf(feed, known);
    const named: [string[], string][] = [
      ...(feed.shows ?? []).map((show): [string[], string] => [[feed.showColumn ? 'shows' : 'show'], show]),
      ...feed.except.map((show): [string[], string] => [['except'], show]),
      ...[...feed.overrides.keys()].map((show): [string[], string] => [['overrides', show], show]),
    ];
    for (const [path, show] of named) {
      if (!calendar.has(show)) complain(path, `"${show}" is not in the calendar. ${suggest(show, known)}`);
      else if (path[0] === 'overrides' && !covered.includes(show)) {
        complain(path, `the feed does not cover "${show}". Remove the override, or cover the show.`);
      }
    }
    if (covered.length === 0) complain([], 'covers no show, so it would check nothing. Add shows to the calendar.');
    for (const show of covered) {
      // Older editions may lack doors; they matter only to a replay, which counts their whole days.
      const latest = show === null ? undefined : calendar.get(show)?.at(-1);
      if (latest && !latest.doors && settingsFor(feed, show).rule.hours === 'doors') {
        complain(['hours'], `the calendar has no doors for ${show} ${latest.edition}. Add them, such as 09:00-18:00.`);
      }
    }
    return findings;
  });
}
