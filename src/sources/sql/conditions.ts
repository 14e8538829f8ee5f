import { DAY } from '../../freshness/time.js';
import type { Moment, Watch } from '../source.js';
import type { Layout } from './engine.js';
import { all, textOrNull } from './spelling.js';
import type { TimeColumn } from './time-column.js';

/** Which rows count, said once for every shape of query. */
export class Conditions {
  /** @param show The SQL for a row's show, where it is not the table's own column. */
  constructor(
    private readonly layout: Layout,
    private readonly watches: readonly Pick<Watch, 'key' | 'zone'>[],
    private readonly moment: Moment,
    private readonly show: string | null = layout.show,
  ) {}

  /** One value for all rows, unless it differs between the shows' zones. */
  private byZone(valueIn: (zone: string) => string): string {
    const zonesByValue = new Map<string, string[]>();
    for (const zone of new Set(this.watches.map((watch) => watch.zone))) {
      const value = valueIn(zone);
      zonesByValue.set(value, [...(zonesByValue.get(value) ?? []), zone]);
    }
    const [first = '', ...others] = zonesByValue.keys();
    const cases = others.map((value) => {
      const watches = this.watches.filter(({ zone }) => zonesByValue.get(value)?.includes(zone));
      return `when ${this.ofShows(watches)} then ${value}`;
    });
    return others.length === 0 ? first : `case ${cases.join(' ')} else ${first} end`;
  }

  ofShows(watches: readonly Pick<Watch, 'key'>[]): string {
    const { dialect } = this.layout;
    const keys = new Set(watches.map(({ key }) => textOrNull(dialect, key)));
    return this.show ? `${dialect.text(this.show)} in (${[...keys]})` : 'true';
  }

  seen(column: TimeColumn): string {
    return `${column.sql} <= ${this.byZone((zone) => column.upTo(this.moment.horizon, zone))}`;
  }

  /** The row has no better clock than this one, and had been loaded. */
  timedBy(clock: TimeColumn): string {
    const { clocks, load } = this.layout;
    const better = clocks.slice(0, clocks.indexOf(clock)).map(({ sql }) => `${sql} is null`);
    return all(...better, this.moment.replay && load && `(${load.sql} is null or ${this.seen(load)})`);
  }

  /** The row is dated over a day after its own load. */
  private afterItsLoad(clock: TimeColumn): string | null {
    const { load, dialect } = this.layout;
    if (!load || load === clock) return null;
    const { horizon } = this.moment;
    const days = load.type === 'date' && clock.type !== 'date' ? 2 : 1;
    const latest = this.byZone((zone) =>
      dialect.later(load, days * DAY + clock.offset(horizon, zone) - load.offset(horizon, zone)),
    );
    // The first test spares nearly every row the arithmetic.
    return `${clock.sql} > ${load.sql} and ${clock.sql} > ${latest}`;
  }

  valid(clock: TimeColumn): string {
    const tooLate = this.afterItsLoad(clock);
    const inTime = tooLate && `(${this.layout.load?.sql} is null or not (${tooLate}))`;
    return all(this.timedBy(clock), this.seen(clock), inTime);
  }

  future(clock: TimeColumn): string {
    return all(
      this.timedBy(clock),
      `${clock.sql} > ${this.byZone((zone) => clock.upTo(this.moment.futureAfter, zone))}`,
    );
  }

  postdated(clock: TimeColumn): string {
    const tooLate = this.afterItsLoad(clock);
    return tooLate ? all(tooLate, this.timedBy(clock), this.seen(clock)) : 'false';
  }

  /** @param byDate The condition for a row that names no edition. */
  ofEdition(edition: string, byDate: string): string {
    const { edition: column, dialect } = this.layout;
    return column ? `(${dialect.text(column)} = ${edition} or ${column} is null and ${byDate})` : byDate;
  }

  /** Leaves out rows from well before an instant, with the column bare so that old partitions are pruned. */
  roughlyFrom(from: number): string | null {
    const [clock, fallback] = this.layout.clocks;
    if (from === -Infinity) return null;
    // A day early covers every zone.
    const bound = `${clock.sql} >= ${clock.startingAt(from - DAY, 'UTC')}`;
    return fallback ? `(${bound} or ${clock.sql} is null)` : bound;
  }

  /** Leaves out rows too old for any watched edition. */
  recentEnough(watches: readonly Watch[]): string | null {
    return this.layout.edition ? null : this.roughlyFrom(Math.min(...watches.map(({ owns }) => owns.from)));
  }
}
