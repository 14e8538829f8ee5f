import { expect, test, vi } from 'vitest';
import { checksOf } from '../src/checks/checks.js';
import { evaluateFeed } from '../src/checks/evaluate.js';
import { HOUR, MINUTE } from '../src/freshness/time.js';
import { poll } from '../src/monitor/sweep/polling.js';
import { recordResults } from '../src/monitor/sweep/record.js';
import { SqlSource } from '../src/sources/sql/source.js';
import { read, useWorld } from './support/world.js';

const start = useWorld();

async function polled(feed: object, check_every = '1m') {
  const world = await start('03-01 12:00', { feed, config: { check_every } });
  await world.row('expo', world.now - HOUR);
  const spy = vi.spyOn(SqlSource.prototype, 'read');
  spy.mockClear();
  await world.step();
  return { world, reads: () => spy.mock.calls.length };
}

test('a slow window is read less often, and the answer says how old it is', async () => {
  const { world, reads } = await polled({ expect: '7d' });
  await world.run('45m');
  expect(reads()).toBe(2);
  expect(read(await world.ask('registrations expo'))).toMatch(/Fresh.*Last checked 15 min ago/s);
  expect((await world.fetch('/healthz')).status).toBe(200);
});

test('sweeps under a minute apart all read the source', async () => {
  const { world, reads } = await polled({ expect: '7d' }, '30s');
  await world.run('2m');
  expect(reads()).toBe(5);
});

test("a feed's own check_every delays no page, sends no needless one, and yields to Check now", async () => {
  const { world, reads } = await polled({ expect: '90m', check_every: '6h' }, '10m');
  await world.row('expo');
  await world.run('03-01 13:30');
  expect([reads(), world.pages]).toEqual([2, []]);
  await world.run('10m');
  expect([reads(), world.pages.length]).toEqual([3, 1]);
  await world.row('expo');
  await world.run('20m');
  expect(reads()).toBe(3);
  await world.press(world.pages[0], 'Check now');
  await world.run('20m');
  expect([reads(), read(world.pages[0])]).toEqual([4, expect.stringContaining('Recovered')]);
});

test('a feed may be read more often than the rest', async () => {
  const { world, reads } = await polled({ check_every: '10s' }, '10m');
  for (let step = 0; step < 3; step++) await world.run('10s');
  expect(reads()).toBe(4);
});

test('answers name the configured command', async () => {
  const world = await start('03-01 12:00', { config: { slack: { alerts: 'C0ALERTS', command: 'Data' } } });
  world.slack.command = '/data';
  for (const text of ['help', 'nonsense', 'snooze registrations 1h upgrade']) {
    const answer = read(await world.as('U0ONE', (person) => person.type('C0OTHER', `/data ${text}`)));
    expect([answer.includes('/data'), answer.includes('/fresh')]).toEqual([true, false]);
  }
});

test('nobody is paged again on an old answer', async () => {
  const { world } = await polled({ expect: '30m', check_every: '12h' }, '1h');
  await world.row('expo', world.now + 220 * MINUTE, world.now + 220 * MINUTE);
  await world.run('4h');
  expect(world.news()).toEqual([expect.stringContaining('Stale'), expect.stringContaining('Recovered')]);
});

test('a kept answer is dropped when another process records a newer one, and is not used under another config', async () => {
  const { world, reads } = await polled({ expect: '7d' });
  const { monitor } = world;
  const [feed] = monitor.config.feeds;
  world.now += 1000;
  await recordResults(
    world.store,
    monitor.config,
    (await evaluateFeed(monitor, feed, checksOf(monitor), world.now)).results,
  );
  await world.run('10m');
  expect([reads(), (await world.fetch('/healthz')).status]).toEqual([3, 200]);
  const { results } = await poll(monitor, { ...feed, where: 'false' }, world.now, false);
  expect(results[0].cause).toBe('no_rows');
});
