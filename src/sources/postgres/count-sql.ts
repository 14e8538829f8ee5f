import type { Span } from '../../freshness/time.js';
import type { Moment, Watch } from '../source.js';
import { all, Conditions, literal } from './conditions.js';
import type { Layout } from './describe.js';

/** One pass, or with an index one range a span, however many spans there are. It gives `place` and `rows`. */
export function countSql(layout: Layout, watches: readonly (Watch & { span: Span })[], moment: Moment): string {
  const { table, where, show, clocks } = layout;
  const is = new Conditions(layout, watches, moment);
  const bounds = ['from', 'until', 'owns_from', 'owns_until'];
  const values = watches.map(({ key, edition, span, owns, zone }, place) => {
    const instants = [span.from, span.until, owns.from, owns.until];
    return `(${place}, ${literal(key)}, ${literal(edition)}, ${clocks.flatMap((clock) => instants.map((at) => clock.startingAt(at, zone)))})`;
  });
  const timed = clocks.map((clock, at) => {
    const within = (prefix: string): string =>
      `${clock.sql} >= sf_${prefix}from_${at} and ${clock.sql} < sf_${prefix}until_${at}`;
    return all(is.valid(clock), within(''), is.ofEdition('sf_edition', within('owns_')));
  });
  return `
    select sf_place as place, count(*) as rows
    from (values ${values}) as sf_spans (sf_place, sf_key, sf_edition, ${clocks.flatMap((_, at) => bounds.map((bound) => `sf_${bound}_${at}`))})
    join ${table} on ${all(show && `${show}::text = sf_key`, where, `(${timed.join(' or ')})`)}
    group by sf_place`;
}
