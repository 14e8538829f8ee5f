import { pino } from 'pino';
import { startBot } from '../src/bot/bot.js';
import { loadConfig } from '../src/config/load.js';
import { StandIn } from '../src/demo/slack/stand-in.js';
import { TOKENS } from '../src/demo/slack/workspace.js';
import { watching } from '../src/monitor/monitor.js';
import { openStore } from '../src/store/open.js';
import { TABLES } from './check.mjs';
import { generate, pool, queriesACheck, six, url, writeConfig } from './data.mjs';
import { ms, once, percentile, report } from './measure.mjs';

const ROUNDS = 25;

/** The real bot on an empty store. Every live show gets a row before each sweep, so that every result changes. */
async function sweeps(shows, tables, expect = 'standard') {
  const began = new Date();
  let now = Date.now();
  await pool.query('drop schema if exists showfresh cascade');
  // Sweeps under a minute apart all read their sources.
  const file = writeConfig(shows, tables, { feed: { expect }, check_every: '30s' });
  const monitor = {
    ...(await watching(loadConfig(file, {}))),
    store: await openStore(url, file),
    postEvery: 0,
    clock: () => now,
  };
  const slack = await new StandIn(['C0ALERTS'], monitor.clock).start();
  const bot = await startBot(
    monitor,
    { botToken: TOKENS.bot, apiUrl: slack.apiUrl, transport: { appToken: TOKENS.app } },
    pino({ level: 'error' }),
  );
  const [ours, baseline] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    now += 30_000;
    const rows = `select 'show-' || n, $1::timestamptz, $1 from generate_series(0, ${shows - 1}) as n where n % 20 > 0`;
    for (const table of new Set(tables)) await pool.query(`insert into ${table} ${rows}`, [new Date(now)]);
    ours.push(await once(bot.step));
    baseline.push(await once(() => Promise.all(queriesACheck(shows, tables).map((sql) => pool.query(sql)))));
  }
  await bot.stop();
  await Promise.all([slack.stop(), monitor.sources.close(), monitor.store.close()]);
  for (const table of new Set(tables))
    await pool.query(`delete from ${table} where at > $1`, [began]).then(() => pool.query(`vacuum ${table}`));
  return { first: ours[0], time: percentile(ours, 50), baseline: percentile(baseline, 50) };
}

export async function sweep() {
  for (const table of TABLES) await generate(table, 1e6, 100, true);
  await generate('tenth', 1e5, 100, true);
  await generate('wide', 1e6, 1000, true);
  const standard = await sweeps(100, TABLES);
  report('sweep, 600 checks', standard.time, { 'a query a check': standard.baseline });
  const [few, usual, wide] = [
    await sweeps(100, six('tenth')),
    await sweeps(100, six('t0')),
    await sweeps(1000, six('wide')),
  ];
  report('sweep, a million rows a table', usual.time, { 'a tenth of the rows': few.time });
  report('sweep, 6,000 checks', wide.time, { '600 checks': usual.time, 'a query a check': wide.baseline });
  const auto = await sweeps(100, TABLES, 'auto');
  report('sweep with auto', auto.time, { standard: standard.time }, `the first took ${ms(auto.first)}`);
}
