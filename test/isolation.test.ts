import { once } from 'node:events';
import { createServer } from 'node:net';
import pg from 'pg';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { evaluate } from './support/check.js';
import { onRealPostgres, useDatabase } from './support/database.js';
import { at, EXPO, manyShows, ROWS, type Setup } from './support/files.js';

const database = useDatabase();
const NOW = '03-01 12:00';

/** Every statement that an evaluation sends. */
async function statementsOf(setup: Setup) {
  const spy = vi.spyOn(pg.Client.prototype, 'query');
  const { results } = await evaluate(database.url, NOW, setup);
  const statements = spy.mock.calls.map(([sent]) => (typeof sent === 'string' ? sent : (sent as pg.QueryConfig).text));
  spy.mockRestore();
  return { results, statements };
}

async function planOfReading(statements: string[]) {
  const rows = await database.run(`explain ${statements.find((sql) => sql.includes('as sf_newest_0'))}`);
  return rows.map((row) => row['QUERY PLAN']).join('\n');
}

describe('cost', () => {
  test.each(['', 'create index on raw.rows (show, at)'])('statements do not grow with shows: %s', async (index) => {
    await database.run(`${ROWS}; ${index}`);
    const one = await statementsOf({ shows: manyShows(1) });
    const many = await statementsOf({ shows: manyShows(200) });
    expect(many.results.filter(({ status }) => status === 'stale')).toHaveLength(200);
    expect(many.statements).toHaveLength(one.statements.length);
  });

  test('a zoneless column is looked up through its index, and loads come from the newest rows', async () => {
    await database.run(`
      create table raw.rows as
      select 'show-' || n % 10 as show, at, date_trunc('hour', at) + interval '1 hour' as loaded, repeat('x', 200) as padding
      from generate_series(1, 80000) as n, lateral (select timestamp '2027-02-28 06:00' - n * interval '10 s' as at) as t;
      create index on raw.rows (show, at); analyze raw.rows`);
    const { results, statements } = await statementsOf({ shows: manyShows(10), feed: { timezone: 'America/Chicago' } });
    const plan = await planOfReading(statements);
    expect(plan).toMatch(/Index Cond: .*show = .* AND \(at <= /);
    expect(plan).not.toContain('Seq Scan');
    expect(results[1]).toMatchObject({
      lastEventAt: at('02-28 11:59:50'),
      loads: { times: [at('02-28 12:00'), at('02-28 11:00'), at('02-28 10:00')] },
    });
    await database.run(
      "update raw.rows set loaded = '2027-03-01 05:55' where at between '2027-02-28 01:00' and '2027-02-28 02:00'",
    );
    const reloaded = await evaluate(database.url, NOW, { shows: manyShows(10), feed: { timezone: 'America/Chicago' } });
    expect(reloaded.first).toMatchObject({ status: 'stale', cause: 'source' });
  });

  test('partitions of earlier editions are pruned', async () => {
    await database.run(`
      ${ROWS} partition by range (at);
      create table raw.y2025 partition of raw.rows for values from ('2025-01-01') to ('2026-01-01');
      create table raw.later partition of raw.rows for values from ('2026-01-01') to (maxvalue)`);
    const shows = [{ ...EXPO, edition: '2026', opens: '2026-04-13', closes: '2026-04-15' }, EXPO];
    const plan = await planOfReading((await statementsOf({ shows })).statements);
    expect(plan).toContain('later');
    expect(plan).not.toContain('y2025');
  });
});

describe('safety', () => {
  test.each([
    { where: 'raw.wipe()' },
    { load_log: 'select now()) as a (b); commit; delete from raw.rows; select * from (select now()' },
  ])('SQL from the config cannot write: %j', async (feed) => {
    await database.run(`${ROWS}; insert into raw.rows values ('expo', null, '2027-03-01');
      create function raw.wipe() returns boolean language sql as 'delete from raw.rows returning true'`);
    expect((await evaluate(database.url, NOW, { feed })).first.status).toBe('unknown');
    expect(await database.run('select from raw.rows')).toHaveLength(1);
  });

  test("an error does not quote a row's contents", async () => {
    await database.run(`${ROWS}; insert into raw.rows values ('expo', 'private@example.com')`);
    const { first } = await evaluate(database.url, NOW, { feed: { event_time: { sql: 'edition::timestamptz' } } });
    expect(first.error).toContain('cannot be converted');
    expect(first.error).not.toContain('private');
  });

  test('a server that never answers makes every feed unknown after one wait, and shows no password', async () => {
    let connections = 0;
    const server = createServer((socket) => socket.resume() && connections++).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const url = `postgres://reader:hunter2@127.0.0.1:${(server.address() as { port: number }).port}/db`;
    const feeds = { a: {}, b: {}, c: {} };
    const { results } = await evaluate(url, NOW, { feeds, source: { timeout: '1s', connections: 1 } });
    expect(results.map(({ status, sourceDown }) => [status, sourceDown])).toEqual(Array(3).fill(['unknown', true]));
    expect(JSON.stringify(results)).not.toContain('hunter2');
    expect(connections).toBe(1);
  });
});

describe.runIf(onRealPostgres)('on a real server', () => {
  test('of ten feeds, a dropped table and a locked one cost two results', async () => {
    const names = Array.from({ length: 10 }, (_, index) => `t${index}`);
    for (const name of names.slice(1)) {
      await database.run(`create table raw.${name} as select 'expo' as show, timestamptz '2027-03-01 11:00Z' as at`);
    }
    const locker = new pg.Client(database.url);
    await locker.connect();
    onTestFinished(() => locker.end());
    await locker.query('begin; lock table raw.t1');
    const feeds = Object.fromEntries(names.map((name) => [name, { table: `raw.${name}`, load_time: undefined }]));
    const { results } = await evaluate(database.url, NOW, { feeds, source: { timeout: '2s' } });
    expect(results.map(({ status }) => status)).toEqual(['unknown', 'unknown', ...Array(8).fill('fresh')]);
    expect(results.slice(0, 2).map(({ error }) => error)).toEqual([
      expect.stringContaining('does not exist'),
      expect.stringContaining('locked'),
    ]);
  });

  test('a slow query is cancelled, and the feed queued behind it is read', async () => {
    await database.run(`${ROWS}; insert into raw.rows values ('expo', null, '2027-03-01 11:00Z')`);
    const feeds = { slow: { where: 'pg_sleep(60) is not null' }, quick: {} };
    const { results } = await evaluate(database.url, NOW, { feeds, source: { timeout: '1s', connections: 1 } });
    expect(results).toMatchObject([{ error: expect.stringContaining('time limit of 1 s') }, { status: 'fresh' }]);
  });
});
