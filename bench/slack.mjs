import { execFileSync, spawn } from 'node:child_process';
import { once as event } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Person } from '../src/demo/slack/person.js';
import { StandIn } from '../src/demo/slack/stand-in.js';
import { TOKENS } from '../src/demo/slack/workspace.js';
import { openStore } from '../src/store/open.js';
import { TABLES } from './check.mjs';
import { generate, generateHistory, pool, six, url, writeConfig } from './data.mjs';
import { MAIN, ms, node, once, percentile, report, timed } from './measure.mjs';

const SAMPLES = 200;
const SWEEP_EVERY = 3000;
const ANSWERS = ['feed0 show-7', '', 'feed0 show-7 yesterday', 'digest', 'report', 'calendar', 'buggy', 'snoozes'];

/** `showfresh start` in a process of its own, with two years of history. */
async function running(shows, tables, storeUrl, work, options = {}) {
  await pool.query('drop schema if exists showfresh cascade');
  const file = writeConfig(shows, tables, { check_every: `${SWEEP_EVERY / 1000}s`, ...options });
  const store = await openStore(storeUrl, file);
  await generateHistory(store, shows);
  await store.close();
  const slack = await new StandIn(['C0ALERTS'], Date.now).start();
  const tokens = { SLACK_API_URL: slack.apiUrl, SLACK_BOT_TOKEN: TOKENS.bot, SLACK_APP_TOKEN: TOKENS.app };
  process.env.DATABASE_URL = storeUrl ?? '';
  const bot = spawn(process.execPath, [MAIN, 'start', '--config', file], {
    env: { ...process.env, ...tokens, LOG_LEVEL: 'error' },
    stdio: 'inherit',
  });
  const pages = () => slack.workspace.messages.filter(({ text }) => text.startsWith('Stale'));
  while (pages().length < 6) await event(slack, 'change');
  const result = await work({ slack, page: pages()[0], person: new Person(slack, 'U0ONE'), bot });
  bot.kill();
  await event(bot, 'exit');
  await slack.stop();
  const history =
    (...args) =>
    () =>
      node(MAIN, 'history', '--config', file, '--csv', ...args);
  const [month, all, one] = await timed(
    1,
    history(),
    history('--from', '730d'),
    history('feed0', 'show-7', '--from', '730d'),
  );
  return {
    ...result,
    histories: { 'history of a month': month, 'history of two years': all, "one check's history": one },
  };
}

/** The times to an ack, of requests that are spread over the first half second of each sweep. */
async function acks({ page, person }) {
  const [commands, buttons] = [[], []];
  const { value } = page.blocks.find(({ type }) => type === 'actions').elements[1].options[0];
  while (commands.length < SAMPLES) {
    await sleep(SWEEP_EVERY - (Date.now() % SWEEP_EVERY));
    for (let request = 0; request < 10; request++) {
      commands.push(await once(() => person.type('C0ALERTS', '/fresh feed0 show-7')));
      await sleep(20);
      buttons.push(await once(() => person.press(page, 'snooze', value)));
      await sleep(20);
    }
  }
  return { '/fresh': commands, 'a button': buttons };
}

/** The times to an answer. */
async function answers({ slack, person }) {
  const { workspace } = slack;
  const answered = async (ask, isThere) => {
    workspace.messages = workspace.messages.filter(({ visibleTo }) => !visibleTo);
    workspace.homes.clear();
    await ask();
    while (!isThere()) await event(slack, 'change');
  };
  await sleep(SWEEP_EVERY);
  const works = [
    ...ANSWERS.map(
      (text) => () =>
        answered(
          () => person.type('C0ALERTS', `/fresh ${text}`),
          () => workspace.messages.some(({ visibleTo }) => visibleTo),
        ),
    ),
    () =>
      answered(
        () => person.openHome(),
        () => workspace.homes.size > 0,
      ),
  ];
  const names = [...ANSWERS.map((text) => `/fresh ${text}`.trim()), 'App Home'];
  return Object.fromEntries((await timed(7, ...works)).map((time, at) => [names[at], time]));
}

export async function slack() {
  await generate('narrow', 1e5, 9, true);
  await generate('wide', 1e6, 1000, true);
  for (const [name, storeUrl] of Object.entries({ Postgres: url, embedded: null })) {
    const both = async (bot) => ({ acks: await acks(bot), answers: await answers(bot) });
    // The tenth show has no rows, which gives each feed a page.
    const few = await running(10, six('narrow'), storeUrl, both);
    const many = await running(1000, six('wide'), storeUrl, both);
    for (const [what, times] of Object.entries(many.acks)) {
      const baseline = { '60 checks': percentile(few.acks[what], 50) };
      report(
        `${name}, 6,000 checks, ack of ${what}`,
        percentile(times, 50),
        baseline,
        `p99 ${ms(percentile(times, 99))}`,
      );
    }
    for (const kind of ['answers', 'histories'])
      for (const [what, time] of Object.entries(many[kind]))
        report(`${name}, 6,000 checks, ${what}`, time, { '60 checks': few[kind][what] });
  }
}

export async function memory() {
  for (const table of TABLES) await generate(table, 1e6, 100, true);
  const watch = async ({ bot, ...rest }) => {
    let most = 0;
    const sampler = setInterval(() => {
      most = Math.max(most, Number(execFileSync('ps', ['-o', 'rss=', '-p', bot.pid])));
    }, 250);
    await answers(rest);
    await sleep(60_000);
    clearInterval(sampler);
    return { most };
  };
  const { most } = await running(100, TABLES, url, watch, { check_every: '1s' });
  console.log(`the running bot, 600 checks, a minute of sweeps and answers: ${Math.round(most / 1024)} MB at most`);
}
