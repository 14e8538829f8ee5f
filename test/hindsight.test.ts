import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { expectation } from '../src/config/expect-schema.js';
import { withForecast } from '../src/freshness/auto/windows.js';
import { deadline } from '../src/freshness/deadline.js';
import { flat, STANDARD } from '../src/freshness/expectation.js';
import { withoutBackfill } from '../src/freshness/hindsight/backfill.js';
import { backtest } from '../src/freshness/hindsight/backtest.js';
import { learn } from '../src/freshness/hindsight/learn.js';
import type { Past } from '../src/freshness/hindsight/past.js';
import { flatRival } from '../src/freshness/hindsight/silences.js';
import { DAY, HOUR, MINUTE } from '../src/freshness/time.js';
import { campaign, pastOf, type Row } from './support/campaign.js';
import { at } from './support/files.js';

function traceOf(past: Past) {
  const lines: { rowAt: number; dueAt: number | null }[] = [];
  backtest(past, past.rule, (_, rowAt, dueAt) => lines.push({ rowAt, dueAt }));
  return lines;
}

const rowsAt = (...times: (string | [string, string])[]): Row[] =>
  times
    .map((time) => [time].flat().map((part) => at(`2023-${part}`)))
    .map(([eventAt, loadAt = null]) => ({ edition: 0, eventAt, loadAt }));

function falsePages(past: Past, rule = past.rule) {
  return backtest(past, rule).map(({ pages }) => pages.filter(({ silence }) => silence === 'between_rows').length);
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];
const waitsOf = (lines: ReturnType<typeof traceOf>) => lines.map(({ rowAt, dueAt }) => (dueAt ?? Infinity) - rowAt);

describe('backtest', () => {
  test('gives each page, whether it came at night, and how soon a dead feed would have paged', () => {
    const past = pastOf(rowsAt('03-01 12:00', '03-01 13:00', '03-01 13:00', '03-01 23:00', '03-02 12:00'), {
      expect: flat(6 * HOUR),
    });
    expect(backtest({ ...past, now: at('2023-03-03 00:00') }, past.rule)).toEqual([
      {
        edition: '2023',
        rows: 4,
        pages: [
          { from: at('2023-03-01 19:00'), until: at('2023-03-01 23:00'), silence: 'between_rows', atNight: false },
          { from: at('2023-03-02 05:00'), until: at('2023-03-02 12:00'), silence: 'between_rows', atNight: true },
          { from: at('2023-03-02 18:00'), until: at('2023-03-03 00:00'), silence: 'after_last_row', atNight: false },
        ],
        toPage: [null, null, 6 * HOUR, null, null],
      },
    ]);
  });

  test('sees a row only once it is loaded, and a load of old rows ends no spell', () => {
    const rows = rowsAt(
      ['03-01 12:00', '03-01 12:30'],
      ['03-01 12:10', '03-01 15:00'],
      ['03-01 15:30', '03-01 16:00'],
      ['03-01 15:40', '03-01 16:00'],
    );
    const past = pastOf(rows, { expect: flat(HOUR) });
    expect(backtest(past, past.rule)[0].pages[0]).toMatchObject({
      from: at('2023-03-01 13:00'),
      until: at('2023-03-01 16:00'),
    });
    expect(traceOf(past).slice(2)).toEqual(
      Array(2).fill({ rowAt: at('2023-03-01 16:00'), dueAt: at('2023-03-01 16:40') }),
    );
  });

  test('pages for a ladder that starts before the rows, and again after a rung of none', () => {
    const expectRows = expectation.parse([
      { from: '30', within: '1d' },
      { from: '20', within: 'none' },
      { from: '10', within: '1d' },
    ]);
    const past = pastOf(rowsAt('04-14 12:00'), { expect: expectRows });
    expect(backtest(past, past.rule)[0].pages.map(({ from, silence }) => [from, silence])).toEqual([
      [at('2023-03-14 05:00'), 'before_first_row'],
      [at('2023-04-03 05:00'), 'before_first_row'],
    ]);
  });
});

describe('auto', () => {
  test('removing later rows never changes an earlier deadline', () => {
    const options = fc.record({
      seed: fc.integer({ min: 1, max: 999 }),
      trade: fc.boolean(),
      loadEvery: fc.constantFrom(undefined, HOUR),
    });
    fc.assert(
      fc.property(options, fc.double({ min: 0.01, max: 1, noNaN: true }), (given, share) => {
        // Some rows are loaded out of order.
        const rows = campaign({ ...given, rows: 400 }).map((row, index) =>
          index % 7 ? row : { ...row, loadAt: row.eventAt + DAY },
        );
        const whole = traceOf(pastOf(rows));
        const cut = whole[Math.floor(share * (whole.length - 1))].rowAt;
        const kept = rows.filter(({ eventAt, loadAt }) => (loadAt ?? eventAt) <= cut);
        expect(traceOf(pastOf(kept))).toEqual(whole.filter(({ rowAt }) => rowAt <= cut));
      }),
      { seed: 4, numRuns: 25 },
    );
  });

  describe.each([
    ['a public campaign', {}],
    ['dead nights and weekends', { trade: true }],
    ['hourly loads', { loadEvery: HOUR }],
  ])('on %s', (_, kind) => {
    const pasts = [1, 2, 3, 4].map((seed) => pastOf(campaign({ seed, ...kind })));

    test('pages falsely at most twice an edition on average, first editions included', () => {
      const counts = pasts.map((past) => falsePages(past));
      for (const edition of [0, 1, 2])
        expect(counts.reduce((sum, each) => sum + each[edition], 0) / pasts.length).toBeLessThanOrEqual(2);
    });

    test('pages sooner than the best flat window with as many false pages', () => {
      for (const past of pasts) {
        const rival = flatRival(past, past.rule, backtest(past, past.rule)).expect.rungs[0].within as number;
        expect(median(waitsOf(traceOf(past)))).toBeLessThan(rival);
      }
    });
  });

  test('never expects a row before the next load could bring it', () => {
    const waits = waitsOf(traceOf(pastOf(campaign({ seed: 1, rows: 30_000, editions: 1, loadEvery: HOUR }))));
    expect(waits.filter((wait) => wait < HOUR)).toEqual([]);
  });

  test('counts open hours only', () => {
    const past = pastOf(campaign({ seed: 1, trade: true, editions: 1 }), {
      hours: { opens: 8 * HOUR, closes: 18 * HOUR },
      days: [0, 1, 2, 3, 4],
    });
    const [{ hours }] = past.plansFor(past.rule);
    expect(traceOf(past).filter(({ dueAt }) => dueAt !== null && !hours.isOpen(dueAt))).toEqual([]);
    expect(falsePages(past)[0]).toBeLessThanOrEqual(2);
  });

  test('waits for a load in elapsed time, not open time', () => {
    const past = pastOf([], { hours: { opens: 8 * HOUR, closes: 18 * HOUR } });
    const lastAt = at('2023-04-10 14:00');
    const known = { basis: 'pace', firstEdition: true, loadsGuessed: false, usualStart: null } as const;
    const forecast = { ...known, nextRowBy: lastAt + HOUR, loadAllowance: 30 * HOUR };
    const windows = withForecast(past.plansFor(past.rule)[0], forecast, lastAt, false);
    // In ten-hour days, thirty hours would last until the 13th.
    expect(deadline(windows, lastAt, lastAt)?.at).toBe(at('2023-04-11 21:00'));
  });

  test('takes a backlog that comes in several loads for one outage', () => {
    const from = at('2023-04-10 12:00');
    const rows = campaign({ seed: 1, rows: 20_000, editions: 1, loadEvery: 5 * MINUTE });
    const held = rows.map((row) =>
      row.eventAt > from && row.eventAt < from + DAY
        ? { ...row, loadAt: from + DAY + Math.floor((row.eventAt - from) / (8 * HOUR)) }
        : row,
    );
    const after = traceOf(pastOf(held)).filter(
      ({ rowAt }) => rowAt > from + DAY + HOUR && rowAt < from + DAY + 2 * HOUR,
    );
    expect(Math.max(...waitsOf(after))).toBeLessThan(4 * HOUR);
  });

  test('has a ceiling: 30 days, and a day into the show', () => {
    expect(traceOf(pastOf(rowsAt('01-01 12:00', '04-01 12:00'))).map(({ dueAt }) => dueAt)).toEqual([
      at('2023-01-31 12:00'),
      at('2023-04-13 05:00'),
    ]);
  });

  test('pages for an outage, and does not learn from it that silence is normal', () => {
    const rows = campaign({ seed: 5 });
    const outage = { from: at('2024-04-01 00:00'), until: at('2024-04-04 00:00') };
    const cut = pastOf(rows.filter(({ eventAt }) => eventAt < outage.from || eventAt >= outage.until));
    expect(backtest(cut, cut.rule)[1].pages.some(({ from }) => from > outage.from && from < outage.from + DAY)).toBe(
      true,
    );
    for (const from of [outage.until + DAY, outage.from + 364 * DAY]) {
      const usual = (past: Past) =>
        median(waitsOf(traceOf(past).filter(({ rowAt }) => rowAt >= from && rowAt < from + 3 * DAY)));
      expect(usual(cut) / usual(pastOf(rows))).toBeLessThan(1.5);
    }
  });
});

describe('learn', () => {
  /** 100 gaps of 1 to 100 minutes, from 50 days out; every row is there twice. */
  const stepped = Array.from({ length: 101 }, (_, n) => at('2023-02-21 12:00') + ((n * (n + 1)) / 2) * MINUTE)
    .flatMap((eventAt) => [eventAt, eventAt])
    .map((eventAt) => ({ edition: 0, eventAt, loadAt: null }));

  test('--percentile is that percentile of the gaps in each phase, with ties counted once', () => {
    const rungs = learn(pastOf(stepped), { percentile: 95 }, [])?.rungs;
    expect(rungs?.[2]).toMatchObject({
      from: 60,
      gaps: 100,
      p95: 95 * MINUTE,
      within: 95 * MINUTE,
      tooLittleHistory: false,
    });
    expect(rungs?.[3]).toMatchObject({ gaps: 0, within: null, tooLittleHistory: true });
  });

  test('leaves out recorded outages', () => {
    const last = stepped.at(-1)?.eventAt as number;
    const learned = learn(pastOf(stepped), { percentile: 100 }, [{ from: last - 150 * MINUTE, until: last }]);
    expect([learned?.outageGaps, learned?.rungs[2].longest]).toEqual([2, 98 * MINUTE]);
  });

  test('gives no window shorter than the load interval, configured or seen', () => {
    const loaded = pastOf(campaign({ seed: 1, rows: 20_000, editions: 1, loadEvery: 2 * HOUR }));
    for (const past of [loaded, { ...pastOf(stepped), loadEvery: 2 * HOUR }]) {
      const windows = learn(past, { percentile: 50 }, [])?.rungs.flatMap(({ within }) => within ?? []) ?? [];
      expect(Math.min(...windows)).toBe(2 * HOUR);
    }
  });

  test.each([0, 1, 5])('keeps to a budget of %i pages an edition', (budget) => {
    const past = pastOf(campaign({ seed: 2 }), { expect: STANDARD });
    const pages = backtest(past, learn(past, { budget }, [])?.rule as never).flatMap((trial) => trial.pages);
    expect(pages.length).toBeLessThanOrEqual(3 * budget);
    expect(pages.length > 0).toBe(budget > 0);
  });

  test('proposes hours and days only where nights and weekends are dead', () => {
    const ruleFor = (trade: boolean) => learn(pastOf(campaign({ seed: 3, trade })), { budget: 1 }, [])?.rule;
    expect(ruleFor(true)).toMatchObject({ hours: { opens: 8 * HOUR, closes: 18 * HOUR }, days: [0, 1, 2, 3, 4] });
    expect(ruleFor(false)).toMatchObject({ hours: null, days: null });
  });

  test('is not blinded by a backfill, or by a feed that stops before the show does', () => {
    const rows = campaign({ seed: 1, editions: 1 }).filter(({ eventAt }) => eventAt < at('2023-04-12 20:00'));
    const backfilled = withoutBackfill(pastOf(rows.map((row) => ({ ...row, loadAt: at('2025-01-01 00:00') }))));
    const learned = learn(backfilled, { budget: 0 }, []);
    expect(learned).toEqual(learn(pastOf(rows), { budget: 0 }, []));
    expect(learned?.rungs[4].within).toBeLessThan(12 * HOUR);
  });

  test('uses closed editions only', () => {
    const past = pastOf(campaign({ seed: 1 }));
    expect(learn({ ...past, now: at('2025-03-01 00:00') }, { budget: 1 }, [])?.editions).toEqual(['2023', '2024']);
    expect(learn({ ...past, now: at('2023-03-01 00:00') }, { budget: 1 }, [])).toBeNull();
  });
});
