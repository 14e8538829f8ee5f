import { describe, expect, test } from 'vitest';
import { ageOf } from '../src/freshness/result.js';
import { HOUR } from '../src/freshness/time.js';
import { evaluate } from './support/check.js';
import { useDatabase } from './support/database.js';
import { at, EXPO, type Setup } from './support/files.js';

const database = useDatabase();
const LAST_YEAR = { ...EXPO, edition: '2026', opens: '2026-04-13', closes: '2026-04-15' };
const show = (name: string, more: object = {}) => ({ ...EXPO, show: name, ...more });

// Each way of reading a table must give the same answers.
describe.each(['a plain table', 'an indexed table', 'a view', 'an indexed, partitioned table'])('%s', (shape) => {
  async function table(
    rows: (string | number | null)[][],
    { time = 'timestamptz', load = time, key = 'text' } = {} as Record<string, string>,
  ) {
    const name = shape === 'a view' ? 'raw.base' : 'raw.rows';
    const partitioned = shape.includes('partitioned');
    await database.run(`
      set timezone = 'UTC';
      create table ${name} (show ${key}, at ${time}, loaded ${load}, edition text, modified timestamptz)
        ${partitioned ? 'partition by range (at)' : ''};
      ${partitioned ? "create table raw.old partition of raw.rows for values from (minvalue) to ('2027-01-01');" : ''}
      ${partitioned ? 'create table raw.rest partition of raw.rows default;' : ''}
      ${shape.includes('indexed') ? 'create index on raw.rows (show, at);' : ''}
      ${shape === 'a view' ? 'create view raw.rows as select * from raw.base' : ''}`);
    for (const row of rows) {
      const values = [0, 1, 2, 3, 4].map((index) => row[index] ?? null);
      await database.run(`insert into ${name} values ($1, $2, $3, $4, $5)`, values);
    }
  }
  const check = async (when: string, setup?: Setup, replay?: boolean) =>
    (await evaluate(database.url, when, setup, replay)).first;

  test('age starts at the event: 1,803 s old and 1,743 s over, by the fault of the source', async () => {
    await table([['expo', '2027-03-01 11:29:57', '2027-03-01 11:59:57']]);
    const result = await check('03-01 12:00', { feed: { expect: '60s' } });
    expect(result).toMatchObject({ status: 'stale', cause: 'source', dueAt: at('03-01 12:00') - 1_743_000 });
    expect(ageOf(result)).toBe(1_803_000);
  });

  test("reloading yesterday's rows does not make it fresh, and the last three loads are the whole feed's", async () => {
    await table([
      ['expo', '2027-02-28 10:00', '2027-02-28 10:05'],
      ['expo', '2027-02-28 10:00', '2027-03-01 11:00'],
      ['expo', '2027-02-28 09:00', '2027-03-01 11:00'],
      ['expo', '2027-02-27 09:00', '2027-02-27 09:05'],
      ['other', '2027-03-01 11:00', '2027-03-01 11:55'],
    ]);
    expect(await check('03-01 12:00')).toMatchObject({
      status: 'stale',
      cause: 'source',
      loads: { times: [at('03-01 11:55'), at('03-01 11:00'), at('02-28 10:05')] },
    });
  });

  test('the last three loads are found when each show had its own', async () => {
    await table(
      ['a 09:00', 'b 10:00', 'c 10:30', 'c 11:00'].map((text) => [
        text[0],
        '2027-02-01',
        `2027-03-01 ${text.slice(2)}`,
      ]),
    );
    const { loads } = await check('03-01 12:00', { shows: [show('a')] });
    expect(loads.times).toEqual([at('03-01 11:00'), at('03-01 10:30'), at('03-01 10:00')]);
  });

  test('checks come from the calendar, and a show outside it is reported', async () => {
    await table([
      ['a', '2027-03-01 11:00'],
      ['b', '2027-01-30 11:00'],
      ['d', '2027-03-01 11:00'],
      ['test', '2027-03-01 11:00'],
      [null, '2027-03-01 11:00'],
    ]);
    const setup = { shows: ['a', 'b', 'c'].map((name) => show(name)), feed: { where: "show <> 'test' -- not ours" } };
    const { results, strangers } = await evaluate(database.url, '03-01 12:00', setup);
    expect(results.map(({ show, status, cause }) => [show, status, cause])).toEqual([
      ['a', 'fresh', null],
      ['b', 'stale', null],
      ['c', 'stale', 'no_rows'],
    ]);
    expect(strangers.map(({ show }) => show)).toEqual(['d']);
  });

  test('the same age is fresh 200 days out and stale 5 days out', async () => {
    await table(['far', 'near'].map((name) => [name, '2027-04-07 09:00']));
    const shows = [show('far', { opens: '2027-10-24', closes: '2027-10-24' }), show('near')];
    const { results } = await evaluate(database.url, '04-07 12:00', { shows, feed: { expect: 'standard' } });
    expect(results.map(({ daysToOpen, status }) => [daysToOpen, status])).toEqual([
      [200, 'fresh'],
      [5, 'stale'],
    ]);
  });

  test.each([[[]], [[['expo', null, '2027-03-01 11:59']]], [[['expo', '-infinity']]]])(
    '%j is never fresh',
    async (rows) => {
      await table(rows);
      expect(await check('03-01 12:00')).toMatchObject({ status: 'stale', cause: 'no_rows' });
    },
  );

  test('rows from the future are left out and reported; thirty seconds of skew is age zero', async () => {
    await table([
      ['expo', '2027-01-30 12:00'],
      ['expo', '2099-01-01'],
      ['expo', 'infinity'],
      ['expo', '2027-03-01 11:00', '2027-02-01 00:00'],
    ]);
    const result = await check('03-01 12:00');
    expect(result).toMatchObject({ status: 'stale', lastEventAt: at('01-30 12:00') });
    expect(result.notes.map(({ text }) => text)).toEqual([
      '2 rows dated in the future were left out.',
      '1 row dated over a day after being loaded was left out.',
    ]);
    expect(ageOf(await check('01-30 11:59:30'))).toBe(0);
  });

  test('a row without an event time is timed by its modification, and only such a row', async () => {
    await table([
      ['expo', '2027-02-01 00:00', null, null, '2027-03-01 11:59'],
      ['expo', null, null, null, '2027-03-01 08:00'],
    ]);
    expect((await check('03-01 12:00', { feed: { modified_time: 'modified' } })).lastEventAt).toBe(at('03-01 08:00'));
  });

  test('a feed measured by its load says what that proves', async () => {
    await table([['expo', null, '2027-03-01 11:00']]);
    const result = await check('03-01 12:00', { feed: { event_time: undefined, measure: 'load_time' } });
    expect(result).toMatchObject({
      status: 'fresh',
      notes: [{ text: expect.stringContaining('only that a load ran') }],
    });
  });

  test('a replay sees neither later rows nor rows loaded later, down to the microsecond', async () => {
    await table([
      ['expo', '2027-03-01 09:00:00.000456', '2027-03-01 09:00:00.000789'],
      ['expo', '2027-03-01 10:00', '2027-03-01 12:01'],
      ['expo', '2027-03-01 12:00:30'],
    ]);
    const seen = { lastEventAt: at('03-01 09:00'), loads: { times: [at('03-01 09:00')] }, notes: [] };
    expect(await check('03-01 12:00', {}, true)).toMatchObject(seen);
    expect(await check('03-01 09:00', {}, true)).toMatchObject(seen);
  });

  describe('editions', () => {
    const shows = [LAST_YEAR, EXPO];

    test("by column: last year's backfill does not count", async () => {
      await table([
        ['expo', '2027-02-20 00:00', null, '2027'],
        ['expo', '2027-03-01 11:00', null, '2026'],
        ['expo', '2027-02-21 00:00', null, null],
      ]);
      const result = await check('03-01 12:00', { shows, feed: { edition_column: 'edition' } });
      expect(result).toMatchObject({ edition: '2027', status: 'stale', lastEventAt: at('02-21 00:00') });
    });

    test('by key, in a column of integers', async () => {
      await table(
        [
          [26, '2027-03-01 11:00'],
          [27, '2026-01-01 00:00'],
        ],
        { key: 'integer' },
      );
      const keyed = [{ ...LAST_YEAR, key: '26' }, { ...EXPO, key: '27' }, show('unnumbered')];
      const { results, strangers } = await evaluate(database.url, '03-01 12:00', { shows: keyed });
      expect(results.map(({ lastEventAt }) => lastEventAt)).toEqual([at('2026-01-01 00:00'), null]);
      expect(strangers).toEqual([]);
    });

    test('by date: stragglers stay with the closed edition for 14 days, or until sales open', async () => {
      await table([['expo', '2026-04-25 00:00']]);
      expect((await check('2026-04-25 01:00', { shows })).lastEventAt).toBeNull();
      const selling = [LAST_YEAR, { ...EXPO, on_sale: '2026-04-20' }];
      expect((await check('2026-04-25 01:00', { shows: selling })).status).toBe('fresh');
    });

    test('a monthly show is not late while its rows still count for the last one', async () => {
      await table([['expo', '2027-03-20 00:00']]);
      const monthly = [{ ...EXPO, edition: 'march', opens: '2027-03-15', closes: '2027-03-15' }, EXPO];
      expect((await check('03-20 01:00', { shows: monthly, feed: { expect: 'standard' } })).status).toBe('idle');
    });

    test('after the last one it is idle', async () => {
      await table([]);
      expect(await check('04-15 00:00')).toMatchObject({
        status: 'idle',
        edition: null,
        idle: { reason: 'no_edition' },
      });
    });
  });

  describe('time types', () => {
    test('a zoneless column is read in the declared zone, and is unknown without one', async () => {
      await table([['expo', '2027-03-01 20:00', '2027-03-02 02:05Z']], { time: 'timestamp', load: 'timestamptz' });
      expect((await check('03-02 03:00', { feed: { timezone: 'America/Chicago' } })).lastEventAt).toBe(
        at('03-02 02:00'),
      );
      expect(await check('03-02 03:00')).toMatchObject({
        status: 'unknown',
        error: expect.stringMatching(/"at".*timezone/),
      });
    });

    test("timezone: show uses each venue's", async () => {
      await table(
        ['east', 'west'].map((name) => [name, '2027-03-01 12:00', '2027-03-01 12:05']),
        { time: 'timestamp' },
      );
      const shows = [show('east', { timezone: 'Asia/Tokyo' }), show('west', { timezone: 'America/Chicago' })];
      const read = async (when: string) =>
        (await evaluate(database.url, when, { shows, feed: { timezone: 'show' } })).results;
      expect((await read('03-01 13:00')).map(({ lastEventAt }) => lastEventAt)).toEqual([at('03-01 03:00'), null]);
      expect((await read('03-01 19:00'))[0].loads.times).toEqual([at('03-01 18:05'), at('03-01 03:05')]);
    });

    test('CET has summer time, which Postgres would deny', async () => {
      await table([['expo', '2027-04-01 12:00']], { time: 'timestamp' });
      expect((await check('04-01 10:30', { feed: { timezone: 'CET' } })).lastEventAt).toBe(at('04-01 10:00'));
    });

    test("today's date is fresh at 23:00, and cannot bear a window under a day", async () => {
      await table([['expo', '2027-03-01', '2027-03-01 06:00']], { time: 'date', load: 'timestamptz' });
      const result = await check('03-01 23:00', { feed: { expect: '1d' } });
      expect([result.status, ageOf(result)]).toEqual(['fresh', 0]);
      expect((await check('03-03 00:01', { feed: { expect: '1d' } })).status).toBe('stale');
      expect((await check('03-01 23:00')).error).toContain('a window under a day cannot work');
    });

    test('a text column gets the cast to write, and the cast works', async () => {
      await table([['expo', '2027-03-01 11:00Z']], { time: 'text', load: 'timestamptz' });
      expect((await check('03-01 12:00')).error).toMatch(/"at" is text.*\{ sql: "at::timestamptz" \}/);
      expect(ageOf(await check('03-01 12:00', { feed: { event_time: { sql: 'at::timestamptz' } } }))).toBe(HOUR);
    });
  });

  test('an empty table of no show is stale under a rung too', async () => {
    await table([]);
    expect(
      (await check('03-01 12:00', { feed: { show_column: undefined, expect: [{ within: '6h', warn: '4h' }] } })).cause,
    ).toBe('no_rows');
  });

  test('a column may be a constant, and a load dated today is not said to be from just now', async () => {
    await table([['expo', '2027-02-28 12:00', '2027-03-01']], { load: 'date' });
    const result = await check('03-01 21:00', { feed: { edition_column: { sql: '2027' } } });
    expect(result).toMatchObject({ lastEventAt: at('02-28 12:00'), loads: { times: [at('03-01 00:00')] } });
  });

  test('a feed may cover one show, or no show', async () => {
    await table([['anything', '2027-03-01 11:00']]);
    await database.run(shape.includes('indexed') ? 'create index on raw.rows (at)' : 'select');
    const feeds = { one: { show_column: undefined, show: 'expo' }, whole: { show_column: undefined } };
    const { results } = await evaluate(database.url, '03-01 12:00', { feeds });
    expect(results.map(({ show, daysToOpen, status }) => [show, daysToOpen, status])).toEqual([
      ['expo', 42, 'fresh'],
      [null, null, 'fresh'],
    ]);
  });

  test("a show's name is data, not SQL", async () => {
    const name = String.raw`o'brien\'); drop table raw.rows; -- $1`;
    await table([[name, '2027-03-01 11:00']]);
    expect((await check('03-01 12:00', { shows: [show(name)] })).status).toBe('fresh');
  });
});

test('shows, except and overrides', async () => {
  await database.run(
    "create table raw.rows as select 'a' as show, timestamptz '2027-03-01 11:00Z' as at, null::timestamptz as loaded",
  );
  const feeds = {
    most: { except: ['b'], overrides: { a: { expect: '30m', tier: 'digest', owner: 'U0A' } } },
    few: { shows: ['a'] },
  };
  const { results } = await evaluate(database.url, '03-01 12:00', {
    shows: ['a', 'b', 'c'].map((name) => show(name)),
    feeds,
  });
  expect(results.map(({ feed, show, status, tier, owner }) => [feed, show, status, tier, owner])).toEqual([
    ['most', 'a', 'stale', 'digest', 'U0A'],
    ['most', 'c', 'stale', 'page', null],
    ['few', 'a', 'fresh', 'page', null],
  ]);
});

test('names are matched exactly, or else ignoring case, and a slip gets a suggestion', async () => {
  await database.run(
    `create table raw."Exhibitor Contracts" as select 'expo' as "Show", timestamptz '2027-03-01 11:00Z' as "Signed At"`,
  );
  const feed = { table: 'raw."Exhibitor Contracts"', event_time: 'signed at', load_time: undefined };
  expect((await evaluate(database.url, '03-01 12:00', { feed })).first.status).toBe('fresh');
  const { first } = await evaluate(database.url, '03-01 12:00', { feed: { ...feed, event_time: 'signed_at' } });
  expect(first.error).toContain('Did you mean "Signed At"?');
});

test('a show column that holds something else is not printed', async () => {
  await database.run(
    "create table raw.rows as select n || '@example.com' as show, now() as at, now() as loaded from generate_series(1, 5) as n",
  );
  expect((await evaluate(database.url, '03-01 12:00')).strangers).toMatchObject([
    { show: null, text: expect.stringContaining('5 shows') },
  ]);
});

test('a load log shows a dead loader while the window is still open', async () => {
  await database.run(`
    create table raw.rows as select 'expo' as show, timestamptz '2027-03-01 09:00Z' as at, timestamptz '2027-03-01 09:00Z' as loaded;
    create table raw.runs as select generate_series(timestamptz '2027-03-01 09:00Z', '2027-03-01 11:00Z', '15 min') as done`);
  const feed = { load_every: '15m', load_log: 'select done from raw.runs;' };
  expect((await evaluate(database.url, '03-01 11:29', { feed })).first.status).toBe('fresh');
  expect((await evaluate(database.url, '03-01 11:31', { feed })).first).toMatchObject({
    status: 'stale',
    cause: 'loader',
    loads: { from: 'log', times: [at('03-01 11:00'), at('03-01 10:45'), at('03-01 10:30')] },
  });
});
