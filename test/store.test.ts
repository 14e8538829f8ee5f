import fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checksOf } from '../src/monitor/checks.js';
import { evaluateFeed } from '../src/monitor/evaluate.js';
import { recordResults } from '../src/monitor/record.js';
import { openStore } from '../src/store/open.js';
import { onRealPostgres } from './support/database.js';
import { at, folderWith } from './support/files.js';
import { useWorld } from './support/world.js';

const start = useWorld();

test('the embedded store syncs each commit to disk, and refuses a newer schema', async () => {
  const config = join(folderWith({}), 'showfresh.yml');
  const store = await openStore(null, config);
  const fsync = vi.spyOn(fs, 'fsyncSync');
  onTestFinished(() => fsync.mockRestore());
  for (const version of [901, 902, 903]) {
    fsync.mockClear();
    await store.transaction((sql) => sql.query('insert into showfresh.migrations (version) values ($1)', [version]));
    expect(fsync).toHaveBeenCalled();
  }
  await store.close();
  await expect(openStore(null, config)).rejects.toThrow('The store is at version 903');
});

test.runIf(onRealPostgres)('processes that start together migrate once', async () => {
  const world = await start('03-01 08:00');
  await world.stop();
  const { database } = world;
  await database.run('drop schema showfresh cascade');
  const stores = await Promise.all([1, 2, 3].map(() => openStore(database.url, '')));
  await Promise.all(stores.map((store) => store.close()));
  expect(await database.run('select from showfresh.migrations where version = 1')).toHaveLength(1);
});

test.runIf(onRealPostgres)('a role that owns only the schema will do, whatever its date style', async () => {
  const world = await start('03-01 08:00');
  await world.stop();
  const { database } = world;
  const role = `showfresh_test_${process.pid}`;
  await database.run(`drop schema showfresh cascade; create role ${role} login password 'x';
    alter role ${role} set datestyle = 'SQL, DMY'; create schema showfresh authorization ${role}`);
  const store = await openStore(Object.assign(new URL(database.url), { username: role, password: 'x' }).href, '');
  expect(await store.query("select timestamptz '2027-03-01 08:00Z' as at")).toEqual([{ at: at('03-01 08:00') }]);
  await store.close();
  await database.run(`drop owned by ${role}; drop role ${role}`);
});

test('a result recorded ahead of its time neither shows as the present nor stays in history', async () => {
  const world = await start('03-01 08:00');
  const { monitor } = world;
  await world.row();
  await world.step();
  const later = at('03-20 08:00');
  const { results } = await evaluateFeed(monitor, monitor.config.feeds[0], checksOf(monitor), later);
  await recordResults(world.store, monitor.config, results, world.now);
  expect((await world.ask('expo')).text).toMatch(/^Cannot check/);
  world.now = at('03-02 08:00');
  await world.step();
  expect(world.pages).toHaveLength(1);
  expect(
    await world.store.query('select status from showfresh.observed where until_at > $1', [new Date(world.now)]),
  ).toEqual([{ status: 'stale' }]);
});
