import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { parseHTML } from 'linkedom';
import { describe, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { checksOf } from '../src/checks/checks.js';
import { evaluateFeed } from '../src/checks/evaluate.js';
import { Learners } from '../src/checks/learners.js';
import { HOUR, iso, MINUTE } from '../src/freshness/time.js';
import { latestResults } from '../src/store/results.js';
import { campaign, loadRows, SHOWS } from './support/campaign.js';
import { evaluate } from './support/check.js';
import { run } from './support/command.js';
import { at, configFile } from './support/files.js';
import { read, useWorld } from './support/world.js';

const start = useWorld();

async function commandsOn(rows: ReturnType<typeof campaign>, feed: object = {}) {
  const { database } = await start('03-01 00:00');
  await loadRows(database, rows);
  const setup = { shows: SHOWS, feed: { expect: 'auto', ...feed } };
  const file = configFile(database.url, setup);
  return { database, setup, folder: dirname(file), call: (...args: string[]) => run([...args, '--config', file]) };
}

test.each([
  [{}, undefined],
  [{ edition_column: 'edition', hours: '08:00-22:00' }, HOUR],
  [{ expect: 'standard', days: ['mon', 'wed', 'thu', 'fri'] }, 15 * MINUTE],
])('backtest and check --at agree on the deadline: %j', async (feed, loadEvery) => {
  const rows = campaign({ seed: 6, rows: 500, loadEvery }).map((row, index) =>
    loadEvery && index % 9 === 0 ? { ...row, loadAt: row.eventAt + 5 * HOUR } : row,
  );
  const { database, setup, folder, call } = await commandsOn([...rows, ...rows.slice(0, 50)], feed);
  await call('backtest', 'registrations', '--trace', join(folder, 'trace.csv'));
  const [header, ...lines] = readFileSync(join(folder, 'trace.csv'), 'utf8').trimEnd().split('\n');
  expect([header, lines.length]).toEqual(['show,edition,row_at,due_at', rows.length]);
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...lines), async (line) => {
      const [, edition, rowAt, dueAt] = line.split(',');
      const { first } = await evaluate(database.url, rowAt.slice(0, -1), setup, true);
      fc.pre(first.edition === edition);
      expect(first.dueAt === null ? '' : iso(first.dueAt)).toBe(dueAt);
    }),
    { seed: 5, numRuns: 30 },
  );
});

describe('the commands', () => {
  test('backtest sets a rule beside a flat window and the standard ladder', async () => {
    const { call } = await commandsOn(campaign({ seed: 1, rows: 600 }));
    expect((await call('backtest', 'reg')).stdout).toMatch(/2023 +\d+ +auto .*\n +flat \d.*\n +standard .*\n2024/);
    const { shows } = JSON.parse(
      (await call('backtest', 'reg', 'expo', '--json', '--expect', '[{ from: 14, within: 90m }]')).stdout,
    );
    expect(shows[0].rules.map(({ role }: { role: string }) => role)).toEqual(['tried', 'flat', 'standard']);
    expect(shows[0].rules[0].editions[0].phases).toContainEqual({ from: 14, secondsToPage: 5400 });
    expect(await call('backtest', 'reg', '--expect', '6')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--expect: "6"'),
    });
  });

  test('learn prints YAML that the config takes, and whose backtest is the one it showed', async () => {
    const { database, setup, call } = await commandsOn(campaign({ seed: 1, trade: true }));
    const { stdout } = await call('learn', 'registrations');
    expect(stdout).toMatch(/# 60 to 15 days: [\d,]+ gaps, median .*\n {2}- \{ from: 60, within: /);
    const pasted = configFile(database.url, { ...setup, feed: parse(stdout, { schema: 'failsafe' }) });
    const tried = JSON.parse((await run(['backtest', 'reg', '--json', '--config', pasted])).stdout);
    const learned = JSON.parse((await call('learn', 'reg', '--json')).stdout).shows[0];
    expect(learned).toMatchObject({
      hours: '08:00-18:00',
      days: ['mon', 'tue', 'wed', 'thu', 'fri'],
      rules: tried.shows[0].rules,
    });
  });

  test('plot draws a series an edition, and keeps names as text', async () => {
    const { database, folder } = await commandsOn(campaign({ seed: 1, rows: 300 }));
    const shows = SHOWS.map((show) => ({ ...show, edition: `<script>${show.edition}&` }));
    const out = join(folder, 'gaps.svg');
    await run([
      'plot',
      'reg',
      '--out',
      out,
      '--config',
      configFile(database.url, { shows, feed: { expect: 'standard' } }),
    ]);
    const { document } = parseHTML(readFileSync(out, 'utf8'));
    const marks = [...document.querySelectorAll('[aria-label=dot] path')];
    expect(new Set(marks.map((mark) => mark.getAttribute('stroke'))).size).toBe(3);
    expect(marks.length).toBeGreaterThan(100);
    expect(document.querySelectorAll('[aria-label=line] path, script')).toHaveLength(1);
    expect([...document.querySelectorAll('text')].map(({ textContent }) => textContent)).toEqual(
      expect.arrayContaining(['<script>2024&', '12 h']),
    );
  });
});

describe('the live bot with auto', () => {
  test.each(['', 'create index on raw.rows (show, at)'])(
    'reads history once, keeps up, and explains its page: %s',
    async (index) => {
      const world = await start('2025-04-07 15:00', { shows: SHOWS, feed: { expect: 'auto' } });
      const rows = campaign({ seed: 2, loadEvery: 5 * MINUTE });
      let loadedUntil = -Infinity;
      world.onStep = async () => {
        await loadRows(
          world.database,
          rows.filter(({ loadAt }) => Number(loadAt) > loadedUntil && Number(loadAt) <= world.now),
        );
        loadedUntil = world.now;
      };
      await world.database.run(index || 'select');
      await world.step();

      const { monitor } = world;
      const source = monitor.sources.named('warehouse');
      const times = source.times.bind(source);
      let visited = 0;
      const spy = vi
        .spyOn(source, 'times')
        .mockImplementation((feed, shows, moment, visit) =>
          times(feed, shows, moment, (...row) => ++visited && visit(...row)),
        );
      await world.run('3h');
      expect(visited).toBe(
        rows.filter(({ loadAt }) => Number(loadAt) > at('2025-04-07 15:00') && Number(loadAt) <= world.now).length,
      );
      spy.mockRestore();
      const afresh = await evaluateFeed(
        { ...monitor, learners: new Learners() },
        monitor.config.feeds[0],
        checksOf(monitor),
        world.now,
      );
      expect((await latestResults(world.store, null))[0].result).toEqual(afresh.results[0]);
      expect(world.pages).toEqual([]);

      world.onStep = async () => {};
      await world.run('8h');
      expect(read(world.pages[0])).toMatch(/About \d+ registrations usually arrive in this time; none has\./);
    },
  );

  test('says when it has little to go on, and notices a table that was emptied', async () => {
    const world = await start('2023-03-01 12:00', { shows: SHOWS, feed: { expect: 'auto' } });
    await world.row();
    await world.step();
    expect(read(await world.ask('expo'))).toMatch(/Fresh.*too few rows to learn from yet.*first edition/s);
    await world.database.run('truncate raw.rows');
    await world.run('30m');
    expect((await world.ask('expo')).text).toMatch(/^Idle: no rows yet/);
  });

  test('pages for an edition with no rows when earlier ones had theirs', async () => {
    const world = await start('2025-03-01 12:00', { shows: SHOWS, feed: { expect: 'auto' } });
    await loadRows(world.database, campaign({ seed: 1, rows: 200, editions: 2 }));
    await world.step();
    expect(world.pages[0].text).toContain('no registrations at all');
  });
});

test('learn leaves out an incident that somebody acknowledged', async () => {
  const { database } = await start('03-01 00:00');
  await loadRows(database, campaign({ seed: 1, rows: 600, editions: 1 }));
  const file = configFile(database.url, { shows: SHOWS });
  const env = { DATABASE_URL: database.url };
  await run(['check', '--record', '--config', file], env);
  await database.run(`
    insert into showfresh.incidents (kind, subject, channel, opened_at) values ('stale', '', '', '2023-02-01');
    insert into showfresh.incident_checks values (1, 'registrations', 'expo', '2023-02-01', '2023-02-01 00:01', 'recovered', '{}');
    insert into showfresh.incident_events (incident_id, at, kind, detail) values (1, '2023-02-01', 'acknowledged', '{}')`);
  expect((await run(['learn', 'reg', '--config', file], env)).stdout).toContain(
    'leaving out 1 gap in recorded outages',
  );
});
