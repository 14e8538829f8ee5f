import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../src/freshness/time.js';
import { onRealPostgres } from './support/database.js';
import { at, EXPO } from './support/files.js';
import { controls, read, useWorld } from './support/world.js';

const start = useWorld();

describe.each([
  ['Socket Mode', false],
  ['HTTP', true],
])('over %s', (_, http) => {
  test('a stale check pages with context, is acknowledged, and recovers', async () => {
    const feed = {
      expect: 'standard',
      why: 'Ad spend hangs on it',
      owner: 'S0TEAM',
      runbook: 'https://wiki.example.com/r',
    };
    const world = await start('03-01 07:00', { feed }, http);
    for (const hours of [1, 2, 3, 4]) await world.row('expo', at('02-28 00:00'), world.now - hours * HOUR);
    await world.step();
    const [page] = world.pages;
    expect(page.text).toBe(
      'Stale: no registrations for 31 h, expected within 12 h · Spring Expo 2027 · 42 days to open · <!subteam^S0TEAM>',
    );
    for (const fact of [
      '`raw.rows`',
      'Spring Expo 2027 · 42 days to open',
      'Mon 1 Mar 06:00 UTC\nMon 1 Mar 05:00 UTC\nMon 1 Mar 04:00 UTC\n',
      'The source. Loads are running but bring nothing recent: 30 h of source lag, then 1 h since the last load.',
      'Ad spend hangs on it',
      '<https://wiki.example.com/r|Open the runbook>',
    ]) {
      expect(read(page)).toContain(fact);
    }
    expect(controls(page)[0].label).toBe('Acknowledge');

    await world.run('10m');
    await world.press(page, 'Acknowledge');
    expect(read(page)).toContain('Acknowledged by <@U0ONE> Mon 1 Mar 07:10 UTC');
    expect(controls(page).map(({ label }) => label)).not.toContain('Acknowledge');
    expect(read(await world.ask('registrations expo'))).toContain('Acknowledged by <@U0ONE>');

    await world.row();
    await world.run('10m');
    expect(read(page)).toContain('Recovered: registrations for Spring Expo 2027, after 19 h');
    expect(world.news().slice(1)).toEqual(['03-01 07:20 > Recovered after 19 h: registrations for Spring Expo 2027']);
  });
});

test('over HTTP, an unsigned request is refused', async () => {
  const world = await start('03-01 07:00', {}, true);
  const response = await fetch(world.slack.requestUrl as string, { method: 'POST', body: 'command=/fresh' });
  expect(response.status).toBe(401);
});

test('somebody from another organisation cannot answer a page; a listed workspace can', async () => {
  const world = await start('03-01 07:00', { config: { slack: { alerts: 'C0ALERTS', teams: ['T0SISTER'] } } });
  await world.step();
  const [page] = world.pages;
  for (const label of ['Acknowledge', 'Snooze 1 h', 'Close', 'Check now']) {
    expect((await world.press(page, label, 'U0GUEST', 'T0VENDOR')).text).toContain('Only members of the organisation');
  }
  expect(read(page)).not.toContain('U0GUEST');
  expect(world.slack.workspace.modals.size).toBe(0);
  await world.press(page, 'Acknowledge', 'U0TWO', 'T0SISTER');
  expect(read(page)).toContain('Acknowledged by <@U0TWO>');
});

// Two thousand sweeps are too slow on PGlite.
describe.runIf(onRealPostgres)('a twelve-week lull', () => {
  const config = { check_every: '1h', schedule: { digest: '0 7 1 1 *', report: '0 7 1 1 *' } };
  const dates = { opens: '2027-12-01', closes: '2027-12-03' };

  test('sends no page before on_sale', async () => {
    const world = await start('02-01 00:00', {
      config: { ...config, check_every: '6h' },
      feed: { expect: '6h' },
      shows: [{ ...EXPO, ...dates, on_sale: '2027-04-27' }],
    });
    await world.row();
    await world.run('12w');
    expect(world.messages).toEqual([]);
    expect(await world.store.query('select status from showfresh.spells')).toEqual([{ status: 'idle' }]);
  });

  test('swept hourly, is one incident without on_sale, not 2,016 alerts', async () => {
    const world = await start('02-01 00:00', { config, feed: { expect: '6h' }, shows: [{ ...EXPO, ...dates }] });
    await world.row();
    await world.run('12w');
    expect(world.news().map((line) => line.slice(0, 32))).toEqual([
      '02-01 07:00 Stale: no registrati',
      '02-01 11:00 > Still unanswered: ',
      '02-01 15:00 > Still unanswered: ',
      '02-01 16:00 Buggy check: registr',
    ]);
    expect(await world.store.query('select from showfresh.incidents')).toHaveLength(1);
    expect(await world.store.query('select from showfresh.changes')).toHaveLength(2);
    expect(await world.store.query('select from showfresh.sweeps')).toHaveLength(1);
  });
});

test('a scan feed that dies during the show pages within its window, and not again at night', async () => {
  const world = await start('04-12 16:00', {
    shows: [{ ...EXPO, doors: '09:00-18:00' }],
    feeds: { scans: { expect: [{ from: 0, within: '15m' }], hours: 'doors' } },
    config: { check_every: '1m' },
  });
  await world.row();
  await world.run('20m');
  expect(world.news()).toEqual([expect.stringMatching(/^04-12 16:16 Stale: no scans for 16 min, .* show day 1/)]);
  for (const time of ['04-12 21:00', '04-13 03:00', '04-13 08:59', '04-13 09:00']) {
    world.now = at(time);
    await world.step();
  }
  expect(world.news()).toEqual([
    expect.stringMatching(/^04-13 09:00 > Still unanswered, and the show has entered a new phase/),
  ]);
  world.now = at('04-15 00:00');
  await world.step();
  expect(world.news()).toEqual([expect.stringMatching(/> No longer expected after/)]);
  expect(read(world.pages[0])).not.toContain('Recovered');
});

test('48 stale sweeps with a restart midway are one incident and one top-level message', async () => {
  const world = await start('03-01 07:00', { config: { check_every: '1m' } });
  await world.run('24m');
  await world.restart();
  await world.run('24m');
  expect(world.news()).toHaveLength(1);
  expect(await world.store.query('select from showfresh.incidents')).toHaveLength(1);
});

test("neither last year's backfill nor a failed query resolves an incident", async () => {
  const shows = [{ ...EXPO, edition: '2026', opens: '2026-04-13', closes: '2026-04-15' }, EXPO];
  const world = await start('03-01 07:00', { shows, feed: { edition_column: 'edition' } });
  await world.step();
  await world.database.run("insert into raw.rows values ('expo', '2026', '2027-03-01 07:00Z', '2027-03-01 07:00Z')");
  await world.run('10m');
  await world.database.run('drop table raw.rows');
  await world.run('1h');
  expect(world.news().slice(1)).toEqual([
    expect.stringMatching(/^03-01 07:40 > It was stale, and now cannot be checked/),
  ]);
  expect(read(await world.press(world.pages[0], 'Check now'))).toContain('Cannot check');
  expect(read(world.pages[0])).toMatch(/Stale: no registrations at all.*It cannot be checked at present/s);
});

test("an incident ends with its edition, and the next edition's silence is another", async () => {
  const world = await start('04-14 23:40', {
    shows: [EXPO, { ...EXPO, edition: '2028', opens: '2028-04-12', closes: '2028-04-12' }],
  });
  await world.run('30m');
  expect(world.pages.map(({ text }) => text)).toEqual([
    expect.stringMatching(/^No longer expected.*2027/),
    expect.stringMatching(/^Stale.*2028/),
  ]);
  expect(read(world.pages[1])).toContain('Rows count for the previous edition until');
});

test('a wider window is not called a recovery', async () => {
  const world = await start('03-01 08:00');
  await world.row('expo', world.now - DAY);
  await world.step();
  await world.restart({ feed: { expect: '2d' } });
  await world.step();
  expect(world.pages[0].text).toMatch(/^Within its new window/);
});

test('only the page tier pages, and a feed may have its own channel', async () => {
  const world = await start('03-01 08:00', {
    feeds: { a: { tier: 'digest' }, b: { tier: 'report' }, c: { channel: 'C0OTHER' } },
  });
  await world.step();
  expect(world.messages.map(({ channel, text }) => [channel, text.slice(0, 11)])).toEqual([['C0OTHER', 'Stale: no c']]);
});

test.each([
  ['dropped from the config', { feeds: { other: { tier: 'digest' } } }],
  ['moved to another tier', { feed: { tier: 'digest' } }],
])('an incident ends when its check is %s', async (_, setup) => {
  const world = await start('03-01 08:00');
  await world.step();
  await world.restart(setup);
  await world.run('10m');
  expect(read(world.pages[0])).toContain('No longer watched');
});

test("a show's name pings nobody", async () => {
  const name = '<!channel> @here *x*';
  const world = await start('03-01 08:00', { shows: [{ ...EXPO, name }], feed: { why: '<@U0BOSS> & co' } });
  await world.step();
  const everything = JSON.stringify([world.pages, await world.ask('expo'), await world.ask('<!channel>x')]);
  expect(everything).not.toMatch(/<!channel>|<@U0BOSS>|\*x\*/);
  expect(everything).toContain('&lt;!channel&gt; @here');
});

describe('the outbox', () => {
  test('keeps a page through a Slack outage and a restart, and repeats nothing meanwhile', async () => {
    const world = await start('03-01 08:00');
    world.slack.interfere = (method) => (method.startsWith('chat.') ? { status: 500 } : null);
    await world.run('9h');
    await world.restart();
    world.slack.interfere = () => null;
    await world.run('20m');
    expect(world.news()).toEqual([expect.stringMatching(/^03-01 17:10 Stale/)]);
  });

  test('sends the present state after an outage, not what events have overtaken', async () => {
    const world = await start('03-01 08:00', {
      feed: { expect: '15m' },
      config: { paging: { escalate_to: 'U0BOSS' } },
    });
    const outage = (down: boolean) => {
      world.slack.interfere = (method) => (down && method.startsWith('chat.') ? { status: 500 } : null);
    };
    await world.step();
    outage(true);
    for (const _ of [1, 2, 3]) {
      await world.row();
      await world.run('20m');
    }
    outage(false);
    await world.run('10m');
    outage(true);
    await world.run('30m');
    await world.press(world.pages[0], 'Acknowledge');
    outage(false);
    await world.run('1h');
    expect(world.news().map((line) => line.slice(12, 22))).toEqual(['Stale: no ', '> Reopened']);
  });

  test('waits out a 429', async () => {
    const world = await start('03-01 08:00');
    world.slack.interfere = () => ({ status: 429, retryAfter: 30 });
    await world.step();
    world.slack.interfere = () => null;
    world.now += 29_000;
    await world.step();
    expect(world.messages).toEqual([]);
    world.now += 1000;
    await world.step();
    expect(world.pages).toHaveLength(1);
  });

  test('loses neither the incident nor its page if the transaction fails', async () => {
    const world = await start('03-01 08:00');
    await world.store.script('alter table showfresh.outbox add constraint full_up check (false)');
    await world.step();
    expect(await world.store.query('select from showfresh.incidents')).toEqual([]);
    expect(world.logged.splice(0).join()).toContain('full_up');
    await world.store.script('alter table showfresh.outbox drop constraint full_up');
    await world.run('10m');
    expect(world.pages).toHaveLength(1);
  });

  test('sends a refused page in a plainer form, with its buttons', async () => {
    const world = await start('03-01 08:00');
    world.slack.interfere = (_, { blocks }) => (blocks?.includes('"fields"') ? { error: 'invalid_blocks' } : null);
    await world.step();
    expect(read(world.pages[0])).toMatch(/^Stale: no registrations.*\nAcknowledge/);
  });

  test('posts anew when the page was deleted', async () => {
    const world = await start('03-01 08:00');
    await world.step();
    world.messages.length = 0;
    await world.row();
    await world.run('10m');
    expect(world.pages.map(({ text }) => text)).toContainEqual(expect.stringMatching(/^Recovered/));
  });
});

test('history dates a change from its deadline, and knows when nobody was watching', async () => {
  const world = await start('03-01 08:00', { feed: { expect: '15m' } });
  await world.row();
  await world.step();
  await world.run('30m');
  world.now += DAY;
  await world.step();
  const statusAt = (time: number) =>
    world.store.query('select status from showfresh.observed where from_at <= $1 and $1 < until_at', [new Date(time)]);
  expect(await statusAt(at('03-01 08:15') - 1)).toEqual([{ status: 'fresh' }]);
  expect(await statusAt(at('03-01 08:15'))).toEqual([{ status: 'stale' }]);
  expect(await statusAt(world.now - MINUTE)).toEqual([]);
  expect(await statusAt(world.now)).toEqual([{ status: 'stale' }]);
});
