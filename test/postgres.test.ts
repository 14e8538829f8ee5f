import { expect, test } from 'vitest';
import { evaluate } from './support/check.js';
import { conforms } from './support/conformance.js';
import { onRealPostgres, useDatabase } from './support/database.js';
import { at, EXPO } from './support/files.js';

const database = useDatabase();
const show = (name: string) => ({ ...EXPO, show: name });

conforms({
  get url() {
    return database.url;
  },
  table: 'raw.rows',
  shapes: ['a plain table', 'an indexed table', ...(onRealPostgres ? ['a view', 'an indexed, partitioned table'] : [])],
  nonTimes: ['-infinity'],
  latest: 'infinity',
  name: (column) => column,
  run: database.run,
  async create(shape, { time, load, key }, rows) {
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
    for (const row of rows) await database.run(`insert into ${name} values ($1, $2, $3, $4, $5)`, row);
  },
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

test.runIf(onRealPostgres).each(['citext', 'text collate raw.loose'])(
  'a column of %s still tells shows apart',
  async (type) => {
    await database.run(`create extension if not exists citext;
    create collation raw.loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
    create table raw.rows (show ${type}, at timestamptz, loaded timestamptz); create index on raw.rows (show, at);
    insert into raw.rows values ('expo', '2027-02-01 00:00Z'), ('EXPO', '2027-03-01 11:00Z')`);
    expect((await evaluate(database.url, '03-01 12:00')).first.lastEventAt).toBe(at('02-01 00:00'));
  },
);

test.each([
  ['varchar(20)', ['NULL', 'a "b", {c}', "d\\'"]],
  ['char(8)', ['a', 'b c', '']],
  ['integer', ['1', '2', '-3']],
  ['raw.kind', ['a', 'b', 'c']],
  ['raw.name', ['a', 'b', 'c']],
])('the loads of a large indexed table are found for shows of type %s', async (type, keys) => {
  const rows = keys.map((key, n) => `($$${key}$$, '2027-02-01 00:00Z', '2027-03-01 0${n}:00Z')`);
  // A partitioned table is never taken to be small.
  await database.run(`create type raw.kind as enum ('a', 'b', 'c'); create domain raw.name as text;
    create table raw.rows (show ${type}, at timestamptz, loaded timestamptz) partition by range (at);
    create table raw.rest partition of raw.rows default; create index on raw.rows (show, at);
    insert into raw.rows values ${rows}`);
  const { loads } = (await evaluate(database.url, '03-01 12:00')).first;
  expect(loads.times).toEqual(['02:00', '01:00', '00:00'].map((time) => at(`03-01 ${time}`)));
});
