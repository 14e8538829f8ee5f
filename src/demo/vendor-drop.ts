import { mkdtempSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DAY, HOUR, type Instant, iso } from '../freshness/time.js';

const DROPS_AT = 5 * HOUR;

/** A generated vendor that leaves a file of hotel bookings each night. */
export class VendorDrop {
  readonly folder = mkdtempSync(join(tmpdir(), 'showfresh-demo-'));
  /** It sends its last file again under each new day's name. */
  resending = false;
  private lastDay = -1;
  private content = '';

  dropUntil(now: Instant): void {
    const day = Math.floor((now - DROPS_AT) / DAY);
    if (day === this.lastDay) return;
    this.lastDay = day;
    const rows = [9, 13, 17, 22].map((hour) => `${iso((day - 1) * DAY + hour * HOUR)},${hour % 5}`);
    if (!this.resending) this.content = ['Booked At,Rooms', ...rows, ''].join('\n');
    const file = join(this.folder, `hotels-${iso(day * DAY).slice(0, 10)}.csv`);
    writeFileSync(file, this.content);
    utimesSync(file, new Date(now), new Date(day * DAY + DROPS_AT));
  }

  remove(): void {
    rmSync(this.folder, { recursive: true });
  }
}
