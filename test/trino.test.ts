import pg from 'pg';
import { Trino } from 'trino-client';
import { afterAll, describe, expect, test } from 'vitest';
import { evaluate } from './support/check.js';
import { conforms, type Warehouse } from './support/conformance.js';
import { service } from './support/service.js';

const url = process.env.TEST_TRINO_URL ?? '';
const TYPES: Record<string, string> = {
  timestamptz: 'timestamp(6) with time zone',
  timestamp: 'timestamp(6)',
  text: 'varchar',
};

describe.runIf(url)('Trino', () => {
  const trino = Trino.create({
    server: url.replace('trino', 'http'),
    extraHeaders: { 'X-Trino-User': 'test', 'X-Trino-Time-Zone': 'UTC' },
  });
  async function run(sql: string) {
    const rows: unknown[][] = [];
    for await (const { error, data = [] } of await trino.query(sql)) {
      if (error) throw new Error(error.message);
      rows.push(...data);
    }
    return rows;
  }
  const common = { nonTimes: [], latest: '2099-01-01', name: (column: string) => column, run };

  const inMemory: Warehouse = {
    ...common,
    url: `${url}/memory`,
    table: 'default.rows',
    shapes: ['the memory connector'],
    async create(_, { key, time, load }, rows) {
      const types = [key, time, load, 'text', 'timestamptz'].map((type) => TYPES[type] ?? type);
      const values = [...rows, Array(5).fill(null)].map((row, line) => {
        const cells = row.map(
          (cell, at) => `cast(${cell === null ? cell : `'${String(cell).replaceAll("'", "''")}'`} as ${types[at]})`,
        );
        return `(${line}, ${cells})`;
      });
      await run('drop table if exists memory.default.rows');
      await run(`create table memory.default.rows as select show, at, loaded, edition, modified
        from (values ${values}) as t (line, show, at, loaded, edition, modified) where line < ${rows.length}`);
    },
  };
  describe('memory', () => conforms(inMemory));

  describe('PostgreSQL', () => {
    const pool = new pg.Pool({ connectionString: process.env.TEST_DATABASE_URL, options: '-c timezone=UTC' });
    afterAll(() => pool.end());
    conforms({
      ...common,
      url: `${url}/postgresql/through_trino`,
      table: 'through_trino.rows',
      shapes: ['the PostgreSQL connector'],
      async create(_, { key, time, load }, rows) {
        await pool.query(`drop schema if exists through_trino cascade; create schema through_trino;
          create table through_trino.rows (show ${key}, at ${time}, loaded ${load}, edition text, modified timestamptz)`);
        for (const row of rows) await pool.query('insert into through_trino.rows values ($1, $2, $3, $4, $5)', row);
      },
    });
  });

  const oneRow = () =>
    inMemory.create('', { key: 'text', time: 'timestamptz', load: 'timestamptz' }, [
      ['expo', '2027-03-01 11:00', null, 'private@example.com', null],
    ]);

  test("an error does not quote a row's contents", async () => {
    await oneRow();
    const feed = { table: inMemory.table, event_time: { sql: 'from_iso8601_timestamp(edition)' } };
    const { error } = (await evaluate(inMemory.url, '03-01 12:00', { feed })).first;
    expect(error).toContain('cannot be converted');
    expect(error).not.toContain('private');
  });

  test('a query that times out is cancelled in the engine', async () => {
    await oneRow();
    const numbers = 'unnest(sequence(1, 9999))';
    const where = `0 < (select sum(a * b * c % 7) as endless from ${numbers} as x (a), ${numbers} as y (b), ${numbers} as z (c))`;
    const { first } = await evaluate(inMemory.url, '03-01 12:00', {
      source: { timeout: '2s' },
      feed: { table: inMemory.table, where },
    });
    expect(first.error).toContain('time limit of 2 s');
    const running =
      "select query from system.runtime.queries where source = 'showfresh' and state not in ('FINISHED', 'FAILED')";
    await expect.poll(() => run(running), { timeout: 10_000 }).toEqual([]);
  });
});

test('a busy gateway in front of Trino is asked again', async () => {
  let asked = 0;
  const origin: string = await service(({ method }) => {
    if (method === 'POST') return [200, { id: 'query', nextUri: `${origin}/next` }];
    return ++asked < 3 ? [503] : [200, { error: { errorName: 'TABLE_NOT_FOUND', message: 'It got through' } }];
  });
  expect((await evaluate(origin.replace('http', 'trino'), '03-01 12:00')).first.error).toContain('It got through');
});
