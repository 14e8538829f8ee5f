import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { pino } from 'pino';
import { stringify } from 'yaml';
import { startBot } from '../dist/bot/bot.js';
import { loadConfig } from '../dist/config/load.js';
import { StandIn } from '../dist/demo/slack/stand-in.js';
import { TOKENS } from '../dist/demo/slack/workspace.js';
import { readCalendar } from '../dist/monitor/calendar.js';
import { Learners } from '../dist/monitor/learners.js';
import { openSources } from '../dist/sources/open.js';
import { openStore } from '../dist/store/open.js';

export const url = process.env.TEST_DATABASE_URL;
export const client = new pg.Client(url);
await client.connect();

const folder = mkdtempSync(join(tmpdir(), 'showfresh-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

export const dayText = (at) => new Date(at).toISOString().slice(0, 10);

export function writeConfig(shows, tables, feed = {}, settings = {}) {
  const columns = { show_column: 'show', event_time: 'at', load_time: 'loaded' };
  const feeds = tables.map((table, n) => [
    `feed${n}`,
    { source: 'w', table, ...columns, expect: 'standard', tier: 'page', ...feed },
  ]);
  const config = {
    slack: { alerts: 'C0ALERTS' },
    sources: { w: { url } },
    calendar: { shows },
    feeds: Object.fromEntries(feeds),
  };
  const file = join(folder, 'showfresh.yml');
  writeFileSync(file, stringify({ ...config, ...settings }));
  return file;
}

/** The median of several runs, in milliseconds. */
export async function timed(work, runs = 5) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const began = performance.now();
    await work();
    times.push(performance.now() - began);
  }
  return times.sort((a, b) => a - b)[runs >> 1];
}

/** The real bot on an empty store, against the Slack stand-in. */
export async function runBot(file, clock) {
  await client.query('drop schema if exists showfresh cascade');
  const config = loadConfig(file, {});
  const [sources, store] = [openSources(config), await openStore(url, file)];
  const calendar = await readCalendar(config, sources);
  const slack = await new StandIn(['C0ALERTS'], clock).start();
  const access = { botToken: TOKENS.bot, apiUrl: slack.apiUrl, transport: { appToken: TOKENS.app } };
  const monitor = {
    config,
    calendar,
    slack: config.slack,
    store,
    sources,
    learners: new Learners(),
    postEvery: 0,
    clock,
  };
  const bot = await startBot(monitor, access, pino({ level: 'error' }));
  const stop = () => bot.stop().then(() => Promise.all([slack.stop(), sources.close(), store.close()]));
  return { bot, slack, stop };
}
