import mysql from 'mysql2/promise';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { evaluate } from './support/check.js';
import { conforms } from './support/conformance.js';
import { at, manyShows } from './support/files.js';

const url = process.env.TEST_MYSQL_URL ?? '';
const TYPES: Record<string, string> = {
  timestamptz: 'timestamp(6) null',
  timestamp: 'datetime(6)',
  text: 'varchar(100)',
};

describe.runIf(url)('MySQL', () => {
  const pool = mysql.createPool({ uri: url || undefined, multipleStatements: true, connectionLimit: 1 });
  afterAll(() => pool.end());
  const run = async (sql: string, values?: unknown[]) => (await pool.query(sql, values))[0] as Record<string, string>[];
  const fresh =
    "set time_zone = '+00:00', sql_mode = ''; drop database if exists raw; create database raw character set utf8mb4";

  conforms({
    url,
    table: 'raw.rows',
    shapes: ['a plain table', 'an indexed table', 'a view'],
    nonTimes: [],
    latest: '2038-01-01',
    name: (column) => `\`${column}\``,
    run,
    async create(shape, types, rows) {
      const [key, time, load] = [types.key, types.time, types.load].map((type) => TYPES[type] ?? type);
      const name = shape === 'a view' ? 'raw.base' : 'raw.rows';
      await run(`${fresh};
        create table ${name} (\`show\` ${key}, at ${time}, loaded ${load}, edition text, modified timestamp(6) null
          ${shape.includes('indexed') ? ', index (`show`, at)' : ''})
        ${shape === 'a view' ? '; create view raw.rows as select * from raw.base' : ''}`);
      if (rows.length > 0) await run(`insert into ${name} values ?`, [rows]);
    },
  });

  const digits = `(select 0 as d ${[1, 2, 3, 4, 5, 6, 7, 8, 9].map((digit) => `union all select ${digit}`).join(' ')})`;

  test('with an index, a large table costs a few rows a show, and loads come from the newest', async () => {
    await run(`${fresh};
      create table raw.rows (\`show\` varchar(20), at datetime, loaded datetime, padding char(200), index (\`show\`, at))
      select concat('show-', n % 10) as \`show\`, timestamp '2027-02-28 12:00:00' - interval n * 10 second as at,
        timestamp '2027-02-28 12:00:00' - interval n div 360 hour as loaded, repeat('x', 200) as padding
      from (select 1 + a.d + 10 * b.d + 100 * c.d + 1000 * d.d + 10000 * e.d as n
        from ${[...'abcde'].map((name) => `${digits} as ${name}`)}) as numbers;
      analyze table raw.rows`);
    const rowsRead = async () =>
      (await run("show global status like 'Handler_read%'")).reduce((sum, { Value }) => sum + Number(Value), 0);
    const setup = { shows: manyShows(10), feed: { timezone: 'UTC' } };
    const before = await rowsRead();
    expect((await evaluate(url, '02-28 12:00', setup)).results[1].lastEventAt).toBe(at('02-28 11:59:50'));
    expect((await rowsRead()) - before).toBeLessThan(2000);
    const { first } = await evaluate(url, '03-01 12:00', setup);
    expect(first.loads.times).toEqual([at('02-28 12:00'), at('02-28 11:00'), at('02-28 10:00')]);
  });

  test('a zero date is never fresh', async () => {
    await run(
      `${fresh}; create table raw.rows (\`show\` text, at datetime); insert into raw.rows values ('expo', '0000-00-00')`,
    );
    const { first } = await evaluate(url, '03-01 12:00', { feed: { load_time: undefined, timezone: 'UTC' } });
    expect(first).toMatchObject({ status: 'stale', cause: 'no_rows' });
  });

  const oneRow = `${fresh}; create table raw.rows (\`show\` text, at timestamp null, loaded timestamp null);
    insert into raw.rows values ('expo', '2027-03-01 11:00', null), ('expo', '2027-03-01 10:00', null)`;

  test('a function in the config cannot write', async () => {
    await run(`${oneRow}; create table raw.other (n int); insert into raw.other values (1);
      create function raw.wipe() returns int deterministic begin delete from raw.other; return 1; end`);
    expect((await evaluate(url, '03-01 12:00', { feed: { where: 'raw.wipe()' } })).first.status).toBe('unknown');
    expect(await run('select * from raw.other')).toHaveLength(1);
  });

  test('a slow query is stopped in the server, and a locked table is not waited for', async () => {
    await run(oneRow);
    const source = { timeout: '1s' };
    const slow = await evaluate(url, '03-01 12:00', { source, feed: { where: 'sleep(30) = 0' } });
    expect(slow.first.error).toContain('time limit of 1 s');
    expect(JSON.stringify(await run('show full processlist'))).not.toContain('sleep(30)');
    await run('lock tables raw.rows write');
    onTestFinished(async () => void (await run('unlock tables')));
    expect((await evaluate(url, '03-01 12:00', { source: { timeout: '2s' } })).first.error).toContain('locked');
  });
});
