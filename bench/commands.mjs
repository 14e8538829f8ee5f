import { appendFileSync, createReadStream, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { parse } from 'csv-parse';
import { TABLES } from './check.mjs';
import { generate, newFolder, url, writeConfig } from './data.mjs';
import { MAIN, node, once, peakOf, report, timed } from './measure.mjs';

async function beside(work, args, baselines) {
  let peak;
  const time = await once(() => (peak = peakOf(MAIN, ...args)));
  report(work, time, baselines, `${peak} MB`);
}

function manifestOf(count) {
  const freshness = { error_after: { count: 1, period: 'day' } };
  const sources = Array.from({ length: count }, (_, n) => [
    n,
    {
      unique_id: `source.p.s.t${n}`,
      source_name: 's',
      name: `t${n}`,
      relation_name: `raw.t${n}`,
      loaded_at_field: 'at',
      freshness,
    },
  ]);
  const file = join(newFolder(), 'manifest.json');
  writeFileSync(
    file,
    JSON.stringify({ metadata: { dbt_schema_version: '/manifest/' }, sources: Object.fromEntries(sources) }),
  );
  return file;
}

export async function commands() {
  for (const table of TABLES) await generate(table, 1e6, 100, true);
  const whole = [
    'feed0',
    '--config',
    writeConfig(1, ['t0'], { daysOut: -1, feed: { show_column: undefined, show: 'show-0', expect: 'auto' } }),
  ];
  const [reading] = await timed(3, () => node('bench/floor.mjs', 'select at, loaded from t0'));
  const init = ['init', url, '--table', 't0', '--config', join(newFolder(), 'showfresh.yml')];
  for (const args of [
    ['backtest', ...whole],
    ['learn', ...whole],
    ['plot', ...whole, '--out', join(newFolder(), 'plot.svg')],
    init,
  ])
    await beside(`${args[0]}, a million rows`, args, { 'reading their times': reading });

  const file = writeConfig(100, TABLES, { slack: undefined });
  const [checking, importing] = await timed(
    3,
    () => node(MAIN, 'check', '--config', file),
    () => node(MAIN, 'import', 'dbt', manifestOf(10)),
  );
  await beside('doctor, 600 checks', ['doctor', '--config', file], { check: checking });
  await beside('check --format dbt, 600 checks', ['check', '--format', 'dbt', '--config', file], { check: checking });
  await beside('import dbt, 10,000 sources', ['import', 'dbt', manifestOf(10_000)], { '10 sources': importing });
}

/** Beside the CSV library parsing it and nothing else. */
export async function files() {
  const megabytes = Number(process.env.BENCH_EXPORT_MB ?? 200);
  const file = join(newFolder(), 'export.csv');
  writeFileSync(file, 'id,show,at,ticket,country,amount\n');
  const newest = Date.now();
  for (let row = 0; statSync(file).size < megabytes * 1e6; row += 100_000) {
    const line = (n) =>
      `${n},show-${n % 9},${new Date(newest - n * 1500).toISOString()},Visitor day pass,GB,${n % 400}.50\n`;
    appendFileSync(file, Array.from({ length: 100_000 }, (_, n) => line(row + n)).join(''));
  }
  const config = writeConfig(9, [undefined], { source: { files: file }, feed: { load_time: undefined } });
  const parsing = await once(() => finished(createReadStream(file).pipe(parse()).resume()));
  await beside(`check, a ${megabytes} MB export`, ['check', '--config', config], { 'csv-parse alone': parsing });
}
