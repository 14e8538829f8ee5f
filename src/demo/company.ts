import pg from 'pg';
import { type Calendar, closesAt, daysToOpen, type Edition, opensAt } from '../freshness/calendar.js';
import { DAY, type Duration, HOUR, type Instant, iso, MINUTE, toWall } from '../freshness/time.js';

export const FEEDS = ['registrations', 'contracts', 'scans'] as const;
export type FeedName = (typeof FEEDS)[number];

const LOAD_EVERY: Record<FeedName, Duration> = { registrations: 5 * MINUTE, contracts: HOUR, scans: MINUTE };
const VENDOR_LAG: Record<FeedName, Duration> = { registrations: 4 * MINUTE, contracts: 40 * MINUTE, scans: 20_000 };

/** The usual time between rows, or null while there are none. */
function usualGap(feed: FeedName, edition: Edition, at: Instant): Duration | null {
  const days = daysToOpen(edition, at);
  const timeOfDay = toWall(at, edition.zone) % DAY;
  const doors = edition.doors?.[-days];
  if (feed === 'scans') return doors && timeOfDay >= doors.opens && timeOfDay < doors.closes ? 2 * MINUTE : null;
  if (feed === 'contracts') return days > 90 ? 3 * DAY : DAY;
  if (at < (edition.onSale ?? 0)) return null;
  const night = timeOfDay < 7 * HOUR ? 3 : 1;
  return (10 * MINUTE + Math.max(0, days) ** 1.3 * 20_000) * night;
}

/** One show's rows in one feed. */
interface Stream {
  feed: FeedName;
  edition: Edition;
  next: Instant;
}

/** A generated events company: its vendors keep sending rows to a warehouse, until somebody stops one. */
export class Company {
  private readonly streams: Stream[];
  private readonly stopped = new Set<string>();
  private readonly client: pg.Client;
  private seed = 1;
  private loadedUntil = -Infinity;

  constructor(url: string, calendar: Calendar) {
    this.client = new pg.Client(url);
    this.streams = [...calendar.values()].flat().flatMap((edition) =>
      FEEDS.map((feed) => {
        const starts = {
          registrations: edition.onSale ?? 0,
          contracts: opensAt(edition) - 360 * DAY,
          scans: opensAt(edition),
        };
        return { feed, edition, next: starts[feed] };
      }),
    );
  }

  async open(): Promise<void> {
    await this.client.connect();
    await this.client.query('create schema raw');
    for (const feed of FEEDS) {
      await this.client.query(`
        create table raw.${feed} (show_id text, edition text, created_at timestamptz, loaded_at timestamptz);
        create index on raw.${feed} (show_id, created_at);
        create index on raw.${feed} (loaded_at)`);
    }
  }

  close(): Promise<void> {
    return this.client.end();
  }

  /** Seeded, so that the demo is the same each time. */
  private random(): number {
    this.seed = (this.seed * 48271) % 2147483647;
    return this.seed / 2147483647;
  }

  isRunning(feed: FeedName, show: string): boolean {
    return !this.stopped.has(`${feed} ${show}`);
  }

  /** A restarted feed sends its backlog. */
  setRunning(feed: FeedName, show: string, running: boolean): void {
    if (running) this.stopped.delete(`${feed} ${show}`);
    else this.stopped.add(`${feed} ${show}`);
  }

  /** Loads every row that has reached the warehouse by `now`. */
  async loadUntil(now: Instant): Promise<void> {
    for (const feed of FEEDS) {
      const rows: string[][] = [];
      for (const stream of this.streams) {
        const { edition } = stream;
        if (stream.feed !== feed || !this.isRunning(feed, edition.show)) continue;
        while (stream.next < closesAt(edition)) {
          const loadAt = Math.ceil((stream.next + VENDOR_LAG[feed]) / LOAD_EVERY[feed]) * LOAD_EVERY[feed];
          if (loadAt > now) break;
          const gap = usualGap(feed, edition, stream.next);
          if (gap)
            rows.push([edition.show, edition.edition, iso(stream.next), iso(loadAt > this.loadedUntil ? loadAt : now)]);
          stream.next += Math.round(gap ? gap * (0.3 + 1.4 * this.random()) : 2 * MINUTE);
        }
      }
      if (rows.length === 0) continue;
      await this.client.query('begin');
      await this.client.query(
        `insert into raw.${feed}
         select r ->> 0, r ->> 1, (r ->> 2)::timestamptz, (r ->> 3)::timestamptz from jsonb_array_elements($1) as r`,
        [JSON.stringify(rows)],
      );
      await this.client.query('commit');
    }
    if (this.loadedUntil === -Infinity) await this.client.query('analyze');
    this.loadedUntil = now;
  }
}
