import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { run } from './support/command.js';
import { useDatabase } from './support/database.js';
import { configFile, EXPO, folderWith, ROWS } from './support/files.js';

const database = useDatabase();
const after = (count: number | null, period: string | null = 'hour') => ({ count, period });

function manifestOf(sources: Record<string, object>) {
  const entries = Object.entries(sources).map(([id, more]) => {
    const [source_name, name] = id.split('.');
    const freshness = { warn_after: after(1), error_after: after(6), filter: null };
    const common = { source_name, name, relation_name: `"dev"."raw"."${name}"`, loaded_at_field: 'at', freshness };
    return [`source.shop.${id}`, { unique_id: `source.shop.${id}`, ...common, ...more }];
  });
  const metadata = { dbt_schema_version: 'https://schemas.getdbt.com/dbt/manifest/v12.json', adapter_type: 'postgres' };
  return JSON.stringify({ metadata, sources: Object.fromEntries(entries), disabled: { 'source.shop.a.off': [] } });
}

const imported = (manifest: string) =>
  run(['import', 'dbt', join(folderWith({ 'manifest.json': manifest }), 'manifest.json')]);

test("imported sources get dbt's verdicts, except where dbt is fooled by a row from the future", async () => {
  await database.run(`
    create table raw.orders as select now() at time zone 'UTC' - age * interval '1 hour' as at, age = 0 as is_test from unnest(array[0, 2]) as age;
    create table raw.texts as select (now() - interval '7 hours')::text as paid;
    create table raw."Odd Name" as select now() - interval '30 days' as _fivetran_synced;
    create table raw.empty (at timestamptz);
    create table raw.future as select unnest(array[now() - interval '30 days', '2099-01-01']) as at`);
  const filtered = { warn_after: after(60, 'minute'), error_after: after(1, 'day'), filter: 'not is_test' };
  const warnOnly = { freshness: { warn_after: after(1, 'day'), error_after: after(null, null) } };
  const { stdout } = await imported(
    manifestOf({
      'a.orders': { freshness: filtered },
      'b.orders': { freshness: filtered, loaded_at_query: 'select max(at) -- newest\nfrom {{this}}' },
      'a.texts': { loaded_at_field: 'paid::timestamptz' },
      'a.odd': { ...warnOnly, relation_name: '"dev"."raw"."Odd Name"', loaded_at_field: '"_fivetran_synced"' },
      'a.empty': {},
      'b.empty': warnOnly,
      'a.future': {},
      'a.missing': {},
    }),
  );
  expect(parse(stdout).feeds.odd).toMatchObject({
    load_time: '_fivetran_synced',
    measure: 'load_time',
    tier: 'digest',
  });
  const folder = folderWith({ 'showfresh.yml': `sources: { warehouse: { url: "${database.url}" } }\n${stdout}` });
  const checked = await run(['check', '--format', 'dbt'], {}, folder);
  const { results, metadata } = JSON.parse(checked.stdout);
  const byId = Object.fromEntries(results.map((result: { unique_id: string }) => [result.unique_id.slice(12), result]));
  expect(checked.code).toBe(1);
  expect(byId).toMatchObject({
    'a.orders': {
      status: 'warn',
      criteria: { warn_after: after(1), error_after: after(1, 'day'), filter: 'not is_test' },
    },
    'b.orders': { status: 'pass' },
    'a.texts': { status: 'error', max_loaded_at_time_ago_in_s: expect.closeTo(7 * 3600, -3) },
    'a.odd': { status: 'warn' },
    'a.empty': { status: 'error', max_loaded_at: '0001-01-01T00:00:00+00:00' },
    'b.empty': { status: 'warn' },
    'a.future': { status: 'error' },
  });
  expect(byId['a.missing']).toEqual({
    unique_id: expect.any(String),
    status: 'runtime error',
    error: expect.stringContaining('does not exist'),
  });
  expect((await run(['check', '--format', 'dbt'], {}, folder)).stdout).not.toContain(metadata.invocation_id);
});

test('a load time is marked as one, however it is written', async () => {
  const { stdout } = await imported(
    manifestOf({
      'a.cast': { loaded_at_field: "convert_timezone('UTC', _airbyte_extracted_at)" },
      'a.query': { loaded_at_query: 'select max(_loaded_at) from {{ this }}' },
      'a.mixed': { loaded_at_field: 'coalesce(ordered_at, _sdc_batched_at)' },
    }),
  );
  expect(Object.values(parse(stdout).feeds)).toMatchObject(Array(3).fill({ measure: 'load_time' }));
});

test('what cannot be carried over is listed', async () => {
  const { code, stdout, stderr } = await imported(
    manifestOf({
      'a.fine': { freshness: { warn_after: after(9), error_after: after(6) } },
      'a.unchecked': { freshness: null },
      'a.metadata': { loaded_at_field: null },
      'a.jinja': { loaded_at_query: "select max(at) from {{ ref('other') }}" },
    }),
  );
  expect([code, parse(stdout).feeds]).toEqual([0, { fine: expect.objectContaining({ expect: '6h' }) }]);
  expect(stderr).toMatch(
    /off: it is disabled.*unchecked: .*no freshness.*metadata: .*loaded_at_field.*jinja: .*Jinja/s,
  );
});

test.each([
  ['version: 2\nsources: []', 'Is not JSON'],
  ['{"metadata":{"dbt_schema_version":"https://schemas.getdbt.com/dbt/sources/v3.json"}}', 'Is not a dbt manifest'],
])('%j is refused', async (text, message) => {
  expect(await imported(text)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test('a manifest that is not there says which file to give', async () => {
  expect(await run(['import', 'dbt', 'absent.json'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('there is no such file. Give target/manifest.json'),
  });
});

test('each show is a result of its own, timed by its event, with its days to open as text', async () => {
  await database.run(`${ROWS}; insert into raw.rows values ('expo', null, '2027-02-28 00:00Z', '2027-03-01 06:59Z')`);
  const file = configFile(database.url, { shows: [EXPO, { ...EXPO, show: 'gala', on_sale: '2027-04-01' }] });
  const { stdout } = await run(['check', '--config', file, '--at', '2027-03-01T07:00Z', '--format', 'dbt']);
  expect(JSON.parse(stdout).results).toMatchObject([
    {
      unique_id: 'source.showfresh.warehouse.registrations.expo',
      status: 'error',
      max_loaded_at: '2027-02-28T00:00:00+00:00',
      adapter_response: { show: 'expo', edition: '2027', days_to_open: '42', cause: 'source' },
    },
    { status: 'pass', adapter_response: { show: 'gala', status: 'idle' } },
  ]);
});
