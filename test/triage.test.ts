import { describe, expect, test } from 'vitest';
import { onRealPostgres } from './support/database.js';
import { EXPO, manyShows, type Setup } from './support/files.js';
import { controls, read, useWorld } from './support/world.js';

const start = useWorld();
const ESCALATING = { paging: { escalate_to: 'S0ONCALL' } };

/** Each expected line is the start of one message; there must be no others. */
function expectNews(world: { news(): string[] }, expected: string[]) {
  expect(world.news().map((line, index) => line.slice(0, expected[index]?.length))).toEqual(expected);
}

async function paged(setup: Setup = {}, when = '03-01 08:00') {
  const world = await start(when, { ...setup, feed: { expect: '1h', ...setup.feed } });
  await world.row('expo', world.now - 3_600_001);
  await world.step();
  expectNews(world, [`${when} Stale`]);
  return { world, page: world.pages[0] };
}

test('a fortnight, message by message', async () => {
  const world = await start('03-22 00:00', {
    feed: { expect: 'standard', owner: 'S0TEAM' },
    config: { ...ESCALATING, check_every: '30m' },
  });
  let flowing = true;
  world.onStep = async () => void (flowing && (await world.row()));
  await world.run('03-23 00:00');
  expectNews(world, []);

  flowing = false;
  await world.run('03-25 12:00');
  expectNews(world, [
    '03-23 12:30 Stale: no registrations for 12 h 30 min, expected within 12 h',
    '03-23 13:00 > <!subteam^S0ONCALL> Escalated: nobody has answered for 30 min',
    '03-23 16:30 > Still unanswered: page 2 of 3 · <!subteam^S0TEAM>',
    '03-23 20:30 > Still unanswered: page 3 of 3, the last',
    '03-23 21:00 Buggy check: registrations for Spring Expo 2027 paged three times',
  ]);

  const [page] = world.pages;
  expect(read(page)).toContain('Flagged as buggy');
  await world.press(page, 'Acknowledge');
  expect(read(page)).not.toContain('Flagged as buggy');
  await world.restart();
  await world.run('03-27 00:00');
  expectNews(world, ['03-26 12:00 > The acknowledgement has lapsed after 24 h']);

  await world.press(page, 'Snooze 3 d');
  await world.run('03-29 01:00');
  expectNews(world, ['03-29 00:00 > The snooze has ended']);
  await world.fill(page, 'Close', { outcome: 'vendor', note: 'Ticket raised' });
  await world.run('03-30 06:00');
  expectNews(world, [
    '03-30 01:00 > It was closed 24 h ago',
    '03-30 05:00 > Still unanswered, and the show has entered',
  ]);

  flowing = true;
  await world.run('04-02 00:00');
  expectNews(world, ['03-30 06:30 > Recovered after 6 d 18 h']);
  flowing = false;
  await world.run('04-02 02:30');
  await world.press(world.pages.at(-1) ?? null, 'Acknowledge', 'U0TWO');
  flowing = true;
  await world.run('04-05 08:00');
  expectNews(world, [
    '04-02 02:30 Stale: no registrations for 2 h 30 min, expected within 2 h',
    '04-02 03:00 > Recovered',
  ]);

  const reading = world.messages.filter(({ channel }) => channel === 'C0DIGEST');
  expect(world.digests).toHaveLength(15);
  expect(reading.filter(({ text }) => text.startsWith('Weekly report'))).toHaveLength(3);
  expect(reading).toHaveLength(18);
  expect(reading.flatMap(controls)).toEqual([]);
});

describe('clicks', () => {
  test('two people acknowledging at once make one owner, and the other is told privately', async () => {
    const { world, page } = await paged();
    await Promise.all(['U0ONE', 'U0TWO'].map((user) => world.press(structuredClone(page), 'Acknowledge', user)));
    const owner = /Acknowledged by <@(\w+)>/.exec(read(page))?.[1];
    const told = world.messages.filter(({ visibleTo }) => visibleTo);
    expect(told).toMatchObject([{ text: expect.stringContaining(`Acknowledged by <@${owner}>`) }]);
    expect(told[0].visibleTo).not.toBe(owner);
  });

  test('late clicks leave it recovered, but an outcome can still be recorded', async () => {
    const { world, page } = await paged();
    const asItWas = structuredClone(page);
    await world.row();
    await world.run('10m');
    for (const label of ['Acknowledge', 'Snooze 4 h', 'Check now']) {
      expect((await world.press(asItWas, label)).text).toContain('already ended');
    }
    await world.fill(page, 'Record outcome', { outcome: 'fixed', note: '<!here> key rotated' });
    expect(read(page)).toMatch(
      /Recovered.*Closed as fixed by <@U0ONE> Mon 1 Mar 08:10 UTC: &lt;!here&gt; key rotated/s,
    );
    expect(await world.fill(asItWas, 'Close', { outcome: 'expected' })).toEqual({
      outcome: expect.stringContaining('Already'),
    });
  });

  test('answering a repeat, which is never edited, is confirmed privately', async () => {
    const { world, page } = await paged();
    await world.run('4h');
    expect((await world.press(world.whole(page)[1], 'Acknowledge')).text).toMatch(/^Acknowledged/);
  });

  test('a double snooze is recorded once', async () => {
    const { world, page } = await paged();
    await world.press(page, 'Snooze 4 h');
    expect((await world.press(page, 'Snooze 4 h')).text).toContain('Already done');
    expect(read(page).match(/Snoozed by/g)).toHaveLength(1);
  });

  test('Check now finds a recovery without waiting for a sweep', async () => {
    const { world, page } = await paged();
    expect((await world.press(page, 'Check now')).text).toContain('Stale: no registrations for 1 h');
    await world.row();
    await world.press(page, 'Check now', 'U0TWO');
    expect(read(page)).toMatch(/Recovered.*Checked by <@U0ONE>.*Checked by <@U0TWO>/s);
  });

  test('an acknowledgement stops the escalation and the repeats', async () => {
    const { world, page } = await paged({ config: ESCALATING });
    await world.press(page, 'Acknowledge');
    await world.run('23h');
    expectNews(world, []);
  });

  test('a closed check still shows as stale', async () => {
    const { world, page } = await paged();
    await world.fill(page, 'Close', { outcome: 'expected' });
    expect(read(await world.ask('expo'))).toMatch(/Stale.*Closed as expected/s);
  });
});

describe('flapping', () => {
  test('within 30 minutes it reopens, clears the acknowledgement and pages in the thread', async () => {
    const { world, page } = await paged();
    await world.press(page, 'Acknowledge');
    await world.row('expo', world.now - 35 * 60_000);
    await world.run('30m');
    expectNews(world, ['03-01 08:10 > Recovered', '03-01 08:30 > Reopened']);
    expect(controls(page)[0].label).toBe('Acknowledge');
    expect(world.messages.at(-1)?.broadcast).toBe(true);
  });

  test('an hour later it is a new page, whoever acknowledged the last', async () => {
    const { world, page } = await paged();
    await world.press(page, 'Acknowledge');
    await world.row();
    await world.run('70m');
    expectNews(world, ['03-01 08:10 > Recovered', '03-01 09:10 Stale']);
  });
});

describe('snoozes', () => {
  test('a snoozed check shows as recovered at once, and its snooze does not hide the next fault', async () => {
    const { world, page } = await paged();
    await world.press(page, 'Snooze 4 h');
    await world.run('1h');
    await world.row();
    await world.run('70m');
    expectNews(world, ['03-01 09:10 > Recovered', '03-01 10:10 Stale']);
  });

  test('planned work is silent, listed, announced when it ends, and pages if it overran', async () => {
    const world = await start('03-01 08:00', { feed: { expect: '1h' } });
    await world.row();
    await world.step();
    expect(read(await world.ask('snooze reg 3 hours vendor upgrade'))).toContain(
      'until Mon 1 Mar 11:00 UTC: vendor upgrade',
    );
    await world.run('2h');
    expect(read(await world.ask('snoozes'))).toContain('*registrations expo* · Snoozed by <@U0ONE>');
    expect(read(await world.ask('expo'))).toMatch(/Stale.*vendor upgrade/s);
    await world.run('1h');
    expectNews(world, ['03-01 11:00 Stale', '03-01 11:00 Snooze ended on registrations expo']);
    expect((await world.ask('snoozes')).text).toBe('Nothing is snoozed.');
  });

  test('a snooze that ends at midnight does not page until the doors open', async () => {
    const world = await start('04-12 15:00', {
      shows: [{ ...EXPO, doors: '09:00-18:00' }],
      feed: { expect: '15m', hours: 'doors' },
    });
    await world.row();
    await world.ask('snooze expo 18h new scanners');
    await world.run('04-13 09:00');
    expectNews(world, ['04-13 00:00 Snooze ended', '04-13 09:00 Stale']);
  });

  test('a 30-day snooze 20 days out ends when the final fortnight begins', async () => {
    const world = await start('03-23 08:00');
    expect(read(await world.ask('snooze registrations expo 30d migration'))).toMatch(
      /until Mon 29 Mar 00:00 UTC.*new phase/s,
    );
  });

  test('a planned snooze quiets an open incident, and either kind can be ended early', async () => {
    const { world, page } = await paged({ config: ESCALATING });
    await world.ask('snooze expo 2d migration');
    expect(read(page)).toContain('migration');
    await world.run('5h');
    expectNews(world, []);
    await world.ask('unsnooze expo');
    await world.run('10m');
    expectNews(world, ['03-01 13:10 > The snooze has ended', '03-01 13:10 Snooze ended']);
    await world.press(page, 'Snooze 24 h');
    await world.ask('unsnooze expo');
    await world.run('10m');
    expectNews(world, ['03-01 13:20 > The snooze has ended']);
  });
});

describe('one fault, one message', () => {
  test('many shows stale in one sweep page once, are acknowledged together and recover one by one', async () => {
    const world = await start('03-01 08:00', { shows: manyShows(4), config: ESCALATING });
    await world.step();
    const [page] = world.pages;
    for (const index of [0, 1, 2, 3]) expect(read(page)).toContain(`show-${index} 2027 · 42 days to open`);
    await world.press(page, 'Acknowledge');
    await world.run('5h');
    await world.row('show-2');
    await world.run('10m');
    expect(read(page)).toContain('Stale: registrations for 3 of 4 shows');
    for (const index of [0, 1, 3]) await world.row(`show-${index}`);
    await world.run('10m');
    expectNews(world, [
      '03-01 08:00 Stale: registrations for 4 shows',
      '03-01 13:10 > Recovered',
      '03-01 13:20 > Recovered',
    ]);
    expect(page.text).toMatch(/^Recovered: registrations for 4 shows/);
  });

  test('a feed that cannot be read pages on the third sweep, and a stale finding then pages for itself', async () => {
    const world = await start('03-01 08:00');
    await world.database.run('alter table raw.rows rename to away');
    await world.run('40m');
    await world.database.run('alter table raw.away rename to rows');
    await world.run('10m');
    expect(world.news().sort()).toEqual([
      expect.stringMatching(/^03-01 08:30 Cannot check registrations for Spring Expo 2027.*does not exist/),
      expect.stringMatching(/^03-01 08:50 > Readable again after 20 min/),
      expect.stringMatching(/^03-01 08:50 Stale/),
    ]);
  });

  test('a check that fails later is not swallowed by a snoozed page about the same source', async () => {
    const world = await start('04-11 22:00', {
      shows: [{ ...EXPO, doors: '09:00-18:00' }],
      feeds: { contracts: {}, scans: { hours: 'doors' } },
      source: { url: 'postgres://127.0.0.1:1/none' },
    });
    await world.run('30m');
    await world.press(world.pages[0], 'Acknowledge');
    await world.run('04-12 09:10');
    expectNews(world, ['04-11 22:30 Cannot check source warehouse', '04-12 09:00 Cannot check source warehouse']);
    expect(read(world.pages[1])).toContain('scans');
  });

  test('a feed that cannot be read does not page while nothing is expected of it', async () => {
    const world = await start('03-01 08:00', {
      shows: [{ ...EXPO, on_sale: '2027-03-20' }],
      feed: { table: 'raw.later' },
    });
    await world.run('1h');
    expectNews(world, []);
  });

  test('a source that is down is one page for 60 checks, and one reply when it is back', async () => {
    const setup = {
      shows: manyShows(10, { on_sale: '2027-03-01' }),
      feeds: { a: {}, b: {}, c: {}, d: {}, e: {}, f: {} },
    };
    const world = await start('03-01 01:00', { ...setup, source: { url: 'postgres://127.0.0.1:1/none' } });
    await world.run('1h');
    expect(read(world.pages[0]).match(/show-\d/g)).toHaveLength(60);
    await world.restart(setup);
    await world.run('10m');
    expectNews(world, ['03-01 01:30 Cannot check source warehouse', '03-01 02:10 > Readable again after 40 min']);
  });
});

test.runIf(onRealPostgres)(
  'two replicas and a Slack that fails and recovers give one page and one digest',
  async () => {
    const world = await start('03-02 06:40');
    await world.addBot();
    world.slack.interfere = (method) => (method.startsWith('chat.') ? { status: 500 } : null);
    await world.run('30m');
    world.slack.interfere = () => null;
    await world.run('30m');
    expect(world.messages.map(({ text }) => text.slice(0, 5)).sort()).toEqual(['Daily', 'Stale']);
  },
);
