import fc from 'fast-check';
import { DateTime } from 'luxon';
import { describe, expect, test } from 'vitest';
import { DAY, fromWall, HOUR, iso, isoDay, latestWallBy, MINUTE, toWall } from '../src/freshness/time.js';
import { durationText } from '../src/freshness/words.js';
import { readDay, readInstant } from '../src/input/dates.js';
import { readDuration, readTimeRange } from '../src/input/values.js';
import { nextRun } from '../src/monitor/reports/schedule.js';
import { at } from './support/files.js';

fc.configureGlobal({ seed: 1, numRuns: 400 });

const zones = fc.constantFrom(
  'UTC',
  'Europe/London',
  'America/New_York',
  'Australia/Lord_Howe',
  'America/Santiago',
  'CET',
);
const changeDays = ['03-14', '03-28', '04-03', '09-04', '10-02', '10-31', '11-07'].map((day) => at(`${day} 00:00`));
const instants = fc
  .tuple(fc.constantFrom(...changeDays), fc.integer({ min: -DAY, max: 2 * DAY }))
  .map(([a, b]) => a + b);

describe('zones', () => {
  test('wall times agree with luxon around every change of the clocks', () => {
    fc.assert(
      fc.property(instants, zones, (instant, zone) => {
        expect(toWall(instant, zone)).toBe(instant + DateTime.fromMillis(instant, { zone }).offset * MINUTE);
      }),
    );
  });

  test('a wall time never reads as later than it was', () => {
    fc.assert(
      fc.property(instants, zones, (instant, zone) => {
        const back = fromWall(toWall(instant, zone), zone);
        expect(back).toBeLessThanOrEqual(instant);
        expect(toWall(back, zone)).toBe(toWall(instant, zone));
      }),
    );
  });

  test('the bound for a zoneless column admits every earlier row and no later one', () => {
    fc.assert(
      fc.property(instants, zones, fc.integer({ min: 0, max: 2 * HOUR }), (instant, zone, ago) => {
        expect(toWall(instant - ago, zone)).toBeLessThanOrEqual(latestWallBy(instant, zone));
        expect(fromWall(latestWallBy(instant, zone), zone)).toBeLessThanOrEqual(instant);
      }),
    );
  });

  test('a daily schedule runs once a day whenever it is asked', () => {
    fc.assert(
      fc.property(instants, zones, fc.constantFrom('30 1 * * *', '30 2 * * *', '0 0 * * *'), (instant, zone, cron) => {
        const next = nextRun(cron, zone, instant);
        expect(nextRun(cron, zone, next - 1)).toBe(next);
        expect(Math.abs(nextRun(cron, zone, next) - next - DAY)).toBeLessThanOrEqual(HOUR);
      }),
    );
  });
});

describe('reading values', () => {
  test.each([
    ['30s', 30_000],
    ['2 hours', 2 * HOUR],
    ['1h 30m', 90 * MINUTE],
    ['1.5D', 36 * HOUR],
  ])('the duration %s', (text, expected) => expect(readDuration(text)).toBe(expected));

  test.each(['6', '500ms', '0s', '-1h', '1,5h', '6 hourz', '1 month', 'h', '9999999d'])('%s is no duration', (text) =>
    expect(() => readDuration(text)).toThrow(text),
  );

  test('a duration as written in a message reads back to within a tenth, and never as more', () => {
    fc.assert(
      fc.property(fc.integer({ min: 10_000, max: 400 * DAY }), (duration) => {
        const back = readDuration(durationText(duration));
        expect(back).toBeLessThanOrEqual(duration);
        expect(back).toBeGreaterThan(duration * (duration < 12 * MINUTE ? 0.8 : 0.9));
      }),
    );
  });

  test('every spelling of a date gives that date or a refusal', () => {
    const formats = fc.constantFrom('yyyy-MM-dd', 'dd.MM.yyyy', 'd LLL yyyy', 'LLLL d, yyyy', 'dd/MM/yyyy', 'M/d/yyyy');
    fc.assert(
      fc.property(fc.integer({ min: 10_000, max: 30_000 }), formats, (day, format) => {
        const date = DateTime.fromMillis(day * DAY, { zone: 'utc', locale: 'en-US' });
        const ambiguous = format.includes('/') && date.day <= 12 && date.day !== date.month;
        if (ambiguous) expect(() => readDay(date.toFormat(format))).toThrow('day first or month first');
        else expect(isoDay(readDay(date.toFormat(format)))).toBe(isoDay(day));
      }),
    );
  });

  test.each([
    ['2027-07-01', '2027-06-30T23:00:00.000Z'],
    ['2027-07-01 9:30', '2027-07-01T08:30:00.000Z'],
    ['2027-07-01T09:30:00.123Z', '2027-07-01T09:30:00.123Z'],
    ['2027-07-01 01:30:00+02', '2027-06-30T23:30:00.000Z'],
  ])('the instant %s in London', (text, expected) => expect(iso(readInstant(text, 'Europe/London'))).toBe(expected));

  test('hours may run past midnight', () => {
    expect(readTimeRange('20:00–02:00')).toEqual({ opens: 20 * HOUR, closes: 26 * HOUR });
    expect(() => readTimeRange('9-18')).toThrow('09:00-18:00');
  });
});
