import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { HOUR, iso } from '../src/freshness/time.js';
import { roleOf } from '../src/input/column-roles.js';
import { MAIN, run } from './support/command.js';
import { useDatabase } from './support/database.js';
import { folderWith } from './support/files.js';

const database = useDatabase();
const textOf = (folder: string, name: string) => readFileSync(join(folder, name), 'utf8');
const configIn = (folder: string) => parse(textOf(folder, 'showfresh.yml'));

test.each([
  ['load', '_fivetran_synced _airbyte_extracted_at _sdc_batched_at _loaded_at _PARTITIONTIME dbt_updated_at LoadedAt'],
  ['load', 'loadedat etl_created_at ingestion_time last_synced lastsyncdate dw_insert_ts __hevo__ingested_at Imported'],
  ['load', 'uuid_ts as_of_date file_date ReportDate row_created_at'],
  ['event', 'registered_at ScannedAt order_date event_time paidat'],
  ['modified', 'updated_at SystemModstamp LastModifiedDate'],
  ['other', 'birth_date expires_at event_date starts_at deleted_at LastViewedDate'],
  ['unclear', 'created_at ts downloaded_at'],
])('these are named as %s times: %s', (role, names) => {
  expect(names.split(' ').filter((name) => roleOf(name) !== role)).toEqual([]);
});

async function warehouse() {
  await database.run(`
    create table raw.registrations as
    select date_trunc('hour', at) + interval '1 hour' as _fivetran_synced, n as event_id, date '1980-01-01' as birth_date,
      (array['expo', 'gala'])[1 + n % 2] as show_code, n || '@example.com' as email, at as updated_at, at as created_at
    from generate_series(1, 3000) as n, lateral (select now() - interval '1 hour' - n * interval '20 min' as at) as t;
    create table raw."Badge Scans" (show text, "LoadedAt" timestamp, "ScannedAt" timestamp);
    create table raw.leads (id int, _airbyte_extracted_at timestamptz);
    create table raw.job_runs (show text, created_at timestamptz)`);
}

test('from a database: likely feeds, a backtest, a calendar to fill in, and a config that then works', async () => {
  await warehouse();
  const folder = folderWith({});
  const { code, stdout } = await run(['init', database.url, '--command', 'data'], {}, folder);
  expect(code).toBe(0);
  expect(configIn(folder)).toMatchObject({ sources: { warehouse: { url: '${WAREHOUSE_URL}' } } });
  expect(configIn(folder).feeds).toEqual({
    'badge-scans': expect.objectContaining({
      table: 'raw."Badge Scans"',
      event_time: 'ScannedAt',
      load_time: 'LoadedAt',
      timezone: 'UTC',
      expect: 'auto',
    }),
    // Its rows are as regular as a machine's, so a flat window does best.
    registrations: expect.objectContaining({
      show_column: 'show_code',
      event_time: 'created_at',
      load_time: '_fivetran_synced',
      expect: expect.stringMatching(/^[23]h/),
    }),
  });
  expect(stdout).toMatch(/Pages to expect.*registrations +\w+ \(chosen\) +0 /s);
  const manifest = JSON.parse(new URL(/https:\S+/.exec(stdout)?.[0] ?? '').searchParams.get('manifest_json') ?? '');
  expect(manifest.features.slash_commands[0].command).toBe('/data');
  expect(statSync(join(folder, '.env')).mode & 0o077).toBe(0);

  expect((await run(['check'], {}, folder)).stderr).toContain('shows.csv:2: opens: is missing');
  writeFileSync(
    join(folder, 'shows.csv'),
    textOf(folder, 'shows.csv').replaceAll(',,,,,', ',2099-01-01,2099-01-02,,,'),
  );
  expect(await run(['check', 'registrations'], {}, folder)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('2 fresh'),
  });
});

test('it overwrites nothing, uses the calendar that is there, and keeps a password out of the config', async () => {
  await warehouse();
  const files = { '.env': 'OTHER=1\n', 'shows.csv': 'Show;Start Date;End Date\nexpo;2099-01-01;2099-01-02\n' };
  const folder = folderWith(files);
  const url = Object.assign(new URL(database.url), { password: new URL(database.url).password || 'hunter2' });
  const args = ['init', url.href, '--table', 'leads', '--table', 'REGISTRATIONS'];
  const { stdout, stderr } = await run(args, {}, folder);
  expect(stdout).toMatch(/standard.*Set WAREHOUSE_URL/s);
  expect(configIn(folder).feeds.leads).toMatchObject({ load_time: '_airbyte_extracted_at', measure: 'load_time' });
  const written = textOf(folder, 'showfresh.yml');
  expect(written + stdout + stderr).not.toContain(`:${url.password}@`);
  expect(await run(args, {}, folder)).toMatchObject({ code: 2, stderr: expect.stringContaining('overwrites nothing') });
  expect(['.env', 'shows.csv', 'showfresh.yml'].map((name) => textOf(folder, name))).toEqual([
    ...Object.values(files),
    written,
  ]);
});

test('it says which of its guesses could make dead data look fresh', async () => {
  await database.run(`
    create table raw.orders as select 'expo' as show, current_date - 20 as order_date, now() as created_at;
    create table raw.tickets as select 'Expo' as show, '' as registered_at, localtimestamp as created_at`);
  const folder = folderWith({});
  const { stdout } = await run(['init', database.url, '--timezone', 'America/Chicago'], {}, folder);
  expect(configIn(folder).feeds).toMatchObject({ orders: { event_time: 'order_date' }, tickets: { timezone: 'UTC' } });
  expect(stdout).toMatch(
    /tickets: Is created_at when.*registered_at may be the real.*read as UTC.*shares no show with orders/s,
  );
});

test('an event time that is kept as text or a number is not passed over for a column that a loader sets', async () => {
  await database.run(`
    create view raw.dead as select now() - interval '20 days' as at, now() as created_at;
    create table raw.orders as select extract(epoch from at)::bigint as "Ordered At", created_at from raw.dead;
    create table raw.scans as select to_json(at) #>> '{}' as scanned_at from raw.dead union all select '';
    create table raw.sales as select '2027-01-02 15:15:00 JST' as sold_at, 202701021515 as paid_at, created_at from raw.dead;
    create table raw.bookings as select true as booked;
    create table raw."\${tickets}" as select to_char(at, 'DD/MM/YYYY') as sold_on, created_at from raw.dead;
    create table raw.leads as select true as registered, 1803898800 as registration,
      49900 as order_cents, 49900 as amount_captured, at as created_at from raw.dead`);
  const folder = folderWith({});
  expect((await run(['init', database.url], {}, folder)).stdout).toContain('sold_on is text');
  const { checks } = JSON.parse((await run(['check', '--json'], {}, folder)).stdout);
  const twentyDays = { ageSeconds: expect.closeTo(20 * 86_400, -3) };
  expect(Object.fromEntries(checks.map((check: { feed: string }) => [check.feed, check]))).toMatchObject({
    orders: twentyDays,
    scans: twentyDays,
    leads: twentyDays,
    sales: { status: 'unknown' },
    tickets: { status: 'unknown', error: expect.stringContaining('to_timestamp(nullif(sold_on') },
  });
});

const EXPORT = `Registrations report\n\nOrder;ExportedAt;Show Name;Registered\n${[1, 2, 3]
  .map(
    (n) =>
      `2027010${n};${iso(Date.now())};Spring Expo;${iso(Date.now() - n * HOUR)
        .slice(0, 16)
        .replace('T', ' ')}`,
  )
  .join('\n')}\n`;

test('from an export as a vendor saves it', async () => {
  const folder = folderWith({ 'Registrations 2027.csv': EXPORT });
  await run(['init', 'Registrations 2027.csv', '--config', 'ops/showfresh.yml', '--timezone', 'UTC'], {}, folder);
  expect(configIn(join(folder, 'ops'))).toMatchObject({
    sources: { export: { files: '../Registrations 2027.csv' } },
    feeds: { 'registrations-2027': { show_column: 'Show Name', event_time: 'Registered', load_time: 'ExportedAt' } },
  });
});

test.each([
  [[], 2, 'Give a database URL'],
  [['oracle://db'], 2, 'must start with postgres://'],
  [['absent.csv'], 1, 'No file matches absent.csv'],
  [['export.csv', '--event-time', 'Registred'], 2, /Did you mean "Registered"\?/],
  [['export.csv', '--channel', '#alerts'], 2, '--channel: "#alerts" is not the id'],
  [['reader:hunter2@db/warehouse'], 2, 'must start with postgres://'],
  [['export.csv', 'plain.csv'], 2, 'Quote a pattern'],
  [['bare.csv'], 1, 'has no header'],
  [['dates.csv'], 1, '--date-order'],
  [['plain.csv'], 1, /^plain.csv needs a time column/m],
  [['empty.csv'], 1, 'has no rows'],
  [['serials.csv'], 1, 'has no time that can be read'],
])('init %j says why not, and writes nothing', async (args, code, message) => {
  const folder = folderWith({
    'export.csv': EXPORT,
    'plain.csv': 'name,town\nAda,Leeds\n',
    'empty.csv': 'show,paid\n',
    'serials.csv': 'show,paid_at,created_at\nexpo,46100.5,2026-12-01 10:00\n',
    'bare.csv': 'expo,2026-12-01 10:00\n',
    'dates.csv': 'show,paid\nexpo,03/04/2026\n',
  });
  expect(await run(['init', ...args], {}, folder)).toMatchObject({ code, stderr: expect.stringMatching(message) });
  expect(readdirSync(folder)).toHaveLength(6);
});

// util-linux's script gives the command a terminal.
test.runIf(spawnSync('script', ['--version']).status === 0)(
  'in a terminal it asks, and asks again after a slip',
  () => {
    const folder = folderWith({ 'export.csv': EXPORT });
    const input = [
      'export.csv',
      'London',
      'UTC',
      '',
      'none',
      '',
      '',
      '12 April 2099',
      '2099-04-11',
      '',
      'C0ALERTS',
      '',
    ];
    const command = `"${process.execPath}" "${MAIN}" init`;
    const { stdout, status } = spawnSync('script', ['-qec', command, '/dev/null'], {
      cwd: folder,
      input: input.join('\n'),
      encoding: 'utf8',
      timeout: 60_000,
      killSignal: 'SIGKILL',
    });
    expect(status).toBe(0);
    expect(stdout).toMatch(/Did you mean "Europe\/London".*before it opens/s);
    expect(textOf(folder, 'shows.csv')).toContain('spring expo,2099-04-12,2099-04-12');
    expect(configIn(folder)).toMatchObject({ slack: { alerts: 'C0ALERTS' } });
    expect(configIn(folder).feeds.export).not.toHaveProperty('load_time');
  },
);
