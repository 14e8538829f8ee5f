import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { stringify } from 'yaml';

export const url = process.env.TEST_DATABASE_URL;
export const pool = new pg.Pool({ connectionString: url, max: 4 });

const root = mkdtempSync(join(tmpdir(), 'showfresh-bench-'));
process.on('exit', () => rmSync(root, { recursive: true }));
export const newFolder = () => mkdtempSync(join(root, 'run-'));

const DAY = 86_400_000;
export const six = (table) => Array(6).fill(table);

/** Four months of rows up to now, loaded each minute. One show in twenty stopped two days ago. */
export async function generate(table, rows, shows, indexed) {
  await pool.query(`
    create table if not exists ${table} as
    select 'show-' || n % ${shows} as show, at, date_trunc('minute', at) + interval '1 minute' as loaded
    from generate_series(${rows}, 1, -1) as n, lateral (
      select now() - interval '1 minute' - (n + random()) * interval '${1e7 / rows} s' - (n % 20 = 0)::int * interval '2 days' as at) as t`);
  await pool.query(
    indexed
      ? `create index if not exists ${table}_newest on ${table} (show, at)`
      : `drop index if exists ${table}_newest`,
  );
  await pool.query(`vacuum analyze ${table}`);
}

/** The shows open on nine days about a month away, in two zones. */
export function writeConfig(shows, tables, { feed = {}, daysOut = 30, source = { url }, ...settings } = {}) {
  const folder = newFolder();
  const lines = Array.from({ length: shows }, (_, n) => {
    const day = new Date(Date.now() + (daysOut + (n % 9)) * DAY).toISOString().slice(0, 10);
    return `show-${n},${day},${day},${n % 2 ? 'Europe/London' : 'America/Chicago'}\n`;
  });
  writeFileSync(join(folder, 'shows.csv'), `show,opens,closes,timezone\n${lines.join('')}`);
  const columns = { show_column: 'show', event_time: 'at', load_time: 'loaded' };
  const feeds = tables.map((table, n) => [
    `feed${n}`,
    { source: 'w', table, ...columns, expect: 'standard', tier: 'page', ...feed },
  ]);
  const config = {
    slack: { alerts: 'C0ALERTS' },
    sources: { w: source },
    calendar: { file: 'shows.csv' },
    ...settings,
  };
  writeFileSync(join(folder, 'showfresh.yml'), stringify({ ...config, feeds: Object.fromEntries(feeds) }));
  return join(folder, 'showfresh.yml');
}

/** The SQL that dbt sends, for each check. */
export function queriesACheck(shows, tables) {
  return tables.flatMap((table) =>
    Array.from(
      { length: shows },
      (_, n) => `select max(at) as max_loaded_at, now() as snapshotted_at from ${table} where show = 'show-${n}'`,
    ),
  );
}

/** Two years for each check: a stale hour every month, and an answered incident for every other check. */
export async function generateHistory(store, shows) {
  const checks = `generate_series(0, 5) as f, generate_series(0, ${shows - 1}) as s`;
  await store.script(`
    insert into showfresh.sweeps
    select 'feed' || f, now() - m * interval '30 days', now() - (m - 1) * interval '30 days' - interval '1 minute', false
    from generate_series(0, 5) as f, generate_series(1, 24) as m;
    insert into showfresh.changes (feed, show, from_at, until_at, status_since, status, edition, hypothetical)
    select 'feed' || f, 'show-' || s, began + after, began + after + length, began + after, status, '2027', false
    from generate_series(25, 2, -1) as m, ${checks},
      lateral (select now() - m * interval '30 days' + s % 720 * interval '1 hour' as began) as b,
      (values ('fresh', interval '0', interval '719 hours'), ('stale', '719 hours', '1 hour')) as v (status, after, length);
    insert into showfresh.incidents (kind, subject, channel, opened_at)
    select 'stale', 'feed feed' || n % 6, 'C0ALERTS', now() - interval '1 day' - n * interval '720 days' / ${3 * shows}
    from generate_series(${3 * shows}, 1, -1) as n;
    insert into showfresh.incident_checks
    select id, substr(subject, 6), 'show-' || id % ${shows}, opened_at, opened_at + interval '1 hour', 'recovered', '{}'
    from showfresh.incidents;
    insert into showfresh.incident_events (incident_id, at, kind, detail, delivered_at, judged)
    select id, opened_at, v.kind, detail::jsonb, opened_at, true from showfresh.incidents, (values
      ('page', '{"reason": "opened", "checks": []}'), ('acknowledged', '{"by": "U0ONE"}'), ('ended', '{"checks": [], "last": true}')
    ) as v (kind, detail)`);
  await store.script('analyze');
}
