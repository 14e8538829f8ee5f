import { generate, queriesACheck, writeConfig } from './data.mjs';
import { timeDbt } from './dbt.mjs';
import { MAIN, node, once, report, timed } from './measure.mjs';

export const TABLES = ['t0', 't1', 't2', 't3', 't4', 't5'];

const FLOORS = {
  'no index': (table) => `select show, max(at) from ${table} group by show`,
  indexed: (table) =>
    `select (select max(at) from ${table} where show = 'show-' || n) from generate_series(0, 99) as n`,
};

export async function check() {
  const file = writeConfig(100, TABLES);
  for (const [label, floorSql] of Object.entries(FLOORS)) {
    for (const table of TABLES) await generate(table, 1e6, 100, label === 'indexed');
    const [ours, floor] = await timed(
      label === 'indexed' ? 15 : 5,
      () => node(MAIN, 'check', '--config', file),
      () => node('bench/floor.mjs', ...TABLES.map(floorSql)),
    );
    const each = await once(() => node('bench/floor.mjs', ...queriesACheck(100, TABLES)));
    const dbt = await timeDbt(100, TABLES);
    report(
      `check, 600 checks, ${label}`,
      ours,
      { 'the floor': floor, 'a query a check': each, ...(dbt && { dbt }) },
      dbt ? '' : 'no working dbt',
    );
  }
}
