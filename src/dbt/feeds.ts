import { feedNameFrom, type WrittenKey } from '../config/feed-yaml.js';
import type { Tier } from '../freshness/result.js';
import { spellExpectation } from '../freshness/spelling.js';
import { type Duration, SECOND } from '../freshness/time.js';
import { IN_DOUBT, roleOf, roleOfSql } from '../input/column-roles.js';
import { spellTableName, TABLE_NAME, tableNameParts } from '../input/table-name.js';
import type { DbtSource, Manifest } from './manifest.js';

export interface Imported {
  feeds: Map<string, WrittenKey[]>;
  /** Each source that got no feed, and why. */
  leftOut: string[];
}

export interface ImportOptions {
  source: string;
  /** By default, what dbt would fail for pages. */
  tier?: Tier;
}

const THIS = /\{\{-?\s*this\s*-?\}\}/g;
const LOAD_ONLY = 'a load time proves only that a load ran; name an event_time if the table has one';

/** Postgres reaches only the database of its url, whatever dbt's target called it. */
function tableOf(relation: string, adapter: string): string {
  const parts = tableNameParts(relation).map(({ name, quoted }) => (quoted ? name : name.toLowerCase()));
  return spellTableName(adapter === 'postgres' ? parts.slice(-2) : parts);
}

function timeKeys({ loaded_at_field, loaded_at_query, freshness, config }: DbtSource, table: string): WrittenKey[] {
  const hint = config?.event_time ? `${LOAD_ONLY}, such as ${config.event_time}` : LOAD_ONLY;
  const measure: WrittenKey = ['measure', 'load_time', hint];
  // As in dbt, the query wins over the field and ignores the filter.
  if (loaded_at_query) {
    const query: WrittenKey = ['time_query', loaded_at_query.replace(THIS, () => table).trim()];
    const selected = loaded_at_query.replace(THIS, '').split(/\bfrom\b/i)[0] ?? '';
    return roleOfSql(selected) === 'load' ? [query, measure] : [query];
  }
  const field = loaded_at_field?.trim() ?? '';
  const [part, another] = TABLE_NAME.test(field) ? tableNameParts(field) : [];
  const name = another ? undefined : part?.name;
  const role = name === undefined ? roleOfSql(field) : roleOf(name);
  const key = { load: 'load_time', modified: 'modified_time' }[role as string] ?? 'event_time';
  return [
    [key, name ?? { sql: field }, role === 'unclear' ? IN_DOUBT : undefined],
    ...(role === 'load' ? [measure] : []),
    ...(freshness?.filter ? [['where', freshness.filter.trim()] satisfies WrittenKey] : []),
  ];
}

function expectationOf(warnAfter: Duration | null, errorAfter: Duration | null): string {
  const within = errorAfter === null ? null : Math.max(errorAfter, SECOND);
  // In dbt too, a warning that comes no sooner than the error is never seen.
  const warn = warnAfter === null || warnAfter >= (within ?? Infinity) ? null : Math.max(warnAfter, SECOND);
  return spellExpectation({ kind: warn === null ? 'flat' : 'ladder', rungs: [{ from: null, within, warn }] });
}

function obstacle({ freshness, relation_name, loaded_at_field, loaded_at_query }: DbtSource): string | null {
  if ((freshness?.warn_after ?? freshness?.error_after ?? null) === null) return 'it has no freshness threshold';
  if (!loaded_at_field && !loaded_at_query)
    return "dbt times it by the warehouse's own metadata. Give it a loaded_at_field";
  if (!TABLE_NAME.test(relation_name ?? '')) return 'its relation is not a table name';
  const sql = loaded_at_query ? loaded_at_query.replace(THIS, '') : `${loaded_at_field} ${freshness?.filter}`;
  if (/\{\{|\{%/.test(sql)) return 'its SQL holds Jinja, which only dbt can render';
  return /\$\{\w+\}/.test(sql) ? 'its SQL holds ${...}, which the config would take for a variable' : null;
}

/** A feed for each of a manifest's sources that dbt would check, with the same meaning. */
export function feedsOf({ metadata, sources, disabled }: Manifest, options: ImportOptions): Imported {
  const all = Object.values(sources);
  const uses = new Map<string, number>();
  for (const { name } of all) uses.set(name, (uses.get(name) ?? 0) + 1);
  const feeds: Imported['feeds'] = new Map();
  const leftOut = Object.keys(disabled ?? {}).flatMap((id) =>
    id.startsWith('source.') ? `${id}: it is disabled` : [],
  );
  for (const each of all) {
    const why = obstacle(each);
    if (why) {
      leftOut.push(`${each.unique_id}: ${why}`);
      continue;
    }
    const { warn_after: warn = null, error_after: error = null } = each.freshness ?? {};
    const table = tableOf(each.relation_name ?? '', metadata.adapter_type ?? '');
    feeds.set(feedNameFrom(uses.get(each.name) === 1 ? each.name : `${each.source_name}.${each.name}`, feeds), [
      ['source', options.source],
      ['table', table],
      ...timeKeys(each, table),
      ['timezone', 'UTC'],
      ['expect', { yaml: expectationOf(warn, error) }],
      ['tier', options.tier ?? (error === null ? 'digest' : 'page')],
      ['dbt_id', each.unique_id],
    ]);
  }
  return { feeds, leftOut };
}
