import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Person } from '../src/demo/slack/person.js';
import { StandIn } from '../src/demo/slack/stand-in.js';
import { TOKENS } from '../src/demo/slack/workspace.js';
import { launch, run } from './support/command.js';
import { onRealPostgres, useDatabase } from './support/database.js';
import { configFile, EXPO, ROWS } from './support/files.js';
import { controls, read } from './support/world.js';

const database = useDatabase();

async function company() {
  await database.run(`${ROWS}; insert into raw.rows values
    ('expo', null, '2027-02-28 00:00Z', '2027-02-28 00:05Z'), ('fair', null, '2027-02-28 00:00Z', '2027-02-28 00:10Z'),
    ('stray', null, '2027-02-27 00:00Z', null)`);
  const shows = [{ ...EXPO, show: 'fair', opens: '2027-12-01', closes: '2027-12-01' }, EXPO];
  return ['--config', configFile(database.url, { shows, feed: { expect: 'standard' } })];
}

describe('check', () => {
  test('--json gives every field, worst first, exits with 1 and stores nothing', async () => {
    const config = await company();
    const { code, stdout, stderr } = await run(['check', ...config, '--at', '2027-03-01T07:00Z', '--json']);
    expect([code, stderr]).toEqual([1, '']);
    expect(JSON.parse(stdout)).toMatchObject({
      at: '2027-03-01T07:00:00.000Z',
      checks: [
        {
          feed: 'registrations',
          show: 'expo',
          edition: '2027',
          tier: 'page',
          status: 'stale',
          cause: 'loader',
          daysToOpen: 42,
          windowSeconds: 43200,
          ageSeconds: 111600,
          overdueSeconds: 68400,
          lastEventAt: '2027-02-28T00:00:00.000Z',
          dueAt: '2027-02-28T12:00:00.000Z',
          lastLoads: ['2027-02-28T00:10:00.000Z', '2027-02-28T00:05:00.000Z'],
          notes: [],
          error: null,
        },
        { show: 'fair', status: 'fresh', cause: null },
      ],
      calendar: [{ kind: 'show_not_in_calendar', show: 'stray' }],
    });
    expect(existsSync(join(dirname(config[1]), '.showfresh'))).toBe(false);
  });

  test('prints a table, and exits with 0 for a selection that is well', async () => {
    const config = [...(await company()), '--at', '2027-03-01T07:00Z'];
    expect((await run(['check', ...config])).stdout).toMatch(
      /STALE +registrations +expo +2027 +42 +31 h +12 h +19 h ago +loader +page\nfresh.*An empty load leaves no trace/s,
    );
    expect((await run(['check', 'fair', 'reg', ...config])).code).toBe(0);
  });

  test.each([
    [['check', '--at', 'soon'], '--at: "soon" is not a date'],
    [['check', 'regs'], 'No feed or show is called "regs"'],
    [['check', '--jsno'], 'Did you mean --json?'],
    [['check', '--config', 'absent.yml'], 'absent.yml: Cannot be read: there is no such file.'],
    [['start'], 'SLACK_BOT_TOKEN: is missing'],
    [['history'], 'Nothing is stored here yet'],
  ])('%j exits with 2 and no stack', async ([command, ...args], message) => {
    const { code, stdout, stderr } = await run([command, ...(await company()), ...args]);
    expect([code, stdout]).toEqual([2, '']);
    expect(stderr).toContain(message);
    expect(stderr).not.toMatch(/\n\s+at /);
  });

  test.each(['Pacific/Auckland', 'America/Los_Angeles'])(
    'dates and zoneless times read the same under TZ=%s',
    async (TZ) => {
      await database.run(`
      create table raw.rows as select 'expo' as show, timestamp '2027-03-01 20:00' as at;
      create table raw.shows as select 'expo' as show, 2027 as edition, date '2027-05-11' as opens, date '2027-05-12' as closes`);
      const file = configFile(database.url, {
        feed: { timezone: 'America/Chicago', load_time: undefined },
        config: { calendar: { source: 'warehouse', query: 'select * from raw.shows' } },
      });
      const { stdout } = await run(['check', '--config', file, '--at', '2027-03-02T03:00Z', '--json'], {
        TZ,
        PGOPTIONS: `-c timezone=${TZ}`,
      });
      expect(JSON.parse(stdout).checks).toMatchObject([{ daysToOpen: 70, lastEventAt: '2027-03-02T02:00:00.000Z' }]);
    },
  );

  test("a calendar query's bad row is named", async () => {
    const query = "select 'expo' as show, '2027-05-11' as opens, '2027-05-01' as closes";
    const file = configFile(database.url, { config: { calendar: { source: 'warehouse', query } } });
    const { code, stderr } = await run(['check', '--config', file]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/showfresh.yml:\d+: calendar.query: row 1: closes/)]);
  });
});

test('history tells what check --record stored, as a table, JSON and CSV that is safe in a spreadsheet', async () => {
  await database.run(
    `${ROWS}; insert into raw.rows values ('=expo', null, '2026-03-01 00:00Z'), ('=expo', null, '2026-03-01 02:30Z')`,
  );
  const file = configFile(database.url, {
    shows: [{ ...EXPO, show: '=expo' }],
    feed: { expect: '30m' },
    config: { check_every: '1h' },
  });
  const call = (...args: string[]) => run([...args, '--config', file], { DATABASE_URL: database.url });
  for (const hour of [0, 1, 2, 3]) await call('check', '--record', '--at', `2026-03-01T0${hour}:00Z`);
  expect((await call('check', '--record', '--at', '2026-03-01T01:00Z')).stderr).toContain('cannot be added');

  const period = ['--from', '2026-03-01', '--to', '2026-03-01'];
  expect((await call('history', ...period)).stdout).toMatch(
    /stale .* 2026-03-01 00:30 +2026-03-01 03:00 +2 h 30 min.*1 late spell/s,
  );
  const { spells } = JSON.parse((await call('history', 'reg', '--json', ...period)).stdout);
  expect(spells.map(({ status }: { status: string }) => status)).toEqual(['fresh', 'stale', 'fresh']);
  expect((await call('history', '--csv', '--late', ...period)).stdout.split('\n')).toEqual([
    'feed,show,edition,status,cause,started_at,ended_at,seconds,days_to_open,window_seconds,last_event_at,error',
    "registrations,'=expo,2027,stale,,2026-03-01T00:30:00.000Z,2026-03-01T03:00:00.000Z,9000,407,1800,2026-03-01T00:00:00.000Z,",
    '',
  ]);
  expect(await database.run("select seconds from showfresh.spells where status = 'stale'")).toEqual([
    { seconds: 9000 },
  ]);
});

describe('start', () => {
  async function setUp() {
    await database.run(ROWS);
    const slack = await new StandIn(['C0ALERTS'], Date.now).start();
    onTestFinished(() => slack.stop());
    const file = configFile(database.url, { feed: { show_column: undefined }, config: { check_every: '1s' } });
    const env = { SLACK_API_URL: slack.apiUrl, SLACK_BOT_TOKEN: TOKENS.bot, SLACK_APP_TOKEN: TOKENS.app };
    return { slack, args: ['start', '--config', file], env };
  }
  // These need no embedded store, which takes seconds to make, and a store needs sessions of its own.
  const withServer = test.runIf(onRealPostgres);
  const onServer = () => ({ DATABASE_URL: database.url });
  const soon = { timeout: 60_000 };

  test.skipIf(onRealPostgres)(
    'on the embedded store, an incident outlives a kill and a second process is turned away',
    async () => {
      const { slack, args, env } = await setUp();
      const { messages } = slack.workspace;
      const first = launch(args, env);
      await expect.poll(() => messages.length, soon).toBe(1);
      const [page] = messages;
      await new Person(slack, 'U0ONE').press(page, 'acknowledge', controls(page)[0].value);
      await expect.poll(() => read(page), soon).toContain('Acknowledged');
      expect(await run(args, env)).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(/Another Showfresh.*in Slack.*DATABASE_URL/),
      });

      first.child.kill('SIGKILL');
      await database.run("insert into raw.rows values ('expo', null, now())");
      const second = launch(args, env);
      await expect.poll(() => read(page), soon).toMatch(/Recovered.*Acknowledged by <@U0ONE>/s);
      await expect.poll(() => messages.length, soon).toBe(3);
      second.child.kill('SIGTERM');
      expect(await second.ended).toMatchObject({ code: 0, stdout: '' });
      expect(
        messages
          .slice(1)
          .map(({ text }) => /blind|Recovered/.exec(text)?.[0])
          .sort(),
      ).toEqual(['Recovered', 'blind']);
      expect((await run(['history', '--incidents', '--csv', ...args.slice(1)])).stdout).toMatch(
        /,recovered,1,[^,]+,U0ONE/,
      );
    },
  );

  withServer.each(['SLACK_BOT_TOKEN', 'SLACK_APP_TOKEN'])('a bad %s is named, and not repeated', async (name) => {
    const { args, env } = await setUp();
    const { code, stderr } = await run(args, { ...env, [name]: 'xox-wrong', ...onServer() });
    expect([code, stderr]).toEqual([1, expect.stringContaining(`Slack refused ${name} (invalid_auth)`)]);
    expect(stderr).not.toContain('xox-wrong');
  });

  withServer('a token that is revoked while it runs is one line and an exit', async () => {
    const { slack, args, env } = await setUp();
    const bot = launch(args, { ...env, ...onServer() });
    await expect.poll(() => slack.workspace.messages.length, soon).toBe(1);
    slack.interfere = (method) => (method === 'apps.connections.open' ? { error: 'invalid_auth' } : null);
    slack.dropSockets();
    const { code, stderr } = await bot.ended;
    expect([code, stderr.trimEnd().split('\n').at(-1)]).toEqual([
      1,
      expect.stringContaining('Slack refused SLACK_APP_TOKEN'),
    ]);
  });

  withServer(
    'SIGHUP reloads a good config and survives a bad one, and no password reaches Slack or the log',
    async () => {
      const { slack, args, env } = await setUp();
      const bot = launch(args, { ...env, ...onServer() });
      await expect.poll(() => slack.workspace.messages.length, soon).toBe(1);
      const good = readFileSync(args[2], 'utf8');
      writeFileSync(args[2], `${good}\nnonsense: 1`);
      bot.child.kill('SIGHUP');
      await expect.poll(() => bot.output.stderr, soon).toMatch(/the old one stays.*nonsense/);

      // The database's own error quotes the name of the table, which here is also the password.
      const url = Object.assign(new URL(database.url), {
        password: new URL(database.url).password || 'hunter2_secret',
      });
      writeFileSync(args[2], good.replace(database.url, url.href).replace('raw.rows', `raw.${url.password}`));
      bot.child.kill('SIGHUP');
      await expect.poll(() => JSON.stringify(slack.workspace.messages), soon).toContain('relation \\"raw.[hidden]');
      expect(bot.output.stderr).not.toContain(url.password);
    },
  );

  withServer('a missing scope is named', async () => {
    const { slack, args, env } = await setUp();
    slack.scopes = 'commands';
    const { code, stderr } = await run(args, { ...env, ...onServer() });
    expect([code, stderr]).toEqual([1, expect.stringContaining('lacks the scope chat:write')]);
  });
});
