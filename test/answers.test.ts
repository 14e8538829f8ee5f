import { describe, expect, test } from 'vitest';
import { DAY, HOUR, iso } from '../src/freshness/time.js';
import { at, EXPO, manyShows } from './support/files.js';
import { controls, read, useWorld } from './support/world.js';

const start = useWorld();
const SHOWS = [
  { ...EXPO, show: 'spring-expo' },
  { ...EXPO, show: 'sun-fest', name: 'Fête du Soleil', opens: '2027-06-01', closes: '2027-06-02' },
];

async function company() {
  const world = await start('03-01 08:00', {
    shows: SHOWS,
    feeds: { registrations: { owner: 'S0TEAM' }, refunds: { tier: 'digest', expect: '7d' } },
  });
  await world.row('spring-expo', world.now - HOUR);
  await world.row('sun-fest', world.now - DAY);
  await world.step();
  return world;
}

describe('/fresh', () => {
  test('one check: the verdict, the context, when it would page and how old the answer is', async () => {
    const world = await company();
    world.now += 40_000;
    const answer = await world.ask('registrations spring-expo');
    expect(answer.text).toBe('Fresh: newest row 1 h old, expected within 12 h · registrations for Spring Expo 2027');
    expect(read(answer)).toMatch(/42 days to open.*raw.rows.*it pages Mon 1 Mar 19:00 UTC.*Last checked 40 s ago/s);
  });

  test('overviews are worst first', async () => {
    const world = await company();
    const names = async (text: string) =>
      [...read(await world.ask(text)).matchAll(/: \*(.+?)\* · (\w+)/g)].map((m) => `${m[1]} ${m[2]}`);
    expect(await names('')).toEqual([
      'registrations sun-fest Stale',
      'registrations spring-expo Fresh',
      'refunds spring-expo Fresh',
      'refunds sun-fest Fresh',
    ]);
    expect(await names('registrations')).toEqual([
      'sun-fest, 92 days to open Stale',
      'spring-expo, 42 days to open Fresh',
    ]);
    expect(await names('sun')).toEqual(['registrations Stale', 'refunds Fresh']);
  });

  test('names match in any order and case, by display name or prefix, however they were pasted', async () => {
    const world = await company();
    const expected = (await world.ask('registrations sun-fest')).text;
    for (const text of [
      'SUN-FEST Registrations',
      'reg fete du soleil',
      '`reg`\u00a0“sun–fest”',
      'Fête reg?',
      'registrations Fête du Soleil 2027',
    ]) {
      expect((await world.ask(text)).text).toBe(expected);
    }
  });

  test('a slip is explained', async () => {
    const world = await company();
    for (const [text, reply] of [
      ['registratoins spring-expo', 'Did you mean registrations?'],
      ['registrations sprng-expo', 'Did you mean spring-expo?'],
      ['re', 'could be registrations or refunds'],
      ['zebra', 'The feeds are registrations and refunds. The shows are spring-expo and sun-fest.'],
      ['snooze reg 4h', 'needs a reason'],
      ['snooze reg soon', 'needs a feed, a length and a reason'],
      ['reg spring 03/04/2027', 'day first or month first'],
      ['reg spring 2031-01-01', 'has not come yet'],
      ['x '.repeat(600), 'over 1,000 characters'],
      ['help', '/fresh registrations spring-expo'],
    ]) {
      expect((await world.ask(text)).text).toContain(reply);
    }
  });

  test('an answer is private until it is shared', async () => {
    const world = await company();
    await world.press(await world.ask('reg spring'), 'Share in channel');
    const shared = world.messages.filter(({ channel, visibleTo }) => channel === 'C0OTHER' && !visibleTo);
    expect(shared.map(read)).toEqual([expect.stringMatching(/Fresh.*Shared by <@U0ONE>/s)]);
    expect(JSON.stringify(shared)).not.toContain('S0TEAM');
  });

  test('is not green before the first sweep, after sweeps stop, or past a deadline', async () => {
    const world = await start('03-01 08:00', { feed: { expect: [{ within: '35m', warn: '10m' }] } });
    await world.row('expo', world.now - 1_800_000);
    expect((await world.ask('expo')).text).toContain('first sweep has not finished');
    await world.step();
    world.now = at('03-01 08:06');
    expect((await world.ask('expo')).text).toContain('deadline has passed since the last sweep');
    expect((await world.ask('expo today')).text).toContain('8 h 1 min went unobserved');
    world.now = at('03-01 09:00');
    for (const text of ['', 'expo', 'digest']) {
      const answer = read(await world.ask(text));
      expect(answer).toContain('sweeps have stopped. It was last checked 1 h ago');
      expect(answer).not.toMatch(/Fresh|white_check_mark/);
    }
  });

  test('a long overview is reached part by part', async () => {
    const world = await start('03-01 08:00', { shows: manyShows(300) });
    await world.step();
    const parts = [await world.ask('')];
    while (controls(parts[0])[0].label === 'Show more') parts.unshift(await world.press(parts[0], 'Show more'));
    expect(
      new Set(
        parts
          .map(read)
          .join()
          .match(/show-\d+/g),
      ).size,
    ).toBe(300);
  });
});

describe('a past day', () => {
  const chicago = { ...EXPO, timezone: 'America/Chicago' };
  const setup = {
    shows: [{ ...chicago, edition: '2026', opens: '2026-04-14', closes: '2026-04-15' }, chicago],
    feed: { expect: '3h' },
    config: { check_every: '1h' },
  };

  test("was sound, with its rows beside the same day of earlier editions, in the venue's zone", async () => {
    const world = await start('02-28 04:00', setup);
    for (const time of ['03-02 05:59', '03-02 06:00', '03-03 05:59', '03-03 06:00'])
      await world.row('expo', at(`2026-${time}`));
    world.onStep = async () => void (await world.row());
    await world.run('03-01 13:00');
    for (const day of ['yesterday', 'Sunday', 'last sun', '2027-02-28', '28 Feb 2027']) {
      expect(read(await world.ask(`registrations expo ${day}`))).toMatch(
        /Sound all day.*Sun 28 Feb 2027 · 43 days to open.*\*24 rows\* that day.*2026: 2 rows \(Mon 2 Mar 2026\)/s,
      );
    }
    expect((await world.ask('expo saturday')).text).toContain('Cannot vouch for it');
    expect((await world.ask('expo friday')).text).toContain('nobody was watching');
    expect((await world.ask('expo today')).text).toContain('Sound so far today');
  });

  test('says when it was stale and when nobody was watching, even if rows cannot be counted', async () => {
    const world = await start('02-28 06:00', setup);
    await world.row();
    await world.step();
    await world.run('02-28 11:00');
    await world.row();
    await world.run('02-28 13:00');
    world.now = at('03-01 13:00');
    await world.database.run('drop table raw.rows');
    expect(read(await world.ask('expo yesterday'))).toMatch(
      /Not sound: stale for 3 h.*Stale 03:00–06:00\n• Nobody was watching 08:00–24:00.*could not be counted/s,
    );
  });
});

describe('App Home', () => {
  test('shows the portfolio by show, and open incidents whose buttons work', async () => {
    const world = await company();
    const home = () => read({ blocks: world.slack.workspace.homes.get('U0ONE') ?? [] });
    await world.as('U0ONE', (person) => person.openHome());
    expect(home()).toMatch(
      /Open incidents.*Stale.*Acknowledge.*Spring Expo 2027 · 42 days to open.*Fête du Soleil 2027 · 92 days/s,
    );
    await world.press(null, 'Acknowledge');
    expect(home()).toContain('Acknowledged by <@U0ONE>');
    expect(read(world.pages[0])).toContain('Acknowledged by <@U0ONE>');
  });

  test('fits its limits with 200 shows', async () => {
    const world = await start('03-01 08:00', { shows: manyShows(200) });
    await world.database.run("insert into raw.rows select 'show-' || n, null, $1 from generate_series(0, 199) as n", [
      iso(world.now),
    ]);
    await world.step();
    await world.as('U0ONE', (person) => person.openHome());
    expect(read({ blocks: world.slack.workspace.homes.get('U0ONE') ?? [] })).toMatch(
      /200 fresh.*`\/fresh` lists every check/s,
    );
  });
});

test("a typed date follows the config's date_order", async () => {
  const world = await start('03-05 12:00', { config: { date_order: 'day_first' } });
  expect((await world.ask('expo 01/03/2027')).text).toContain('Mon 1 Mar 2027');
});
