import { readEditions } from '../../src/config/editions.js';
import { ArrivalsBuilder } from '../../src/freshness/arrivals.js';
import { opensAt } from '../../src/freshness/calendar.js';
import { AUTO, type Rule } from '../../src/freshness/expectation.js';
import type { Past } from '../../src/freshness/hindsight/past.js';
import { planOf } from '../../src/freshness/plan.js';
import { DAY, HOUR, iso, MINUTE, toWall, weekdayOf } from '../../src/freshness/time.js';
import type { Database } from './database.js';
import { at, EXPO, ROWS } from './files.js';

export interface Row {
  edition: number;
  eventAt: number;
  loadAt: number | null;
}

/** Wednesday to Friday, each year. */
export const SHOWS = ['2023-04-12', '2024-04-10', '2025-04-09'].map((opens) => ({
  ...EXPO,
  edition: opens.slice(0, 4),
  opens,
  closes: iso(Date.parse(opens) + 2 * DAY).slice(0, 10),
  timezone: 'America/Chicago',
}));

const { editions } = readEditions(
  SHOWS.map((values) => ({ values, locate: () => undefined as never })),
  'UTC',
);

export interface Campaign {
  seed: number;
  editions?: number;
  /** About this many an edition. */
  rows?: number;
  /** Nothing comes at night or at the weekend. */
  trade?: boolean;
  loadEvery?: number;
}

/** Generated: 200 days of sales with an opening rush, two price deadlines, mail shots and a climb to the show. */
export function campaign({ seed, editions: count = 3, rows: size = 3000, trade = false, loadEvery }: Campaign) {
  let state = seed * 7919;
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const rows: Row[] = [];
  const STEP = 10 * MINUTE;
  for (const [index, edition] of editions.slice(0, count).entries()) {
    const mailShots = Array.from({ length: 8 }, () => Math.floor(190 * random()) + 0.6);
    const times = Array.from({ length: (203 * DAY) / STEP }, (_, step) => opensAt(edition) - 200 * DAY + step * STEP);
    const rates = times.map((time) => {
      const days = (opensAt(edition) - time) / DAY;
      const wall = toWall(time, edition.zone);
      const awake = wall % DAY >= 8 * HOUR && wall % DAY < (trade ? 18 : 23) * HOUR;
      if (trade && (!awake || weekdayOf(Math.floor(wall / DAY)) > 4)) return 0;
      const after = (start: number, height: number, fade: number) =>
        days <= start ? height * Math.exp((days - start) / fade) : 0;
      const before = (end: number, height: number, fade: number) =>
        days >= end ? height * Math.exp((end - days) / fade) : 0;
      const bursts = mailShots.reduce((sum, shot) => sum + after(shot, 15, 0.3), after(200, 40, 1));
      return (
        (1 + bursts + before(120, 10, 2) + before(45, 15, 2) + 25 * Math.exp(-Math.max(0, days) / 12)) *
        (awake ? 1 : 0.15)
      );
    });
    const scale = size / rates.reduce((a, b) => a + b);
    for (const [step, time] of times.entries()) {
      const wait = () => (-Math.log(random()) * STEP) / (rates[step] * scale);
      for (let offset = wait(); offset < STEP; offset += wait()) {
        const eventAt = time + Math.floor(offset);
        rows.push({
          edition: index,
          eventAt,
          loadAt: loadEvery ? Math.ceil(eventAt / loadEvery) * loadEvery + MINUTE : null,
        });
      }
    }
  }
  return rows;
}

export function pastOf(rows: Row[], given: Partial<Rule> = {}): Past {
  const builder = new ArrivalsBuilder();
  for (const { edition, eventAt, loadAt } of rows) builder.add(edition, eventAt, loadAt);
  return {
    rule: { expect: AUTO, hours: null, days: null, starts: 'on_sale', ...given },
    plansFor: (rule) => editions.map((edition) => planOf(rule, edition, 'UTC')),
    arrivals: builder.build(),
    dateOnly: false,
    loadEvery: null,
    now: at('2026-01-01 00:00'),
  };
}

export async function loadRows(database: Database, rows: Row[]) {
  const values = rows.map(({ edition, eventAt, loadAt }) => ({
    show: 'expo',
    edition: SHOWS[edition].edition,
    at: iso(eventAt),
    loaded: loadAt && iso(loadAt),
  }));
  await database.run(ROWS.replace('table', 'table if not exists'));
  await database.run('insert into raw.rows select * from jsonb_populate_recordset(null::raw.rows, $1)', [
    JSON.stringify(values),
  ]);
}
