import { createEmulator } from 'emulate';
import { pino } from 'pino';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startBot } from '../src/bot/bot.js';
import type { Fault } from '../src/demo/slack/stand-in.js';
import { SECOND } from '../src/freshness/time.js';
import { holdLease, nextDelivery } from '../src/monitor/outbox/delivery.js';
import { sweepFeed } from '../src/monitor/sweep/sweep.js';
import { manyShows } from './support/files.js';
import { freePort } from './support/service.js';
import { read, useWorld, type World } from './support/world.js';

const start = useWorld();

/** Fails the next calls of a method, one fault each. */
function failNext(world: World, method: string, ...faults: Fault[]) {
  world.slack.interfere = (called) => (called === method && faults.shift()) || null;
}

async function seconds(world: World, count: number) {
  for (let second = 0; second < count; second++) {
    world.now += SECOND;
    await world.step();
  }
}

describe('after an unclear result', () => {
  test.each<Fault>([
    { drop: true, anyway: true },
    { status: 502, anyway: true },
    { error: 'internal_error', anyway: true },
    { drop: true },
  ])('%j gives one page, which can be edited', async (fault) => {
    const world = await start('03-01 08:00');
    failNext(world, 'chat.postMessage', fault);
    await world.step();
    // Other people's messages push it off the first page of history.
    for (let n = 0; n < 40; n++) world.slack.workspace.add('C0ALERTS', { text: 'chatter' }, {});
    await seconds(world, 3);
    const pages = world.pages.filter(({ text }) => text !== 'chatter');
    expect(pages).toHaveLength(1);
    await world.press(pages[0], 'Acknowledge');
    expect(read(pages[0])).toContain('Acknowledged');
  });

  test('a repeat in a thread and a part of a digest are found too', async () => {
    const world = await start('03-02 00:00', { shows: manyShows(200), config: { check_every: '1h' } });
    world.slack.interfere = (method) => (method === 'chat.postMessage' ? { drop: true, anyway: true } : null);
    await world.run('7h');
    await seconds(world, 30);
    const texts = world.messages.map(({ text }) => text);
    expect(texts).toEqual(
      expect.arrayContaining([expect.stringContaining('page 2 of 3'), expect.stringContaining('part 3 of')]),
    );
    expect(new Set(texts).size).toBe(texts.length);
  });

  test('a look that fails is tried again before anything is resent', async () => {
    const world = await start('03-01 08:00');
    failNext(world, 'chat.postMessage', { drop: true, anyway: true });
    await world.step();
    failNext(world, 'conversations.history', { status: 503 }, { status: 429, retryAfter: 2 });
    await seconds(world, 10);
    expect(world.pages).toHaveLength(1);
    expect(await world.store.query('select from showfresh.outbox')).toEqual([]);
  });

  test('it is resent if it cannot be looked up', async () => {
    const world = await start('03-01 08:00');
    world.slack.scopes = 'chat:write,commands';
    failNext(world, 'chat.postMessage', { drop: true, anyway: true });
    await seconds(world, 5);
    expect(world.pages).toHaveLength(2);
  });
});

test("a dead sender's page goes out within 20 seconds, and the sender may not come back to it", async () => {
  const world = await start('03-01 08:00');
  await sweepFeed(world.monitor, world.monitor.config.feeds[0]);
  const abandoned = await nextDelivery(world.monitor, ['post']);
  await seconds(world, 19);
  expect(world.pages).toEqual([]);
  await seconds(world, 1);
  expect(world.pages).toHaveLength(1);
  await expect(holdLease(world.monitor, abandoned as never, null)).rejects.toThrow('another sender has it');
});

test('each channel gets a message a second', async () => {
  const world = await start('03-01 08:00', { feeds: { a: {}, b: {}, c: {}, d: { channel: 'C0OTHER' } } });
  world.monitor.postEvery = SECOND;
  const began = world.now;
  await world.step();
  await seconds(world, 3);
  expect(world.messages.map(({ channel, at }) => `${channel} ${at - began}`).sort()).toEqual([
    'C0ALERTS 0',
    'C0ALERTS 1000',
    'C0ALERTS 2000',
    'C0OTHER 0',
  ]);
});

test.each<Fault>([{ status: 429, retryAfter: 30 }, { status: 429 }])(
  '%j stops all posts for 30 s, and then pages go before digests',
  async (fault) => {
    const world = await start('03-02 06:59:50', { feed: { expect: '20s' }, config: { check_every: '5s' } });
    await world.row();
    failNext(world, 'chat.postMessage', fault);
    await seconds(world, 39);
    expect(world.messages).toEqual([]);
    await seconds(world, 1);
    expect(world.messages.map(({ text }) => /Stale|digest/.exec(text)?.[0])).toEqual(['Stale', 'digest']);
  },
);

test('edits that are rate-limited hold up no page, and come to one', async () => {
  const world = await start('03-01 08:00', { config: { paging: { repeat_every: '10m' } } });
  failNext(world, 'chat.update', { status: 429, retryAfter: 3600 });
  await world.run('30m');
  expect(world.news()).toHaveLength(3);
  expect(await world.store.query('select method from showfresh.outbox')).toEqual([{ method: 'update' }]);
});

test.each([
  ['metadata', 'invalid_metadata_schema'],
  ['thread_ts', 'restricted_action_non_threadable_channel'],
])('pages get through when Slack refuses their %s', async (field, error) => {
  const world = await start('03-01 08:00', { config: { slack: { alerts: 'C0ALERTS' }, check_every: '1h' } });
  world.slack.interfere = (_, args) => (args[field] ? { error } : null);
  await world.run('5h');
  expect(world.messages.map(read)).toEqual([
    expect.stringContaining('raw.rows'),
    expect.stringContaining('page 2 of 3'),
  ]);
});

describe('a channel that refuses', () => {
  const archive = (world: World) => {
    world.slack.interfere = (_, { channel }) => (channel === 'C0ALERTS' ? { error: 'is_archived' } : null);
  };

  test('sends the page to another, and health degrades', async () => {
    const world = await start('03-01 08:00', { config: { slack: { alerts: 'C0ALERTS', fallback: 'C0OTHER' } } });
    archive(world);
    await world.step();
    const [page] = world.messages;
    expect([page.channel, read(page)]).toEqual(['C0OTHER', expect.stringMatching(/Stale.*Meant for <#C0ALERTS>/s)]);
    expect(await world.fetch('/healthz')).toEqual({
      status: 503,
      body: expect.stringContaining('refused messages: C0ALERTS'),
    });
    await world.row();
    await world.run('10m');
    expect(world.whole(page).map(({ text }) => /Recovered/.test(text))).toEqual([true, true]);
  });

  test('in mid-incident moves the incident', async () => {
    const world = await start('03-01 08:00');
    await world.step();
    archive(world);
    await world.run('4h');
    expect(world.messages.slice(1).map(({ channel, text }) => [channel, text.slice(0, 5)])).toEqual([
      ['C0DIGEST', 'Still'],
      ['C0DIGEST', 'Stale'],
    ]);
  });
});

test('after days without Slack there is one digest, and one line for an incident that came and went', async () => {
  const world = await start('03-02 08:00', { config: { check_every: '1h' } });
  world.slack.interfere = () => ({ status: 503 });
  await world.run('1d');
  world.onStep = async () => void (await world.row());
  await world.run('2d');
  expect((await world.fetch('/healthz')).body).toMatch(/a message has waited/);
  world.slack.interfere = () => null;
  await world.run('1h');
  expect(world.messages.map(read)).toEqual([
    expect.stringContaining('Recovered'),
    expect.stringMatching(/all quiet.*replaces 2 earlier digests/s),
  ]);
  expect((await world.fetch('/healthz')).status).toBe(200);
});

test('a page is posted and edited through an emulator that others wrote', async () => {
  const world = await start('03-01 08:00');
  await world.bots.pop()?.stop();
  const port = await freePort();
  const emulator = await createEmulator({ service: 'slack', port });
  onTestFinished(() => emulator.close());
  const apiUrl = `http://127.0.0.1:${port}/api/`;
  const api = async (method: string, args = {}) =>
    (
      await fetch(apiUrl + method, {
        method: 'POST',
        headers: { authorization: 'Bearer test_token_admin' },
        body: new URLSearchParams(args),
      })
    ).json();
  const channel = (await api('conversations.list')).channels[0].id;
  const monitor = { ...world.monitor, slack: { ...world.monitor.slack, alerts: channel } };
  const bot = await startBot(
    monitor,
    { botToken: 'test_token_admin', apiUrl, transport: { signingSecret: 'unused' } },
    pino({ level: 'silent' }),
  );
  world.bots.push(bot);
  await world.step();
  expect((await api('conversations.history', { channel })).messages).toMatchObject([
    { text: expect.stringMatching(/^Stale/) },
  ]);
  await world.row();
  await world.run('10m');
  const [page] = (await api('conversations.history', { channel })).messages;
  expect(page).toMatchObject({ text: expect.stringMatching(/^Recovered/), reply_count: 1 });
});
