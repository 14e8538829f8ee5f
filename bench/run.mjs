// Prints ratios measured in one run, on generated data. docs/performance.md says what each one is.
import { Person } from '../dist/demo/slack/person.js';
import { client, dayText, runBot, timed, writeConfig } from './harness.mjs';
import { node } from './process.mjs';

const DAY = 86_400_000;
const ROWS = 1_000_000;
const TABLES = ['t0', 't1', 't2', 't3', 't4', 't5'];
const MAIN = 'dist/cli/main.js';

const showsOf = (count, daysOut = 30) => {
  const day = dayText(Date.now() + daysOut * DAY);
  return Array.from({ length: count }, (_, n) => ({ show: `show-${n}`, opens: day, closes: day }));
};

function report(work, ours, baseline, against, more = '') {
  console.log(
    `${work}: ${ours.toFixed(0)} ms, ${(ours / baseline).toFixed(2)}x ${against} (${baseline.toFixed(0)} ms)${more}`,
  );
}

/** A hundred shows with rows up to now, apart from five that stopped two days ago. */
async function generate() {
  for (const table of TABLES) {
    await client.query(`
      create table ${table} as
      select 'show-' || n % 100 as show, at, date_trunc('minute', at) + interval '1 minute' as loaded
      from generate_series(${ROWS}, 1, -1) as n,
        lateral (select now() - interval '1 minute' - (n + random()) * interval '10 s' - (n % 100 < 5)::int * interval '2 days' as at) as t`);
    await client.query(`vacuum analyze ${table}`);
  }
}

async function check(label, floorSql) {
  const file = writeConfig(showsOf(100), TABLES);
  const floor = await timed(() => node('bench/floor.mjs', ...TABLES.map(floorSql)));
  report(`check, 600 checks, ${label}`, await timed(() => node(MAIN, 'check', '--config', file)), floor, 'the floor');
}

async function hindsight() {
  const file = writeConfig(showsOf(1, -1), ['t0'], { show_column: undefined, show: 'show-0', expect: 'auto' });
  const reading = await timed(() => node('bench/floor.mjs', 'select at, loaded from t0'), 3);
  for (const command of ['backtest', 'learn']) {
    let peak = 0;
    const time = await timed(() => (peak = node(MAIN, command, 'feed0', '--config', file)), 3);
    report(`${command}, a million rows`, time, reading, 'reading their times', `, ${peak} MB`);
  }
}

/** Every show gets a row before each sweep, which is the most work for auto. */
async function sweep(expect) {
  let now = Date.now();
  const { bot, stop } = await runBot(writeConfig(showsOf(100), TABLES, { expect }), () => now);
  const times = [];
  for (let round = 0; round < 8; round++) {
    now += 60_000;
    const rows = "select 'show-' || n, $1, $1 from generate_series(5, 99) as n";
    for (const table of TABLES)
      await client.query(`insert into ${table} ${rows.replaceAll('$1', '$1::timestamptz')}`, [new Date(now)]);
    times.push(await timed(bot.step, 1));
  }
  await stop();
  return { first: times[0], later: times.slice(1).sort((a, b) => a - b)[3] };
}

async function answers(shows) {
  const now = Date.now();
  const { bot, slack, stop } = await runBot(writeConfig(showsOf(shows), TABLES), () => now);
  await bot.step();
  const person = new Person(slack, 'U0ONE');
  const times = {};
  for (const text of ['feed0 show-7', '', 'digest', 'report']) {
    times[`/fresh ${text}`.trim()] = await timed(() => person.type('C0ALERTS', `/fresh ${text}`).then(bot.settled), 9);
  }
  times['App Home'] = await timed(() => person.openHome().then(bot.settled).then(bot.settled));
  await stop();
  return times;
}

await generate();
await check('no index', (table) => `select show, max(at) from ${table} group by show`);
await hindsight();
for (const table of TABLES) await client.query(`create index on ${table} (show, at); analyze ${table}`);
await check(
  'indexed',
  (table) => `select (select max(at) from ${table} where show = 'show-' || n) from generate_series(0, 99) as n`,
);
const [standard, auto] = [await sweep('standard'), await sweep('auto')];
report(
  'sweep with auto, 600 checks',
  auto.later,
  standard.later,
  'standard',
  `; the first took ${auto.first.toFixed(0)} ms`,
);
const [few, many] = [await answers(9), await answers(1000)];
for (const name of Object.keys(few)) report(`${name}, 6,000 checks`, many[name], few[name], 'with 54');
await client.end();
