import { createHmac } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadConfig } from '../src/config/load.js';
import { Person } from '../src/demo/slack/person.js';
import { TOKENS } from '../src/demo/slack/workspace.js';
import { HOUR, MINUTE, SECOND } from '../src/freshness/time.js';
import { SourceError } from '../src/sources/source.js';
import { SqlSource } from '../src/sources/sql/source.js';
import { onRealPostgres } from './support/database.js';
import { configFile, folderWith, manyShows } from './support/files.js';
import { proxyTo, service } from './support/service.js';
import { controls, read, useWorld } from './support/world.js';

const start = useWorld();

test('health and the heartbeat follow the sweeps and the socket, which reconnects', async () => {
  let beats = 0;
  const heartbeat = await service(() => [++beats && 200]);
  const world = await start('03-01 08:00', { config: { heartbeat } });
  expect((await world.fetch('/healthz')).status).toBe(503);
  await world.run('20m');
  expect([(await world.fetch('/healthz')).status, beats]).toEqual([200, 2]);

  world.now += HOUR;
  expect(await world.fetch('/healthz')).toEqual({
    status: 503,
    body: expect.stringContaining('not swept lately: registrations'),
  });

  let refusals = 0;
  world.slack.interfere = (method) => (method === 'apps.connections.open' && refusals++ < 2 ? { status: 503 } : null);
  world.slack.dropSockets();
  await expect.poll(async () => (await world.fetch('/healthz')).body).toContain('the socket is down');
  await world.step();
  expect(beats).toBe(2);
  await expect.poll(async () => (await world.fetch('/healthz')).status, { timeout: 30_000, interval: 200 }).toBe(200);
  await world.step();
  expect(beats).toBe(3);
  expect((await world.ask('expo')).text).toContain('Stale');
});

test('metrics give each check and the outbox', async () => {
  const world = await start('03-01 08:00');
  await world.row('expo', world.now - 13 * HOUR, world.now - HOUR);
  world.slack.interfere = () => ({ status: 503 });
  await world.step();
  world.now += MINUTE;
  const labels = 'feed="registrations",show="expo",tier="page"';
  expect((await world.fetch('/metrics')).body.split('\n')).toEqual(
    expect.arrayContaining([
      `showfresh_check_age_seconds{${labels}} 46800`,
      `showfresh_check_source_lag_seconds{${labels}} 43200`,
      `showfresh_check_status{${labels},status="stale"} 1`,
      `showfresh_check_status{${labels},status="fresh"} 0`,
      'showfresh_outbox_age_seconds 60',
      'showfresh_healthy{part="outbox"} 0',
    ]),
  );
});

test('after downtime it says once how long it was blind, but not after a quick restart', async () => {
  const world = await start('03-01 08:00', { feeds: { a: {}, b: {} } });
  await world.step();
  for (const down of [20 * MINUTE, 3 * HOUR]) {
    world.now += down;
    await world.restart();
    await world.step();
  }
  await world.run('20m');
  expect(world.blindSpells.map(read)).toEqual([
    expect.stringContaining('blind for 3 h*, from Mon 1 Mar 08:20 UTC to Mon 1 Mar 11:20 UTC'),
  ]);
});

test('a store that is unreachable is told of once, swallows no click, and is carried on with', async () => {
  const world = await start('03-01 08:00');
  await world.addBot();
  await world.step();
  const [page] = world.pages;
  const { store } = world;
  const spies = [vi.spyOn(store, 'query'), vi.spyOn(store, 'exclusively'), vi.spyOn(store.inbox, 'put')];
  for (const spy of spies) spy.mockRejectedValue(new Error('refused'));
  for (let second = 0; second < 60; second += 5) {
    world.now += 5 * SECOND;
    for (const bot of world.bots) await bot.step();
  }
  expect(world.news().slice(1)).toEqual([expect.stringContaining('cannot reach its own store')]);
  expect(await world.fetch('/healthz')).toEqual({
    status: 503,
    body: expect.stringContaining('"store":"unreachable"'),
  });
  expect((await world.ask('expo')).text).toContain('could not do that');
  await expect(new Person(world.slack, 'U0ONE').press(page, 'acknowledge', controls(page)[0].value)).rejects.toThrow(
    'operation_timeout',
  );

  for (const spy of spies) spy.mockRestore();
  world.logged.length = 0;
  world.slack.workspace.violations.length = 0;
  await world.row();
  await world.run('10m');
  expect(world.news().sort()).toEqual([
    expect.stringContaining('Recovered'),
    expect.stringContaining('can reach its store again'),
  ]);
});

describe('while it runs', () => {
  test('a reload takes effect, and a bad one changes nothing', async () => {
    const world = await start('03-01 08:00');
    await world.step();
    const reload = (feeds: Record<string, object>) =>
      world.bots[0].reload(() => loadConfig(configFile(world.database.url, { feeds }), {}));
    await reload({ scans: { tier: 'urgent' } });
    expect(world.logged.join()).toContain('the old one stays');
    expect((await world.ask('registrations')).text).toContain('Stale');
    await reload({ scans: {} });
    await world.step();
    expect(world.pages.map(({ text }) => text.slice(0, 15))).toEqual(['No longer watch', 'Stale: no scans']);
  });

  test('the calendar is followed, but not through a bad or half-written file', async () => {
    const csv = (opens: string) => `show,opens,closes\nexpo,${opens},2027-05-30\nfair,2027-06-01,2027-06-01\n`;
    const file = join(folderWith({ 'shows.csv': csv('2027-04-12') }), 'shows.csv');
    const world = await start('03-01 08:00', { config: { calendar: { file } } });
    for (const content of [csv('2027-04-12').replace(/fair.*\n/, ''), csv('soon'), csv('soon')]) {
      writeFileSync(file, content);
      await world.run('10m');
      expect(read(await world.ask('registrations'))).toMatch(/expo, 42 days.*fair/s);
    }
    expect(world.logged.filter((line) => line.includes('last good calendar'))).toHaveLength(1);
    writeFileSync(file, csv('2027-05-28'));
    await world.run('30m');
    expect(read(await world.ask('expo'))).toContain('88 days to open');
  });
});

test('over HTTP a request is taken once, and not if it is forged, old or from the future', async () => {
  const world = await start('03-01 08:00', {}, true);
  const body = String(
    new URLSearchParams({
      command: '/fresh',
      text: 'help',
      response_url: world.slack.issueResponseUrl('U0ONE', 'C0OTHER'),
    }),
  );
  const now = Math.floor(Date.now() / SECOND);
  const send = async (timestamp: number, secret = TOKENS.signingSecret) => {
    const signature = `v0=${createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex')}`;
    const headers = {
      'content-type': 'application/x-www-form-urlencoded',
      'x-slack-request-timestamp': `${timestamp}`,
      'x-slack-signature': signature,
    };
    return (await fetch(world.slack.requestUrl as string, { method: 'POST', headers, body })).status;
  };
  expect([
    await send(now),
    await send(now),
    await send(now - 400),
    await send(now + 400),
    await send(now, 'guess'),
  ]).toEqual([200, 401, 401, 401, 401]);
});

describe.runIf(onRealPostgres)('on a real server', () => {
  test('while the warehouse hangs, /fresh answers and says how old its answer is', async () => {
    const world = await start('03-01 08:00');
    const proxy = await proxyTo(world.database.url);
    await world.restart({ source: { url: proxy.url } });
    await world.row();
    await world.step();
    proxy.hang();
    world.now += 10 * MINUTE;
    const sweeping = world.step();
    await new Person(world.slack, 'U0ONE').type('C0OTHER', '/fresh expo');
    await expect.poll(() => world.messages.map(read).join()).toMatch(/Fresh.*Last checked 10 min ago/s);
    proxy.mend();
    await sweeping;
  });

  test('replicas share the feeds, sweep each once, and any of them takes a click', async () => {
    const feeds = Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`feed${n}`, {}]));
    const world = await start('03-01 08:00', { feeds, shows: manyShows(1) });
    const first = world.monitor;
    const reads = vi.spyOn(first.sources.named('warehouse'), 'read');
    let secondReads = 0;
    world.monitor = {
      ...first,
      sources: { ...first.sources, named: (name) => (++secondReads ? first.sources.named(name) : (null as never)) },
    };
    await world.addBot();
    await world.run('30m');
    expect(reads).toHaveBeenCalledTimes(36);
    expect(secondReads).toBeGreaterThan(0);
    expect(secondReads).toBeLessThan(36);
    for (const page of world.pages.slice(0, 2)) await world.press(page, 'Acknowledge');
    expect(world.pages.map((page) => read(page).includes('Acknowledged by')).filter(Boolean)).toHaveLength(2);
    expect(world.pages).toHaveLength(12);
  });
});

test('a click that was stored and could not be applied is said to be saved', async () => {
  const world = await start('03-01 08:00');
  await world.step();
  const failing = vi.spyOn(world.store, 'exclusively').mockRejectedValueOnce(new Error('refused'));
  expect((await world.press(world.pages[0], 'Acknowledge')).text).toContain('saved');
  failing.mockRestore();
  world.logged.length = 0;
  await world.run('10m');
  expect(read(world.pages[0])).toContain('Acknowledged by');
});

test("a stale feed that goes blind says so once, however often its source's other feeds are swept", async () => {
  const feeds = { registrations: {}, often: { tier: 'digest', check_every: '1m' } };
  const world = await start('03-01 08:00', { feeds, config: { paging: { escalate_after: '9h' } } });
  await world.step();
  const down = vi.spyOn(SqlSource.prototype, 'read').mockRejectedValue(new SourceError('It is down.', true));
  onTestFinished(() => down.mockRestore());
  for (let minute = 0; minute < 45; minute++) await world.run('1m');
  expect(world.news().filter((line) => line.includes('cannot be checked either'))).toHaveLength(1);
});
