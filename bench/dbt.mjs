import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { newFolder, url } from './data.mjs';
import { once } from './measure.mjs';

const env = { ...process.env, DBT_SEND_ANONYMOUS_USAGE_STATS: 'false' };

/** `dbt source freshness` on the same checks, parsed beforehand. Null without a dbt that can do it. */
export async function timeDbt(shows, tables) {
  const cwd = newFolder();
  const { hostname: host, port, username: user, pathname } = new URL(url);
  const target = {
    type: 'postgres',
    host,
    port: Number(port),
    user,
    password: '',
    dbname: pathname.slice(1),
    schema: 'public',
    threads: 4,
  };
  const sources = tables.map((table) => ({
    name: table,
    schema: 'public',
    tables: Array.from({ length: shows }, (_, n) => ({
      name: `show_${n}`,
      identifier: table,
      config: {
        loaded_at_field: 'at',
        freshness: { error_after: { count: 12, period: 'hour' }, filter: `show = 'show-${n}'` },
      },
    })),
  }));
  mkdirSync(join(cwd, 'models'));
  writeFileSync(join(cwd, 'dbt_project.yml'), stringify({ name: 'bench', profile: 'bench' }));
  writeFileSync(join(cwd, 'profiles.yml'), stringify({ bench: { target: 'local', outputs: { local: target } } }));
  writeFileSync(join(cwd, 'models/sources.yml'), stringify({ version: 2, sources }));
  const dbt = (...args) => spawnSync('dbt', [...args, '--profiles-dir', '.'], { cwd, env, stdio: 'ignore' });
  if (dbt('parse').status !== 0) return null;
  const time = await once(() => dbt('source', 'freshness'));
  const { results } = JSON.parse(readFileSync(join(cwd, 'target/sources.json'), 'utf8'));
  return results.length === shows * tables.length ? time : null;
}
