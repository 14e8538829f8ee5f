// `npm run year`: 90 generated shows and 6 feeds through a year on the injected clock, with a feed dying every third day.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { DAY, HOUR, iso } from '../../src/freshness/time.js';
import { at } from '../support/files.js';
import { useWorld } from '../support/world.js';

const start = useWorld();
const SWEEP_HOURS = Number(process.env.YEAR_SWEEP_HOURS ?? 6);

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');

test('memory stays flat, and the store grows with change', { timeout: 3_600_000 }, async () => {
  const shows = Array.from({ length: 180 }, (_, n) => {
    const opens = at('01-10 00:00') + ((n % 90) * 4 + Math.floor(n / 90) * 364) * DAY;
    const [on_sale, first, last] = [-200, 0, 2].map((days) => iso(opens + days * DAY).slice(0, 10));
    return { show: `show-${n % 90}`, edition: first, opens: first, closes: last, on_sale };
  });
  const expectRows = [
    { within: '7d' },
    { from: 180, within: '48h' },
    { from: 60, within: '24h' },
    { from: 14, within: '12h' },
  ];
  const feeds = Object.fromEntries(
    [0, 1, 2, 3, 4, 5].map((n) => [`feed${n}`, { expect: expectRows, where: `edition = '${n}'` }]),
  );
  const world = await start('01-01 00:00', { shows, feeds, config: { check_every: `${SWEEP_HOURS}h` } });
  await world.database.run(
    "insert into raw.rows select 'show-' || s, f from generate_series(0, 89) s, generate_series(0, 5) f",
  );
  world.onStep = async () => {
    const spell = Math.floor(world.now / (3 * DAY));
    await world.database.run('update raw.rows set at = $1, loaded = $1 where (show, edition) <> ($2, $3)', [
      iso(world.now),
      `show-${(spell * 7) % 90}`,
      spell % 6,
    ]);
  };

  const quarters = [];
  for (const quarter of [1, 2, 3, 4]) {
    for (let week = 0; week < 13; week++) {
      await world.run('7d');
      await world.store.script('vacuum');
      // The stand-in's memory is not the bot's.
      world.forget();
    }
    collect();
    const [row] = await world.store.query<object>(`
      select (select count(*) from showfresh.changes) as changes, (select count(*) from showfresh.incidents) as incidents,
        (select count(*) from showfresh.sweeps) as "sweepRows",
        (select sum(pg_total_relation_size(oid))::float8 / 1e6 from pg_class
          where relnamespace = 'showfresh'::regnamespace and relkind = 'r') as "storeMB"`);
    quarters.push({ quarter, heapMB: Math.round(process.memoryUsage().heapUsed / 1e5) / 10, ...row });
  }
  console.table(quarters);
  const [first, , , last] = quarters as Record<string, number>[];
  expect(last.heapMB).toBeLessThan(first.heapMB * 1.2);
  expect(last.sweepRows).toBe(6);
  expect(last.changes).toBeLessThan((0.05 * 540 * 364 * DAY) / (SWEEP_HOURS * HOUR));
});
