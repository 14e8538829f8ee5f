import { describe, expect, onTestFinished, test } from 'vitest';
import { liveMoment } from '../../src/checks/evaluate.js';
import { loadConfig } from '../../src/config/load.js';
import { ageOf } from '../../src/freshness/result.js';
import { DAY, spanOfDay } from '../../src/freshness/time.js';
import { openSources } from '../../src/sources/open.js';
import { evaluate } from './check.js';
import { at, configFile, EXPO, type Setup } from './files.js';
import { silentPort } from './service.js';

export type Types = Partial<Record<'time' | 'load' | 'key', string>>;

/** A database under test. Types go by their Postgres names, and times are written in UTC. */
export interface Warehouse {
  url: string;
  table: string;
  /** Each way of reading a table must give the same answers. */
  shapes: string[];
  /** Values that a time column can hold and that are no time. */
  nonTimes: string[];
  latest: string;
  name(column: string): string;
  run(sql: string): Promise<unknown>;
  /** Makes the table anew, with the columns show, at, loaded, edition and modified. */
  create(shape: string, types: Required<Types>, rows: (string | number | null)[][]): Promise<void>;
}

const LAST_YEAR = { ...EXPO, edition: '2026', opens: '2026-04-13', closes: '2026-04-15' };
const show = (name: string, more: object = {}) => ({ ...EXPO, show: name, ...more });

/** What every database must answer alike. */
export function conforms(warehouse: Warehouse) {
  const placed = (setup: Setup = {}): Setup => {
    const feeds = Object.entries(setup.feeds ?? { registrations: setup.feed });
    return {
      ...setup,
      feeds: Object.fromEntries(feeds.map(([name, feed]) => [name, { table: warehouse.table, ...feed }])),
    };
  };
  const read = (when: string, setup?: Setup, replay?: boolean) => evaluate(warehouse.url, when, placed(setup), replay);
  const check = async (when: string, setup?: Setup, replay?: boolean) => (await read(when, setup, replay)).first;
  function opened(setup?: Setup) {
    const config = loadConfig(configFile(warehouse.url, placed(setup)), {});
    const sources = openSources(config);
    onTestFinished(() => sources.close());
    return { source: sources.named('warehouse'), feed: config.feeds[0] };
  }
  const creator =
    (shape: string) =>
    (rows: (string | number | null)[][], { time = 'timestamptz', load = time, key = 'text' }: Types = {}) =>
      warehouse.create(
        shape,
        { time, load, key },
        rows.map((row) => [0, 1, 2, 3, 4].map((place) => row[place] ?? null)),
      );

  describe.each(warehouse.shapes)('%s', (shape) => {
    const table = creator(shape);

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
      const setup = {
        shows: ['a', 'b', 'c'].map((name) => show(name)),
        feed: { where: `${warehouse.name('show')} <> 'test' -- not ours` },
      };
      const { results, strangers } = await read('03-01 12:00', setup);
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
      const { results } = await read('04-07 12:00', { shows, feed: { expect: 'standard' } });
      expect(results.map(({ daysToOpen, status }) => [daysToOpen, status])).toEqual([
        [200, 'fresh'],
        [5, 'stale'],
      ]);
    });

    test.each([[[]], [[['expo', null, '2027-03-01 11:59']]], ...warehouse.nonTimes.map((time) => [[['expo', time]]])])(
      '%j is never fresh',
      async (rows) => {
        await table(rows);
        expect(await check('03-01 12:00')).toMatchObject({ status: 'stale', cause: 'no_rows' });
      },
    );

    test('rows from the future are left out and reported; thirty seconds of skew is age zero', async () => {
      await table([
        ['expo', '2027-01-30 12:00'],
        ['expo', '2037-01-01'],
        ['expo', warehouse.latest],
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
        const { results, strangers } = await read('03-01 12:00', { shows: keyed });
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
        await table([['expo', '2027-03-01 20:00', '2027-03-02 02:05']], { time: 'timestamp', load: 'timestamptz' });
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
        const readAt = async (when: string) => (await read(when, { shows, feed: { timezone: 'show' } })).results;
        expect((await readAt('03-01 13:00')).map(({ lastEventAt }) => lastEventAt)).toEqual([at('03-01 03:00'), null]);
        expect((await readAt('03-01 19:00'))[0].loads.times).toEqual([at('03-01 18:05'), at('03-01 03:05')]);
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
    });

    test('an empty table of no show is stale under a rung too', async () => {
      await table([]);
      expect(
        (await check('03-01 12:00', { feed: { show_column: undefined, expect: [{ within: '6h', warn: '4h' }] } }))
          .cause,
      ).toBe('no_rows');
    });

    test('a column may be a constant, and a load dated today is not said to be from just now', async () => {
      await table([['expo', '2027-02-28 12:00', '2027-03-01']], { load: 'date' });
      const result = await check('03-01 21:00', { feed: { edition_column: { sql: '2027' } } });
      expect(result).toMatchObject({ lastEventAt: at('02-28 12:00'), loads: { times: [at('03-01 00:00')] } });
    });

    test('a feed may cover one show, or no show', async () => {
      await table([['anything', '2027-03-01 11:00']]);
      if (shape.includes('indexed')) await warehouse.run('create index by_time on raw.rows (at)');
      const feeds = { one: { show_column: undefined, show: 'expo' }, whole: { show_column: undefined } };
      const { results } = await read('03-01 12:00', { feeds });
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

    test('shows that differ only in case, accent or a trailing space are different shows', async () => {
      await table([
        ['EXPO', '2027-03-01 11:00'],
        ['expó', '2027-03-01 11:10'],
        ['expo ', '2027-03-01 11:20'],
        ['expo', '2027-02-01 00:00'],
      ]);
      expect(await check('03-01 12:00')).toMatchObject({ status: 'stale', lastEventAt: at('02-01 00:00') });
    });

    test('a filter that hides the newest rows leaves the older ones', async () => {
      await table([
        ['expo', '2027-03-01 11:00', null, 'test'],
        ['expo', '2027-02-01 00:00', null, 'real'],
      ]);
      expect((await check('03-01 12:00', { feed: { where: "edition <> 'test'" } })).lastEventAt).toBe(
        at('02-01 00:00'),
      );
    });

    test("rows are counted by the venue's day, and history is read whole or from an instant", async () => {
      await table([
        ['expo', '2027-02-28 05:59', '2027-02-28 06:05'],
        ['expo', '2027-02-28 06:00'],
        ['expo', '2027-03-01 05:59:59.25'],
        ['other', '2027-02-28 12:00'],
        ['expo', '2037-01-01'],
      ]);
      const { source, feed } = opened();
      const [moment, zone] = [liveMoment(at('03-01 12:00')), 'America/Chicago'];
      const watch = { key: 'expo', edition: '2027', zone, owns: { from: -Infinity, until: Infinity } };
      const days = ['02-27', '02-28', '03-01'].map((day) => ({
        ...watch,
        span: spanOfDay(at(`${day} 00:00`) / DAY, zone),
      }));
      expect(await source.count(feed, days, moment)).toEqual([1, 2, 0]);
      const after = async (after: number) => {
        const rows: unknown[][] = [];
        await source.times(feed, [{ ...watch, after }], moment, (...row) => rows.push(row));
        return rows.sort();
      };
      const all = [
        ['expo', null, at('02-28 05:59'), at('02-28 06:05')],
        ['expo', null, at('02-28 06:00'), null],
        ['expo', null, at('03-01 05:59:59.250'), null],
      ];
      expect([await after(-Infinity), await after(at('02-28 06:00'))]).toEqual([all, all.slice(2)]);
    });

    test('a file that was loaded twice is the cause, by its rows or by the load log', async () => {
      await table([
        ['expo', '2027-02-27 09:00', '2027-02-27 10:00', 'aaa'],
        ['expo', '2027-02-27 09:00', '2027-03-01 10:00', 'aaa'],
      ]);
      const load_log = `select loaded, edition as hash from ${warehouse.table}`;
      for (const feed of [{ hash_column: 'edition' }, { load_log }])
        expect((await check('03-01 12:00', { feed })).cause).toBe('repeated_file');
    });

    test('a time query stands in for the columns', async () => {
      await table([['expo', '2027-03-01 11:00']]);
      const columns = { show_column: undefined, event_time: undefined, load_time: undefined };
      const feed = { ...columns, time_query: `select max(at) from ${warehouse.table};` };
      expect(await check('03-01 12:00', { feed })).toMatchObject({ status: 'fresh', lastEventAt: at('03-01 11:00') });
    });

    test('a survey finds the table and its times, and the index that inspection asks for is then used', async () => {
      await table([], { load: 'timestamp' });
      const { source, feed } = opened({ feed: { timezone: 'UTC' } });
      const found = (await source.survey()).find(({ name }) => name === 'rows');
      expect(found?.columns.map(({ time }) => time)).toEqual([null, 'timestamptz', 'timestamp', null, 'timestamptz']);
      const { missingIndex } = await source.inspect({ ...feed, table: found?.table ?? '' });
      expect(missingIndex !== null).toBe(shape === 'a plain table');
      if (missingIndex) await warehouse.run(missingIndex.replace(' concurrently', ''));
      expect((await source.inspect(feed)).missingIndex).toBeNull();
    });
  });

  test.each([
    ['2027-03-01T20:00:00+09:00', '03-01 11:00'],
    ['2027-03-01T11:00:00', '03-01 11:00'],
    ['01/03/2027 11:00', '03-01 11:00'],
    [String(at('03-01 11:00') / 1000), '03-01 11:00'],
    [String(at('03-01 11:00')), '03-01 11:00'],
    ['20270227', '02-27 23:59:59.999'],
  ])('text such as %s gets a cast that reads it rightly, and is not quoted', async (value, meant) => {
    await creator(warehouse.shapes[0])([['expo', value]], { time: 'text', load: 'timestamptz' });
    const { error } = await check('03-01 12:00');
    expect(error).toMatch(/"at" is (text|varchar)/);
    expect(error).not.toContain(value);
    const sql = JSON.parse(/sql: (".*") \}/.exec(error ?? '')?.[1] ?? '');
    const outline = { table: warehouse.table, name: '', columns: [{ name: 'at', time: null }] };
    const [{ cast, unreadable }] = (await opened().source.examine(outline, () => true)).columns;
    expect({ cast, unreadable }).toEqual(value.includes('/') ? { unreadable: true } : { cast: sql });
    const feed = {
      event_time: { sql },
      expect: '2d',
      timezone: /^\d+$|\+/.test(value) && value.length > 8 ? 'America/Chicago' : 'UTC',
    };
    expect((await check('03-01 12:00', { feed })).lastEventAt).toBe(at(meant));
  });

  test('a missing table or column is named, and is no outage', async () => {
    await creator(warehouse.shapes[0])([]);
    const feeds = {
      table: { table: `${warehouse.table}_gone` },
      column: { event_time: 'att' },
      filter: { where: 'nonesuch' },
    };
    const { results } = await read('03-01 12:00', { feeds });
    expect(results).toMatchObject(
      ['rows_gone', 'Did you mean "at"', 'nonesuch'].map((text) => ({
        status: 'unknown',
        sourceDown: false,
        error: expect.stringContaining(text),
      })),
    );
  });

  test('SQL from the config cannot add a statement', async () => {
    await creator(warehouse.shapes[0])([['expo', '2027-03-01 11:00']]);
    const where = `true); commit; delete from ${warehouse.table}; select (1`;
    expect((await check('03-01 12:00', { feed: { where } })).status).toBe('unknown');
    expect((await check('03-01 12:00')).status).toBe('fresh');
  });

  test('a calendar can be a query', async () => {
    await creator(warehouse.shapes[0])([]);
    const query = `select 'expo' as ${warehouse.name('show')}, 2027 as edition, date '2027-05-11' as opens, date '2027-05-12' as closes`;
    expect((await check('03-01 12:00', { config: { calendar: { source: 'warehouse', query } } })).daysToOpen).toBe(71);
  });

  test('a server that never answers is an outage, and its password is not shown', async () => {
    const url = Object.assign(new URL(warehouse.url), {
      port: await silentPort(),
      username: 'reader',
      password: 'hunter2',
    });
    const { first } = await evaluate(url.href, '03-01 12:00', { source: { timeout: '1s' } });
    expect(first).toMatchObject({ status: 'unknown', sourceDown: true, error: expect.not.stringContaining('hunter2') });
  });
}
