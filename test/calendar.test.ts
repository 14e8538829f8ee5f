import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DAY, iso } from '../src/freshness/time.js';
import { run } from './support/command.js';
import { at, configFile, EXPO, folderWith } from './support/files.js';
import { read, useWorld, type World } from './support/world.js';

const start = useWorld();
const MARCH = { ...EXPO, opens: '2027-03-09', closes: '2027-03-11', doors: '09:00-18:00' };
const NEXT_YEAR = { ...MARCH, edition: '2028', opens: '2028-03-07', closes: '2028-03-09' };
const FEEDS = {
  registrations: { where: 'edition is null' },
  scans: { where: "edition = 'scan'", expect: [{ from: 0, within: '15m' }], hours: 'doors' },
};

const scan = (world: World) => world.database.run("insert into raw.rows values ('expo', 'scan', $1)", [iso(world.now)]);

async function digestOn(world: World, day: string) {
  world.now = at(`${day} 07:00`);
  await world.step();
  return read(world.digests.at(-1) as never);
}

describe('a show moved from March to May, and nobody told the calendar', () => {
  test('has no scans on its supposed opening day while registrations carry on', async () => {
    const world = await start('03-09 08:00', { shows: [MARCH], feeds: FEEDS });
    world.onStep = async () => void (await world.row());
    await world.run('80m');
    const doubt =
      'The calendar may be wrong: Spring Expo should be open, yet it has no scans while registrations carry on.';
    expect(read(world.pages[0])).toContain(doubt);
    expect(read(await world.ask('calendar'))).toContain(doubt);
    expect(await digestOn(world, '03-10')).toContain(doubt);

    const file = configFile(world.database.url, { shows: [MARCH], feeds: FEEDS });
    for (const names of [[], ['scans']]) {
      const { stdout } = await run(['check', ...names, '--json', '--at', '2027-03-09T09:20Z', '--config', file]);
      expect(JSON.parse(stdout).calendar).toMatchObject([
        { kind: 'calendar_may_be_wrong', show: 'expo', feed: 'scans' },
      ]);
    }
  });

  test("says so on the page of a bot's very first sweep", async () => {
    const world = await start('03-09 12:00', {
      shows: [MARCH],
      feeds: { scans: FEEDS.scans, registrations: FEEDS.registrations },
    });
    await world.row();
    await world.database.run("insert into raw.rows values ('expo', 'scan', '2027-01-05')");
    await world.step();
    expect(read(world.pages[0])).toContain('The calendar may be wrong');
  });

  test.each([[[MARCH]], [[MARCH, NEXT_YEAR]]])('and scans nine weeks after it closed: %#', async (shows) => {
    const world = await start('05-13 10:00', { shows, feeds: FEEDS });
    await scan(world);
    expect(await digestOn(world, '05-14')).toContain(
      'The calendar may be wrong: scans arrived 62 days after Spring Expo 2027 closed.',
    );
  });

  test('but a show that goes as planned, with a late sync of its scanners, raises no doubt', async () => {
    const world = await start('03-09 09:00', { shows: [MARCH, NEXT_YEAR], feeds: FEEDS });
    await world.row();
    for (const time of ['03-09 09:05', '03-11 17:00', '03-16 10:00']) {
      world.now = at(time);
      await scan(world);
      await world.step();
      expect((await world.ask('calendar')).text).toContain('nothing in the data contradicts it');
    }
  });
});

test('a show with no next edition, and one that is in the data alone, are reported', async () => {
  const world = await start('04-20 08:00', { shows: [EXPO, { ...NEXT_YEAR, show: 'fair' }] });
  await world.row('stranger');
  await world.step();
  for (const text of [read(await world.ask('calendar')), await digestOn(world, '04-21')]) {
    expect(text).toMatch(/Spring Expo has no edition after 2027.*"stranger", which is missing from the calendar/s);
  }
});

test('a change of dates is announced once with its effect, even if it was made while the bot was down', async () => {
  const world = await start('03-01 08:00', { feed: { expect: 'standard', tier: 'digest' } });
  await world.step();
  for (const _ of [1, 2]) {
    await world.restart({
      shows: [{ ...EXPO, opens: '2027-03-10', closes: '2027-03-12' }],
      feed: { expect: 'standard', tier: 'digest' },
    });
    await world.run('10m');
  }
  expect(world.pages.map(read)).toEqual([
    expect.stringMatching(
      /Spring Expo 2027 moved from Mon 12 Apr.*, to Wed 10 Mar.*Thresholds now: registrations 12 h → 2 h/,
    ),
  ]);
});

test('a calendar that can no longer be read is reported with the cause, while the last good one is used', async () => {
  const line = 'expo,2027-04-12,2027-04-14\n';
  const file = join(folderWith({ 'shows.csv': `show,opens,closes\n${line}` }), 'shows.csv');
  const world = await start('03-01 08:00', { config: { calendar: { file } } });
  writeFileSync(file, `show,opens,closes\n${line}${line}`);
  await world.run('10m');
  expect(read(await world.ask('calendar'))).toMatch(/last good one is in use.*shows.csv:3.*listed twice/);
  expect(read(await world.ask('expo'))).toContain('42 days to open');
  writeFileSync(file, `show,opens,closes\n${line}`);
  await world.run('10m');
  expect((await world.ask('calendar')).text).toContain('nothing in the data contradicts it');
});

test('a once-an-edition feed is idle, then stale when overdue, then fresh until the next edition opens', async () => {
  const shows = [{ ...MARCH, edition: '2026', opens: '2026-03-10', closes: '2026-03-12' }, MARCH, NEXT_YEAR];
  const world = await start('03-01 08:00', { shows, feeds: { leads: { expect: { due: '5d', after: 'close' } } } });
  await world.row('expo', at('2026-03-11 12:00'), at('2026-03-14 12:00'));
  const answerOn = async (time: string) => {
    world.now = at(time);
    await world.step();
    return (await world.ask('leads')).text;
  };
  expect(await answerOn('03-01 08:00')).toMatch(/^Fresh: this edition's leads have arrived.*2026/);
  expect(await answerOn('03-10 08:00')).toMatch(/^Idle: nothing is expected until Fri 12 Mar/);
  expect(await answerOn('03-17 00:00')).toMatch(/^Idle: no rows yet; the first is due by/);
  expect(await answerOn('03-17 00:10')).toMatch(/^Stale: no leads at all, expected within 5 d of the close/);
  expect(world.pages[0].text).toContain('Spring Expo 2027 · closed 6 days ago');
  await world.row('expo', at('03-10 12:00'));
  expect(await answerOn('03-17 00:20')).toMatch(/^Fresh/);
  expect(await answerOn('12-01 00:00')).toMatch(/^Fresh/);
  expect(await answerOn('2028-03-08 00:00')).toMatch(/^Idle/);
});

test.each([
  ['the days before', [90, 100, 110, 0, 5], /a trickle of 5 rows yesterday/, false],
  [
    'the days before',
    [90, 100, 110, 95, 5],
    /a trickle of 5 rows yesterday, against 90 to 110 a day in the week before/,
    true,
  ],
  ['the days before', [90, 100, 110, 95, 40], /trickle/, false],
  ['earlier editions', [5, 5, 5, 5, 5], /a trickle of 5 rows yesterday, against 80 in earlier editions/, true],
])('a day is compared with %s: %j', async (against, days, note, noted) => {
  const shows = [{ ...EXPO, edition: '2026', opens: '2026-04-13', closes: '2026-04-15' }, EXPO];
  const world = await start('03-02 06:50', { shows, feed: { expect: '2d' } });
  const insert = (day: number, count: number) =>
    world.database.run(
      "insert into raw.rows select 'expo', null, $1::timestamptz + n * interval '1 min' from generate_series(1, $2::int) n",
      [iso(day), count],
    );
  for (const [index, count] of days.entries()) await insert(at('02-25 09:00') + index * DAY, count);
  if (against === 'earlier editions') await insert(at('2026-03-02 09:00'), 80);
  await world.run('10m');
  expect([note.test(read(world.digests[0])), world.pages]).toEqual([noted, []]);
});
