// `npm run chaos`: real processes, real time and a real Postgres, all on loopback. The seed fixes which faults come
// and in what order; the operating system decides exactly when.
import { exec } from 'node:child_process';
import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import fc from 'fast-check';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { Person } from '../../src/demo/slack/person.js';
import { type Fault, StandIn } from '../../src/demo/slack/stand-in.js';
import { type Posted, TOKENS } from '../../src/demo/slack/workspace.js';
import { launch, run } from '../support/command.js';
import { configFile, manyShows, ROWS } from '../support/files.js';
import { proxyTo } from '../support/service.js';
import { controls, read } from '../support/world.js';

const { TEST_DATABASE_URL: url = '', TEST_POSTGRES_RESTART: restartCommand = '' } = process.env;
const INCIDENTS = Number(process.env.CHAOS_INCIDENTS ?? 200);
const KILLS = Number(process.env.CHAOS_KILLS ?? 50);
const SEED = Number(process.env.CHAOS_SEED ?? 1);
const FEEDS = 8;
const TIME_LIMIT = 30 * 60_000;
const EVENTUALLY = { timeout: 180_000, interval: 250 };

async function sql(text: string, values?: unknown[]) {
  const client = new pg.Client(url).on('error', () => {});
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

/** Checks that stay fresh until their rows are aged, each feed with a channel of its own. */
async function stage(count: number, sourceUrl: string) {
  const day = new Date(Date.now() + 100 * 86_400_000).toISOString().slice(0, 10);
  const shows = manyShows(Math.ceil(count / FEEDS), { opens: day, closes: day });
  await sql(`drop schema if exists raw, showfresh cascade; create schema raw; ${ROWS}`);
  await sql(
    "insert into raw.rows select 'show-' || s, f, now() from generate_series(0, $1) s, generate_series(0, $2) f",
    [shows.length - 1, FEEDS - 1],
  );
  const channels = Array.from({ length: FEEDS }, (_, n) => `C0FEED${n}`);
  const feeds = Object.fromEntries(channels.map((channel, n) => [`feed${n}`, { channel, where: `edition = '${n}'` }]));
  const never = '0 0 29 2 *';
  const config = { check_every: '1s', schedule: { digest: never, report: never } };
  const file = configFile(sourceUrl, { shows, feeds, config, source: { timeout: '1s' } });
  const slack = await new StandIn([...channels, 'C0ALERTS'], Date.now).start();
  onTestFinished(() => slack.stop());
  const env = { SLACK_API_URL: slack.apiUrl, SLACK_BOT_TOKEN: TOKENS.bot, SLACK_APP_TOKEN: TOKENS.app };
  const age = (check: number, interval: string) =>
    sql('update raw.rows set at = now() - $3::interval where show = $1 and edition = $2', [
      `show-${Math.floor(check / FEEDS)}`,
      check % FEEDS,
      interval,
    ]);
  const incidentMessages = () =>
    slack.workspace.messages.filter(
      ({ channel, threadTs, visibleTo }) => channel !== 'C0ALERTS' && !threadTs && !visibleTo,
    );
  /** The incident's id if Slack was told that the click was received. */
  const acknowledge = (page: Posted) => {
    const { value } = controls(page)[0];
    return new Person(slack, 'U0ONE').press(page, 'acknowledge', value).then(
      () => Number(value),
      () => null,
    );
  };
  return { file, slack, env, age, incidentMessages, acknowledge };
}

const FAULTS = [
  ...[
    'kill before a post',
    'kill during a post',
    'kill after a post',
    'lost reply',
    '5xx after storing',
    '5xx',
    '429',
  ].flatMap((fault) => [fault, fault]),
  'dropped socket',
];

test('three replicas lose no page, send none twice and lose no acknowledgement', { timeout: TIME_LIMIT }, async () => {
  const source = await proxyTo(url);
  const { file, slack, env, age, incidentMessages, acknowledge } = await stage(INCIDENTS, source.url);
  // Each process has its own address for Slack, so that a kill can find the one that is posting.
  const start = (n: number) =>
    launch(['start', '--config', file], { ...env, DATABASE_URL: url, SLACK_API_URL: `${slack.apiUrl}replica-${n}/` });
  const replicas = [0, 1, 2].map(start);
  let over = false;
  const supervise = async (n: number) => {
    while ((await replicas[n].ended) && !over) replicas[n] = start(n);
  };
  [0, 1, 2].forEach(supervise);
  await expect.poll(() => slack.connections, EVENTUALLY).toBe(3);

  const plan = fc.sample(fc.noBias(fc.constantFrom(...FAULTS)), { seed: SEED, numRuns: INCIDENTS });
  const done: Record<string, number> = {};
  const count = (fault: string) => {
    done[fault] = (done[fault] ?? 0) + 1;
  };
  let calls = 0;
  slack.interfere = (method, _, path): Fault | null => {
    if (method.startsWith('conversations.') && ++calls % 7 === 0) return { status: 503 };
    const fault = method === 'chat.postMessage' && ++calls % 3 !== 0 && plan.shift();
    if (!fault) return null;
    count(fault);
    const kill = () => replicas[Number(/replica-(\d)/.exec(path)?.[1])].child.kill('SIGKILL');
    if (fault === 'kill after a post') setTimeout(kill, calls % 10);
    else if (fault.startsWith('kill')) kill();
    if (fault === 'dropped socket') slack.dropSockets(1);
    const answers: Record<string, Fault> = {
      'kill before a post': { drop: true },
      'kill during a post': { drop: true, anyway: true },
      'lost reply': { drop: true, anyway: true },
      '5xx after storing': { status: 502, anyway: true },
      '5xx': { status: 500 },
      '429': { status: 429, retryAfter: 1 },
    };
    return answers[fault] ?? null;
  };

  const received = new Map<number, number>();
  const pressed = new Set<Posted>();
  const clicks: Promise<unknown>[] = [];
  const answerPages = () => {
    for (const page of incidentMessages().filter(
      (each) => !pressed.has(each) && controls(each)[0]?.label === 'Acknowledge',
    )) {
      pressed.add(page);
      clicks.push(acknowledge(page).then((id) => (id === null ? pressed.delete(page) : received.set(id, Date.now()))));
    }
  };
  const answering = setInterval(answerPages, 300);
  const opened = async (feed: number) =>
    Number(
      (
        await sql("select count(*) from showfresh.incident_checks where feed = $1 and result ->> 'status' = 'stale'", [
          `feed${feed}`,
        ])
      )[0].count,
    );

  // One show of a feed at a time, so that each is an incident of its own.
  for (let check = 0; check < INCIDENTS; check++) {
    await expect.poll(() => opened(check % FEEDS), EVENTUALLY).toBe(Math.floor(check / FEEDS));
    await age(check, '2 days');
    if (check % 60 === 10) {
      await promisify(exec)(restartCommand);
      count('Postgres crash');
    } else if (check % 60 === 20) {
      source.hang();
      await sleep(6000);
      source.mend();
      count('hung source');
    }
  }
  const unanswered = `select from showfresh.incidents i where kind = 'stale'
    and not exists (select from showfresh.incident_events where incident_id = i.id and kind = 'acknowledged')`;
  await expect
    .poll(async () => (await sql("select from showfresh.incidents where kind = 'stale'")).length, EVENTUALLY)
    .toBe(INCIDENTS);
  await expect.poll(async () => (await sql(unanswered)).length, { ...EVENTUALLY, timeout: 600_000 }).toBe(0);
  clearInterval(answering);
  await Promise.all(clicks);
  await sql('update raw.rows set at = now()');
  const unfinished =
    'select from showfresh.outbox union all select from showfresh.incident_checks where ended_at is null';
  await expect.poll(async () => (await sql(unfinished)).length, EVENTUALLY).toBe(0);
  over = true;

  const messagesById = new Map<number, Posted[]>();
  for (const message of incidentMessages()) {
    const id = Number(controls(message)[0]?.value);
    messagesById.set(id, [...(messagesById.get(id) ?? []), message]);
  }
  const ids = (await sql('select id from showfresh.incidents')).map(({ id }) => Number(id));
  const keys = slack.workspace.messages.flatMap(({ metadata }) => (metadata ? JSON.stringify(metadata) : []));
  const shown = (id: number) => read(messagesById.get(id)?.[0] ?? { blocks: [] }).includes('Acknowledged by');
  // A hung source's own incidents end within seconds, and a click after that is rightly turned down.
  const endings = await sql(
    `select incident_id::int as id, at from showfresh.incident_events where detail ->> 'last' = 'true'`,
  );
  const cameLate = (id: number, at: number) => endings.some((ending) => ending.id === id && ending.at <= at);
  const lost = [...received].filter(([id, at]) => !shown(id) && !cameLate(id, at));
  for (const [id, at] of lost) {
    const events = await sql('select at, kind from showfresh.incident_events where incident_id = $1 order by id', [id]);
    console.log('Lost the click of', new Date(at), events, read(messagesById.get(id)?.[0] ?? { blocks: [] }));
  }
  const result = {
    pagesLost: ids.filter((id) => !messagesById.has(id)).length,
    pagesDuplicated: [...messagesById.values()].filter(({ length }) => length > 1).length,
    anyMessageDuplicated: keys.length - new Set(keys).size,
    acknowledgementsLost: lost.length,
  };
  const faults = Object.values(done).reduce((a, b) => a + b);
  console.log({
    incidents: ids.length,
    messages: keys.length,
    faults,
    ...done,
    acknowledged: received.size,
    ...result,
  });
  expect(result).toEqual({ pagesLost: 0, pagesDuplicated: 0, anyMessageDuplicated: 0, acknowledgementsLost: 0 });
  expect(faults).toBeGreaterThanOrEqual(INCIDENTS);
});

test('the embedded store loses nothing to kills', { timeout: TIME_LIMIT }, async () => {
  const { file, slack, env, age, incidentMessages, acknowledge } = await stage(KILLS, url);
  const delays = fc.sample(fc.noBias(fc.integer({ min: 0, max: 250 })), { seed: SEED, numRuns: KILLS });
  const received: number[] = [];
  for (const [check, delay] of delays.entries()) {
    await age(check, '2 days');
    const bot = launch(['start', '--config', file], env);
    await expect.poll(() => incidentMessages().length, { ...EVENTUALLY, interval: 5 }).toBe(check + 1);
    // The kill falls among the writes that follow a post and a click.
    const click = acknowledge(incidentMessages()[check]);
    // The first round waits for its ack, so that even a short run has one to lose.
    await (check === 0 ? click : sleep(delay));
    bot.child.kill('SIGKILL');
    await bot.ended;
    void click.then((id) => id !== null && received.push(id));
    // Spares each round the ten seconds in which a dead process's lock expires, which has its own test.
    rmSync(join(dirname(file), '.showfresh', 'lock'), { recursive: true });
  }
  const last = launch(['start', '--config', file], env);
  await expect
    .poll(() => incidentMessages().filter((page) => read(page).includes('Acknowledged by')).length, EVENTUALLY)
    .toBeGreaterThanOrEqual(received.length);
  await expect.poll(() => slack.connections, EVENTUALLY).toBe(1);
  // Leases of the killed run out in 20 s; only then could a page come twice.
  await sleep(25_000);
  last.child.kill('SIGTERM');
  await last.ended;

  const { incidents } = JSON.parse((await run(['history', '--json', '--config', file])).stdout);
  console.log({
    kills: KILLS,
    incidents: incidents.length,
    pages: incidentMessages().length,
    acknowledged: received.length,
  });
  expect(incidents.map(({ pages }: { pages: number }) => pages)).toEqual(Array(KILLS).fill(1));
  expect(incidentMessages()).toHaveLength(KILLS);
  expect(
    received.filter(
      (id) => incidents.find(({ incident }: { incident: number }) => incident === id)?.acknowledgedBy !== 'U0ONE',
    ),
  ).toEqual([]);
  expect(received).not.toEqual([]);
});
