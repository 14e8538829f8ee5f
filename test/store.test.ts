import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checksOf } from '../src/checks/checks.js';
import { evaluateFeed } from '../src/checks/evaluate.js';
import { HOUR } from '../src/freshness/time.js';
import { act } from '../src/monitor/act.js';
import { recordResults } from '../src/monitor/sweep/record.js';
import { migrate } from '../src/store/migrate.js';
import { oneSessionStore } from '../src/store/one-session.js';
import { openStore } from '../src/store/open.js';
import { openDurably, sessionOf } from '../src/store/pglite.js';
import { latestResults } from '../src/store/results.js';
import { writeInTurn } from '../src/store/store.js';
import { onRealPostgres } from './support/database.js';
import { at, folderWith, manyShows } from './support/files.js';
import { read, useWorld, type World } from './support/world.js';

const start = useWorld();

test('the embedded store syncs each commit to disk, and refuses a newer schema', async () => {
  const folder = folderWith({});
  fs.mkdirSync(join(folder, '.showfresh'));
  const db = await openDurably(join(folder, '.showfresh/data'));
  const store = oneSessionStore(() => sessionOf(db));
  await migrate(store);
  const fsync = vi.spyOn(fs, 'fsyncSync');
  onTestFinished(() => fsync.mockRestore());
  for (const version of [901, 902, 903]) {
    fsync.mockClear();
    await writeInTurn(store, (sql) => sql.query('insert into showfresh.migrations (version) values ($1)', [version]));
    expect(fsync).toHaveBeenCalled();
  }
  await store.close();
  await expect(openStore(null, join(folder, 'showfresh.yml'))).rejects.toThrow('The store is at version 903');
});

test('the embedded store outlives its thread, and keeps nothing of the transaction that was cut short', async () => {
  const started = once(process, 'worker');
  const store = await openStore(null, join(folderWith({}), 'showfresh.yml'));
  onTestFinished(() => store.close());
  const [thread] = await started;
  await store.script('create table kept as select 1 as n');
  const cutShort = writeInTurn(store, async (sql) => {
    await sql.script('insert into kept values (2)');
    await thread.terminate();
    await sql.script('insert into kept values (3)');
  });
  await expect(cutShort).rejects.toThrow();
  expect(await store.query('select n from kept')).toEqual([{ n: 1 }]);
});

test('an embedded store that cannot be opened says so, and lets go of its lock', async () => {
  const folder = folderWith({});
  fs.mkdirSync(join(folder, '.showfresh'));
  fs.writeFileSync(join(folder, '.showfresh/data'), 'not a folder');
  await expect(openStore(null, join(folder, 'showfresh.yml'))).rejects.toThrow(/cannot be opened: (?!\[birpc)/);
  expect(fs.existsSync(join(folder, '.showfresh/lock'))).toBe(false);
});

test('a click that a crash left in the inbox is applied once, before anybody is escalated to', async () => {
  const world = await start('03-01 08:00', { config: { paging: { escalate_to: 'S0ONCALL' } } });
  await world.step();
  await world.run('20m');
  world.now = at('03-01 08:30');
  await world.store.inbox.put({ incidentId: 1, action: { kind: 'snooze', length: HOUR }, by: 'U0ONE', at: world.now });
  world.news();
  // As if the process died each time between applying the click and forgetting it.
  const remove = vi.spyOn(world.store.inbox, 'remove').mockResolvedValue();
  await world.step();
  await world.run('20m');
  remove.mockRestore();
  await world.run('20m');
  expect([world.news(), await world.store.inbox.list(world.store)]).toEqual([[], []]);
  expect(read(world.pages[0]).match(/Snoozed by/g)).toHaveLength(1);
});

test.for([
  ['a recovery', (world) => world.row().then(() => world.step())],
  ['a restart without its check', (world) => world.restart({ shows: manyShows(1) }).then(() => world.step())],
  ["somebody else's answer", (world) => world.fill(world.pages[0], 'Close', { outcome: 'fixed' }, 'U0TWO')],
] as [string, (world: World) => Promise<unknown>][])(
  'an acknowledgement that a crash left in the inbox comes before %s',
  async ([, overtake]) => {
    const world = await start('03-01 08:00');
    await world.step();
    world.now = at('03-01 08:10');
    await world.store.inbox.put({ incidentId: 1, action: { kind: 'acknowledge' }, by: 'U0ONE', at: world.now });
    await overtake(world);
    await world.run('20m');
    expect(read(world.pages[0])).toContain('Acknowledged by <@U0ONE>');
  },
);

test('a click that was refused is not applied to a later page', async () => {
  const world = await start('03-01 08:00', { feed: { expect: '10m' } });
  await world.step();
  await world.row();
  await world.run('10m');
  const click = { incidentId: 1, action: { kind: 'acknowledge' }, by: 'U0ONE' } as const;
  expect(await act(world.monitor, click, () => world.run('10m'))).toEqual({ refused: 'ended' });
  expect(read(world.pages[0])).toContain('Reopened');
  expect(read(world.pages[0])).not.toContain('Acknowledged');
});

test.runIf(onRealPostgres)('the Close form is acked in time while another change holds the store', async () => {
  const world = await start('03-01 08:00');
  await world.step();
  await world.press(world.pages[0], 'Close');
  await world.as('U0ONE', (person) =>
    writeInTurn(world.store, async () => expect(await person.submit({ outcome: 'fixed' })).toBeNull()),
  );
  expect(read(world.pages[0])).toContain('Closed as fixed');
});

test('a store from before results were stored in parts keeps them whole', async () => {
  const world = await start('03-01 08:00', { shows: manyShows(2) });
  await world.row('show-0');
  await world.step();
  const before = await latestResults(world.store, null);
  const released = fs.readdirSync('sql').sort().slice(0, 5);
  await world.store.script(`
    update showfresh.checks c set result = l.result from showfresh.latest l where (l.feed, l.show) = (c.feed, c.show);
    alter schema showfresh rename to newer; create schema showfresh; create table showfresh.migrations (version bigint primary key);
    ${released.map((name) => fs.readFileSync(`sql/${name}`, 'utf8')).join('')}
    insert into showfresh.migrations values (${released.length});
    insert into showfresh.checks select * from newer.checks; drop schema newer cascade`);
  await migrate(world.store);
  expect(await latestResults(world.store, null)).toEqual(expect.arrayContaining(before));
  expect(before.map(({ result }) => result.status).sort()).toEqual(['fresh', 'stale']);
});

test('a check that a sweep lacks does not borrow its freshness', async () => {
  const world = await start('03-01 08:00', { shows: manyShows(2) });
  await Promise.all([world.row('show-0'), world.row('show-1')]);
  await world.step();
  const { monitor } = world;
  world.now = at('03-01 10:00');
  const { results } = await evaluateFeed(monitor, monitor.config.feeds[0], checksOf(monitor).slice(0, 1), world.now);
  await recordResults(world.store, monitor.config, results);
  expect((await world.ask('show-0')).text).toMatch(/^Fresh/);
  expect((await world.ask('show-1')).text).toMatch(/^Cannot check: sweeps have stopped/);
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
