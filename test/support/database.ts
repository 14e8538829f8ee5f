import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { afterAll, beforeAll, beforeEach } from 'vitest';
import { startLocalPostgres } from '../../src/demo/postgres.js';
import { blankPglite } from './blank-pglite.js';

const serverUrl = process.env.TEST_DATABASE_URL;
/** Timeouts, locks and races need a real server. Everything else also runs on PGlite. */
export const onRealPostgres = Boolean(serverUrl);

async function createDatabase() {
  if (!serverUrl) return startLocalPostgres(await blankPglite());
  const name = `showfresh_test_${randomUUID().replaceAll('-', '')}`;
  const admin = new pg.Client(serverUrl);
  await admin.connect();
  await admin.query(`create database ${name}`);
  return {
    url: Object.assign(new URL(serverUrl), { pathname: name }).href,
    async stop() {
      await admin.query(`drop database ${name} with (force)`);
      await admin.end();
    },
  };
}

/** A database for one test file, with an empty schema `raw` for each test. */
export function useDatabase() {
  let client: pg.Client;
  let stop: () => Promise<void>;
  const database = {
    url: '',
    async run(text: string, values?: unknown[]) {
      // PGlite has one session, which only a transaction keeps to itself.
      await client.query('begin');
      try {
        return (await client.query(text, values)).rows;
      } finally {
        await client.query('commit');
      }
    },
  };
  beforeAll(async () => {
    ({ url: database.url, stop } = await createDatabase());
    client = new pg.Client(database.url);
    await client.connect();
  });
  beforeEach(() => database.run('drop schema if exists raw, showfresh cascade; create schema raw'));
  afterAll(async () => {
    await client.end();
    await stop();
  });
  return database;
}

export type Database = ReturnType<typeof useDatabase>;
