import { readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { StandIn } from '../src/demo/slack/stand-in.js';
import { TOKENS } from '../src/demo/slack/workspace.js';
import { run } from './support/command.js';
import { onRealPostgres, useDatabase } from './support/database.js';
import { configFile, EXPO, ROWS, type Setup } from './support/files.js';
import { freePort } from './support/service.js';
import { controls, read } from './support/world.js';

const database = useDatabase();
const shows = [{ ...EXPO, opens: '2099-01-01', closes: '2099-01-01' }];

async function setUp(setup: Setup = {}, url = database.url) {
  await database.run(ROWS);
  const slack = await new StandIn(['C0ALERTS', 'C0DIGEST'], Date.now).start();
  onTestFinished(() => slack.stop());
  const file = configFile(url, { shows, ...setup });
  const tokens = `SLACK_API_URL=${slack.apiUrl}\r\nexport SLACK_BOT_TOKEN="${TOKENS.bot}"\r\nSLACK_APP_TOKEN = ${TOKENS.app} # socket`;
  writeFileSync(join(dirname(file), '.env'), `\uFEFF${tokens}`);
  const doctor = (args: string[] = [], env: Record<string, string> = {}) =>
    run(['doctor', '--config', file, ...args], env);
  return { slack, file, doctor };
}

test('a correct, empty table passes; every kind of message is validated; nothing is posted or stored', async () => {
  const { slack, file, doctor } = await setUp();
  const { code, stdout } = await doctor();
  expect([code, slack.workspace.violations, slack.workspace.messages]).toEqual([0, [], []]);
  expect(stdout).toMatch(/advice +source warehouse: Its role can write to raw.rows/);
  expect(stdout).toMatch(/ok +messages: Slack accepts (2\d) of \1 kinds/);
  expect(readdirSync(dirname(file))).not.toContain('.showfresh');

  await database.run(/create index .*;/.exec(stdout)?.[0].replace(' concurrently', '') ?? '');
  const indexed = await doctor(['--send-test'], { DATABASE_URL: database.url });
  expect(indexed.stdout).not.toContain('create index');
  expect(indexed.stdout).toContain('DATABASE_URL can be opened');
  expect(await database.run("select from pg_namespace where nspname = 'showfresh'")).toEqual([]);
  const [page, other] = slack.workspace.messages;
  expect([read(page), controls(page), other]).toEqual([
    expect.stringMatching(/^:test_tube: \*Test page.*Stale/s),
    [],
    undefined,
  ]);
});

test('each fault is named with its fix, and none hides another', async () => {
  const feeds = {
    misspelt: { event_time: 'att' },
    text: { event_time: 'edition' },
    gone: { table: 'raw.gone' },
    log: { load_log: 'select finished from raw.runs' },
    loaded: { event_time: 'loaded', load_time: undefined, channel: 'C0NOWHERE' },
  };
  const { slack, doctor } = await setUp({ feeds });
  slack.scopes = 'chat:write,channels:history';
  slack.interfere = (method, { channel, message }) => {
    if (channel === 'C0DIGEST') return { error: 'not_in_channel' };
    return method === 'blocks.validate' && /data_visualization|Daily digest/.test(message)
      ? { error: 'invalid_blocks' }
      : null;
  };
  const store = `postgres://me:hunter2@127.0.0.1:${await freePort()}/db`;
  const { code, stdout } = await doctor([], { SLACK_APP_TOKEN: 'xapp-wrong', DATABASE_URL: store });
  expect(code).toBe(1);
  for (const line of [
    /FAILED +feed misspelt: event_time "att" .* Did you mean "at"/,
    /FAILED +feed text: .*is text.*::timestamptz/,
    /FAILED +feed gone: .*does not exist/,
    /FAILED +feed log: .*raw.runs/,
    /advice +feed loaded: It seems to be timed by a load time/,
    /FAILED +store: The store at DATABASE_URL cannot be opened/,
    /FAILED +Slack: .*lacks the scope commands/,
    /FAILED +Slack: Slack refused SLACK_APP_TOKEN/,
    /FAILED +channel C0NOWHERE: Slack does not know it/,
    /FAILED +channel C0DIGEST: .*\/invite/,
    /FAILED +messages: Slack refuses the digest/,
    /advice +messages: Slack refuses the chart in the weekly report/,
  ])
    expect(stdout).toMatch(line);
  expect(stdout).not.toMatch(/hunter2|xapp-wrong/);
});

test('a source that is down is said once, and a bad config exits with 2', async () => {
  const { file, doctor } = await setUp({ feeds: { a: {}, b: {} } }, `postgres://127.0.0.1:${await freePort()}/db`);
  expect((await doctor()).stdout.match(/refused the connection/g)).toHaveLength(1);
  writeFileSync(file, 'feeds: {}');
  expect(await doctor()).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/FAILED +config: .*sources: is missing/),
  });
});

test.runIf(onRealPostgres)('a role with select on its columns alone is enough, and is seen not to write', async () => {
  const { doctor } = await setUp({}, Object.assign(new URL(database.url), { username: 'doctor_reader' }).href);
  await database.run(`create role doctor_reader login; grant usage on schema raw to doctor_reader;
    grant select (show, at, loaded) on raw.rows to doctor_reader`);
  onTestFinished(async () => void (await database.run('drop owned by doctor_reader; drop role doctor_reader')));
  expect(await doctor()).toMatchObject({ code: 0, stdout: expect.stringContaining('Its role cannot write') });
});
