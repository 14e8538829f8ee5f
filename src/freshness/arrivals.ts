import type { Instant } from './time.js';

/** A check's rows across its editions, in the order in which they became visible. Tied event times count once. */
export interface Arrivals {
  /** Each row's place in the check's list of editions. */
  edition: Uint16Array;
  eventAt: Float64Array;
  /** When it was loaded, or without a load time, when it happened. */
  visibleAt: Float64Array;
}

/** Gathers rows in any order. Columns of numbers take a fraction of the memory of an object a row. */
export class ArrivalsBuilder {
  private edition = new Uint16Array(64);
  private eventAt = new Float64Array(64);
  private visibleAt = new Float64Array(64);
  private count = 0;
  private delayed = false;

  add(edition: number, eventAt: Instant, loadAt: Instant | null): void {
    if (this.count === this.edition.length) {
      const doubled = <Column extends Uint16Array | Float64Array>(from: Column, into: Column): Column => {
        into.set(from);
        return into;
      };
      this.edition = doubled(this.edition, new Uint16Array(2 * this.count));
      this.eventAt = doubled(this.eventAt, new Float64Array(2 * this.count));
      this.visibleAt = doubled(this.visibleAt, new Float64Array(2 * this.count));
    }
    this.edition[this.count] = edition;
    this.eventAt[this.count] = eventAt;
    this.visibleAt[this.count++] = Math.max(eventAt, loadAt ?? eventAt);
    this.delayed ||= loadAt !== null && loadAt > eventAt;
  }

  build(): Arrivals {
    const { edition, eventAt, visibleAt } = this;
    const by = (column: Uint16Array | Float64Array, a: number, b: number): number =>
      (column[a] ?? 0) - (column[b] ?? 0);
    const sorted = Array.from({ length: this.count }, (_, row) => row).sort(
      (a, b) => by(eventAt, a, b) || by(edition, a, b) || by(visibleAt, a, b),
    );
    const rows = sorted.filter(
      (row, at) => at === 0 || by(eventAt, row, sorted[at - 1] ?? 0) || by(edition, row, sorted[at - 1] ?? 0),
    );
    // The sort is stable, so the rows of one load stay in order of event.
    if (this.delayed) rows.sort((a, b) => by(visibleAt, a, b));
    const picked = <Column extends Uint16Array | Float64Array>(from: Column, into: Column): Column => {
      for (let at = 0; at < rows.length; at++) into[at] = from[rows[at] ?? 0] ?? 0;
      return into;
    };
    return {
      edition: picked(edition, new Uint16Array(rows.length)),
      eventAt: picked(eventAt, new Float64Array(rows.length)),
      visibleAt: picked(visibleAt, new Float64Array(rows.length)),
    };
  }
}

export function eachArrival(
  { edition, eventAt, visibleAt }: Arrivals,
  visit: (edition: number, eventAt: Instant, visibleAt: Instant, endsLoad: boolean) => void,
): void {
  for (let row = 0; row < edition.length; row++) {
    visit(edition[row] ?? 0, eventAt[row] ?? 0, visibleAt[row] ?? 0, visibleAt[row + 1] !== visibleAt[row]);
  }
}
