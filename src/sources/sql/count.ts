import type { Span } from '../../freshness/time.js';
import type { Moment, Watch } from '../source.js';
import { Conditions } from './conditions.js';
import type { Layout } from './engine.js';
import { all, textOrNull } from './spelling.js';

/** One pass, or with an index one range a span, however many spans there are. It gives sf_place and sf_rows. */
export function countSql(layout: Layout, watches: readonly (Watch & { span: Span })[], moment: Moment): string {
  const { dialect, table, where, show, clocks } = layout;
  const is = new Conditions(layout, watches, moment);
  const bounds = ['from', 'until', 'owns_from', 'owns_until'];
  const spans = watches.map(({ key, edition, span, owns, zone }, place) => {
    const instants = [span.from, span.until, owns.from, owns.until];
    const times = clocks.flatMap((clock) => instants.map((at) => clock.startingAt(at, zone)));
    return `${place}, ${textOrNull(dialect, key)}, ${textOrNull(dialect, edition)}, ${times}`;
  });
  const timed = clocks.map((clock, at) => {
    const within = (prefix: string): string =>
      `${clock.sql} >= sf_${prefix}from_${at} and ${clock.sql} < sf_${prefix}until_${at}`;
    return all(is.valid(clock), within(''), is.ofEdition('sf_edition', within('owns_')));
  });
  const earliest = watches.reduce((from, { span }) => Math.min(from, span.from), Infinity);
  return `
    with sf_spans (sf_place, sf_key, sf_edition, ${clocks.flatMap((_, at) => bounds.map((bound) => `sf_${bound}_${at}`))})
      as (${dialect.rows(spans)})
    select sf_place, count(*) as sf_rows
    from ${table} join sf_spans on ${all(show && `${dialect.text(show)} = sf_key`, `(${timed.join(' or ')})`)}
    where ${all(where, is.roughlyFrom(earliest))}
    group by sf_place`;
}
