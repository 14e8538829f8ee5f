import pg from 'pg';
import { DAY, SECOND } from '../../freshness/time.js';
import type { Moment, Watch } from '../source.js';
import type { Layout } from './describe.js';
import type { TimeColumn } from './time-column.js';

export function all(...conditions: (string | null | false)[]): string {
  return conditions.filter(Boolean).join(' and ') || 'true';
}

export function literal(text: string | null): string {
  return text === null ? 'null::text' : pg.escapeLiteral(text);
}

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
    const keysByValue = new Map<string, string[]>();
    for (const { key, zone } of this.watches) {
      const value = valueIn(zone);
      const keys = keysByValue.get(value) ?? [];
      keys.push(literal(key));
      keysByValue.set(value, keys);
    }
    const [first = '', ...others] = keysByValue.keys();
    const cases = others.map((value) => `when ${this.show}::text in (${keysByValue.get(value)}) then ${value}`);
    return others.length === 0 ? first : `case ${cases.join(' ')} else ${first} end`;
  }

  seen(column: TimeColumn): string {
    return `${column.sql} <= ${this.byZone((zone) => column.upTo(this.moment.horizon, zone))}`;
  }

  /** The row has no better clock than this one, and had been loaded. */
  timedBy(clock: TimeColumn): string {
    const { clocks, load } = this.layout;
    const better = clocks.slice(0, clocks.indexOf(clock)).map(({ sql }) => `${sql} is null`);
    return all(...better, this.moment.replay && load && `(${this.seen(load)}) is not false`);
  }

  private afterOwnLoad(clock: TimeColumn): string | null {
    const { load } = this.layout;
    if (!load || load === clock) return null;
    const { horizon } = this.moment;
    const allowance = this.byZone((zone) => {
      const days = load.type === 'date' && clock.type !== 'date' ? 2 : 1;
      return `interval '${(days * DAY + clock.offset(horizon, zone) - load.offset(horizon, zone)) / SECOND} seconds'`;
    });
    return `${clock.sql} > ${load.sql} + ${allowance}`;
  }

  valid(clock: TimeColumn): string {
    const postdated = this.afterOwnLoad(clock);
    return all(this.timedBy(clock), this.seen(clock), postdated && `(${postdated}) is not true`);
  }

  future(clock: TimeColumn): string {
    return all(
      this.timedBy(clock),
      `${clock.sql} > ${this.byZone((zone) => clock.upTo(this.moment.futureAfter, zone))}`,
    );
  }

  postdated(clock: TimeColumn): string {
    const postdated = this.afterOwnLoad(clock);
    return postdated ? all(this.timedBy(clock), this.seen(clock), postdated) : 'false';
  }

  /** @param byDate The condition for a row that names no edition. */
  ofEdition(edition: string, byDate: string): string {
    const column = this.layout.edition;
    return column ? `(${column}::text = ${edition} or ${column} is null and ${byDate})` : byDate;
  }

  /** Leaves out rows too old for any watched edition, so that old partitions are pruned. */
  recentEnough(watches: readonly Watch[]): string | null {
    const [clock, fallback] = this.layout.clocks;
    const from = Math.min(...watches.map(({ owns }) => owns.from));
    if (this.layout.edition || from === -Infinity) return null;
    // A day early covers every zone.
    const bound = `${clock.sql} >= ${clock.startingAt(from - DAY, 'UTC')}`;
    return fallback ? `(${bound} or ${clock.sql} is null)` : bound;
  }
}
