import { expect, test } from 'vitest';
import type { Posted } from '../src/demo/slack/workspace.js';
import { manyShows } from './support/files.js';
import { read, useWorld, type World } from './support/world.js';

const start = useWorld();
const SETUP = { feed: { expect: '1h' } };

/** A page, an answer to it or none, and a recovery. */
async function blip(world: World, answer: (page: Posted) => Promise<unknown> = async () => {}) {
  await world.row();
  await world.run('70m');
  await answer(world.pages.at(-1) as Posted);
  await world.row();
  await world.run('10m');
}

const flagsIn = (world: World) => world.pages.filter(({ text }) => text.startsWith('Buggy check'));

async function flagged() {
  const world = await start('03-01 22:00', SETUP);
  for (const _ of [1, 2, 3]) await blip(world);
  return world;
}

test('the third strike posts one message, with the evidence and what to change', async () => {
  const world = await flagged();
  const text = read(flagsIn(world)[0]);
  expect(text).toContain(
    '1. Mon 1 Mar 23:10 UTC · 42 days to open · gap 1 h 10 min against 1 h: no answer; recovered 10 min later',
  );
  expect(text).toMatch(/\n3\. .*Hours:\* Most of these came at night.*Window:\* .* up to 1 h 20 min.*Tier:/s);

  await blip(world, async (page) => expect(read(page)).toMatch(/Stale.*Flagged as buggy/s));
  expect(flagsIn(world)).toHaveLength(1);
  for (const question of ['', 'expo', 'buggy', 'report']) expect(read(await world.ask(question))).toMatch(/buggy/i);
});

test.each([
  ['an acknowledgement', (world: World, page: Posted) => world.press(page, 'Acknowledge')],
  ["an outcome of vendor's fault", (world: World, page: Posted) => world.fill(page, 'Close', { outcome: 'vendor' })],
])('%s resets the count', async (_, act) => {
  const world = await start('03-01 08:00', SETUP);
  await blip(world);
  await blip(world);
  await blip(world, (page) => act(world, page));
  await blip(world);
  await blip(world);
  expect(flagsIn(world)).toEqual([]);
  await blip(world);
  expect(flagsIn(world)).toHaveLength(1);
});

test.each([
  [{}, '03-01 22:00', '`hours: "08:00-22:00"` would have avoided 3 of these 3 pages'],
  [{}, '03-06 09:00', '`days: [mon, tue, wed, thu, fri]` would have avoided 3'],
  [{}, '03-01 09:00', '`expect: 1h40m` would have avoided 3'],
  [
    { expect: [{ within: '2d' }, { from: 60, within: '1h' }, { from: 14, within: '10m' }] },
    '03-01 09:00',
    '`expect: [{ within: 48h }, { from: 60, within: 1h40m }, { from: 14, within: 10m }]` would have avoided 3',
  ],
])('a flag on %j from %s proposes %s', async (feed, when, proposal) => {
  const world = await start(when, { feed: { ...SETUP.feed, ...feed } });
  for (const _ of [1, 2, 3]) await blip(world);
  expect(read(flagsIn(world)[0])).toContain(proposal);
});

test('false alarms are strikes even when acknowledged, and a snooze is no action', async () => {
  const world = await start('03-01 08:00', SETUP);
  await blip(world, (page) => world.press(page, 'Snooze 1 h'));
  for (const outcome of ['false_alarm', 'expected']) {
    await blip(world, async (page) => {
      await world.press(page, 'Acknowledge');
      await world.fill(page, 'Close', { outcome });
    });
  }
  expect(read(flagsIn(world)[0])).toMatch(/1\. .*snoozed.*\n2\. .*closed as false alarm.*\n3\. .*closed as expected/);
});

test('answering a shared page does not clear the flag of a show that had left it', async () => {
  const world = await start('03-01 08:00', {
    ...SETUP,
    shows: manyShows(3),
    config: { paging: { repeat_every: '1d' } },
  });
  await world.step();
  for (const _ of [1, 2]) {
    await world.row('show-0');
    await world.run('100m');
  }
  await world.press(world.pages[0], 'Acknowledge');
  expect(read(await world.ask('buggy'))).toMatch(/1 check flagged.*show-0/s);
});

test('the evidence is kept up to date', async () => {
  const world = await start('03-01 08:00', SETUP);
  await world.row();
  await world.run('11h');
  expect(read(await world.ask('buggy'))).toContain('no recovery');
  await world.row();
  await world.run('10m');
  expect(read(await world.ask('buggy'))).toContain('gaps of up to 11 h 10 min');
});

test('pages that Slack never took are no strikes', async () => {
  const world = await start('03-01 08:00', SETUP);
  world.slack.interfere = (method) => (method.startsWith('chat.') ? { error: 'is_archived' } : null);
  for (const _ of [1, 2, 3]) await blip(world);
  world.slack.interfere = () => null;
  await world.run('50m');
  expect(world.pages.map(({ text }) => text.slice(0, 9))).toEqual(Array(3).fill('Recovered'));
  expect(world.logged.join()).toContain('/invite the bot');
});

test('clearing a flag takes a reason, is announced, and starts the count again', async () => {
  const world = await flagged();
  const [flag] = flagsIn(world);
  expect(await world.fill(flag, 'Clear flag', { reason: ' ' })).toEqual({ reason: 'Give a reason.' });
  await world.fill(flag, 'Clear flag', { reason: 'Three real outages' });
  expect(world.pages.at(-1)?.text).toBe('<@U0ONE> cleared the flag on registrations expo: Three real outages');
  expect(await world.fill(flag, 'Clear flag', { reason: 'Again' })).toEqual({
    reason: expect.stringContaining('already'),
  });
  await blip(world);
  await blip(world);
  expect((await world.ask('buggy')).text).toContain('No check is flagged');
});

test.each([
  [{ expect: '2h' }, 'No check is flagged'],
  [{ tier: 'digest' }, 'No check is flagged'],
  [{ why: 'Reworded' }, '1 check flagged'],
])('after the change %j: %s', async (feed, answer) => {
  const world = await flagged();
  await world.restart({ feed: { ...SETUP.feed, ...feed } });
  await world.step();
  expect((await world.ask('buggy')).text).toContain(answer);
});
