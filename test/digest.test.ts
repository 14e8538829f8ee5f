import { describe, expect, test } from 'vitest';
import { DAY, HOUR, iso, MINUTE } from '../src/freshness/time.js';
import { at, EXPO, manyShows } from './support/files.js';
import { read, useWorld, type World } from './support/world.js';

const start = useWorld();
const reportsIn = (world: World) => world.messages.filter(({ text }) => text.startsWith('Weekly report'));

describe('the daily digest', () => {
  test('of a quiet day is one line, and a new store owes none', async () => {
    const world = await start('03-02 08:00', { feed: { expect: '7d' }, config: { check_every: '1h' } });
    await world.row();
    await world.run('24h');
    expect(world.messages.map((message) => [iso(message.at), read(message)])).toEqual([
      ['2027-03-03T07:00:00.000Z', ':white_check_mark: *Daily digest:* all quiet; 1 fresh.'],
    ]);
  });

  test('tells what needs a look, what came back, who has what, and what tightens', async () => {
    const world = await start('03-24 20:00', {
      config: { check_every: '1h' },
      feeds: {
        registrations: { expect: '2h', why: 'Pacing' },
        contracts: { expect: [{ within: '9d', warn: '1h' }], tier: 'digest' },
        leads: { table: 'raw.missing', tier: 'digest' },
        surveys: { expect: '1h', tier: 'report' },
        tickets: { expect: 'standard', tier: 'digest' },
        badges: { expect: '4h', tier: 'digest' },
      },
    });
    await world.row();
    await world.run('03-25 03:00');
    await world.press(world.pages[0], 'Acknowledge');
    await world.ask('snooze leads 2d table is being rebuilt');
    await world.row('expo', world.now + MINUTE);
    await world.run('03-25 06:00');
    await world.press(world.pages[1], 'Acknowledge', 'U0TWO');
    await world.run('03-25 07:00');
    const text = read(world.digests[0]);
    expect(text).toMatch(
      /Stale: no registrations.*Pacing.*raw.rows.*Cannot check.*raw.missing.*Warning: no contracts/s,
    );
    expect(text).toMatch(/Open incidents\*\n• \*registrations for Spring Expo 2027\*.*Acknowledged by <@U0TWO>/);
    expect(text).toContain('*badges expo*: stale for 4 h, then recovered Thu 25 Mar 04:00 UTC');
    expect(text).toMatch(/Snoozed\*\n• \*leads expo\*.*table is being rebuilt/);
    expect(text).toContain('*tickets expo*: 12 h → 2 h on Mon 29 Mar 2027');
    expect(JSON.stringify(world.messages)).not.toContain('surveys');
    expect(read(await world.ask('digest'))).toContain('1 stale, 1 unknown, 1 warning');
  });

  test('is not all quiet after a night of not watching, nor does it call a closed show recovered', async () => {
    const world = await start('04-14 08:00', {
      config: { check_every: '1h' },
      feeds: { a: { expect: '1h', tier: 'digest' }, b: { table: 'raw.later', tier: 'digest' } },
    });
    await world.step();
    await world.run('04-14 12:00');
    world.now += 5 * HOUR;
    await world.run('04-15 07:00');
    const text = read(world.digests[0]);
    expect(text).toContain('not watching for 5 h');
    expect(text).toContain('*a expo*: stale for 11 h, then no longer expected');
    expect(text).toContain('*b*: could not be checked for 11 h');
  });

  test.each([
    ['03-13', '30 2 * * *', ['03-13T07:30', '03-14T07:30', '03-15T06:30']],
    ['03-13', '30 1 * * *', ['03-13T06:30', '03-14T06:30', '03-15T05:30']],
    ['11-06', '30 1 * * *', ['11-06T05:30', '11-07T05:30', '11-08T06:30']],
    ['11-06', '30 2 * * *', ['11-06T06:30', '11-07T07:30', '11-08T07:30']],
  ])('from %s at "%s" in New York comes once a day', async (from, digest, expected) => {
    const config = { timezone: 'America/New_York', schedule: { digest }, check_every: '30m' };
    const world = await start(`${from} 04:00`, { config, feed: { tier: 'digest' } });
    await world.run('60h');
    expect(world.digests.map((message) => iso(message.at).slice(5, 16))).toEqual(expected);
  });

  test('and the report are sent once, late, after downtime, and not again after a restart', async () => {
    const world = await start('03-02 08:00', { feed: { tier: 'digest' } });
    await world.step();
    world.now += 20 * DAY;
    for (const _ of [1, 2]) {
      await world.restart();
      await world.run('10m');
    }
    expect([world.digests.length, reportsIn(world).length]).toEqual([1, 1]);
    expect(read(world.digests[0])).not.toContain('weeps have stopped');
  });
});

describe('the weekly report', () => {
  test('has the figures of the week beside the last', async () => {
    const world = await start('03-01 07:00', {
      shows: [{ ...EXPO, opens: '2027-09-01', closes: '2027-09-02' }],
      config: { check_every: '1h' },
      feeds: {
        registrations: { expect: '2h', reviewed: '2026-11-01' },
        surveys: { expect: '7d', tier: 'report', reviewed: '2026-01-05' },
      },
    });
    const dead = { from: at('03-09 00:30'), until: at('03-09 12:00') };
    world.onStep = async () =>
      void ((world.now < dead.from || world.now >= dead.until) && (await world.row('expo', world.now - HOUR)));
    await world.step();
    await world.run('03-09 07:00');
    await world.press(world.pages[0], 'Acknowledge');
    await world.run('03-12 06:00');
    world.now += DAY;
    await world.run('03-15 07:00');

    const report = reportsIn(world)[1];
    const text = read(report);
    // Stale from 01:00 to 12:00, in the 144 hours that were watched.
    expect(text).toContain('*registrations* expo: 92.3% (last week 100%) · stale 11 h\n');
    expect(text).toContain('Not observed: 24 h of the week');
    expect(text).toContain('*Pages*\n2 (last week 0)\n*Acted on*\n50%');
    expect(text).toContain('*Median time to acknowledge*\n5 h\n*Median time to recover*\n11 h');
    expect(text).toMatch(/Report-tier feeds.*\n.*surveys expo\* · Fresh/);
    expect(text).toContain('*registrations*: 1 h on average, 1 h at worst');
    expect(text).toMatch(/not reviewed for a year\*\n• \*surveys\*: last reviewed Mon 5 Jan 2026$/);
    expect(JSON.stringify(report.blocks.find(({ type }) => type === 'data_visualization'))).toContain(
      '{"label":"Tue 9","value":11}',
    );
  });

  test('does not take a week that could not be checked for a quiet one', async () => {
    const world = await start('03-08 06:00', { feed: { table: 'raw.missing', tier: 'report' } });
    await world.run('1h');
    expect(reportsIn(world)[0].text).toContain('could not be observed');
  });

  test('does not count a show closing as source lag', async () => {
    const world = await start('04-14 23:00', {
      shows: [EXPO, { ...EXPO, show: 'later', closes: '2027-05-01' }],
      feed: { expect: '30d' },
    });
    await world.row('later', world.now - 5 * DAY);
    world.onStep = async () => void (await world.row('expo', world.now - MINUTE));
    await world.run('2h');
    expect(read(await world.ask('report'))).toContain('1 min on average, 1 min at worst');
  });

  test('draws its chart in text when Slack refuses the block', async () => {
    const world = await start('03-07 20:00', { feed: { tier: 'report' }, config: { check_every: '1h' } });
    world.slack.interfere = (_, { blocks }) =>
      blocks?.includes('data_visualization') ? { error: 'invalid_blocks' } : null;
    await world.run('03-08 07:00');
    expect(read(reportsIn(world)[0])).toMatch(/Sun 7 {2}█+ 3\n.*Time fresh/s);
  });
});

test('with 500 stale checks the page, the digest and the report fit, and the last two lose none', async () => {
  const world = await start('03-08 06:40', { shows: manyShows(500), feed: { why: 'x'.repeat(500) } });
  await world.run('20m');
  expect(read(world.pages[0])).toMatch(/Stale: registrations for 500 shows.*and \d+ more: `\/fresh registrations`/s);
  for (const message of [world.digests[0], reportsIn(world)[0]]) {
    expect(
      new Set(
        world
          .whole(message)
          .map(read)
          .join()
          .match(/show-\d+/g),
      ).size,
    ).toBe(500);
  }
  await world.run('9h');
  expect(world.pages.filter(({ text }) => text.startsWith('Buggy check: registrations for 500 shows'))).toHaveLength(1);
});

test('history is kept for over two years, then pruned', async () => {
  const world = await start('03-01 08:00', { feed: { show_column: undefined, expect: '1h' } });
  await world.step();
  await world.row();
  await world.run('10m');
  world.onStep = async () => void (await world.row());
  const kept = async (days: number) => {
    world.now = at('03-01 08:00') + days * DAY;
    await world.step();
    const stale = await world.store.query("select from showfresh.spells where status = 'stale'");
    return [stale.length, (await world.store.query('select from showfresh.incident_history')).length];
  };
  expect(await kept(760)).toEqual([1, 1]);
  expect(await kept(810)).toEqual([0, 0]);
});
