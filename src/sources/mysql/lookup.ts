import { SECOND, type WallTime } from '../../freshness/time.js';
import type { Moment, Watch } from '../source.js';
import { Conditions } from '../sql/conditions.js';
import type { Layout, Lookup, Query, Row } from '../sql/engine.js';
import { distinctLoads, loadedRows, SEARCHED_ROWS } from '../sql/loads.js';
import { readingsOf, scanSql } from '../sql/scan.js';
import { all } from '../sql/spelling.js';
import { timesSql } from '../sql/times.js';

// These planners take a range of an index only for constants, so the common SQL is narrowed to a range a show.

/** Past this the planner gives up on ranges. */
const MOST_RANGES = 5000;

/** Means the same whether or not the server takes a backslash as an escape. */
export function hex(text: string): string {
  return `x'${Buffer.from(text).toString('hex')}'`;
}

/** In the column's own type and collation, as its index is. It may match more than the one spelling. */
function ofShow({ show }: Layout, key: string | null): string | null {
  return show && `${show} = _utf8mb4 ${hex(key ?? '')}`;
}

/** @param ranges Each show's key, and the least value of its time column. */
function narrowed(layout: Layout, ranges: readonly [string | null, string | null][]): Layout {
  const [{ sql }, fallback] = layout.clocks;
  const conditions = ranges.map(([key, from]) =>
    all(ofShow(layout, key), from && (fallback ? `(${sql} >= ${from} or ${sql} is null)` : `${sql} >= ${from}`)),
  );
  return ranges.length > MOST_RANGES
    ? layout
    : { ...layout, where: all(layout.where, `(${conditions.join(' or ') || 'false'})`) };
}

/** Each show's latest time that is not in the future, from the index alone. Null if it has none. */
async function tips(
  query: Query,
  layout: Layout,
  watches: readonly Watch[],
  { horizon }: Moment,
): Promise<Map<string | null, WallTime | null>> {
  const { dialect, table, show, clocks } = layout;
  const [clock] = clocks;
  const seen = `${clock.sql} <= ${clock.earliestOf(watches.map(({ zone }) => ({ zone, after: horizon })))}`;
  const grouped = show ? `group by ${show}` : '';
  const { rows } = await query(`
    select ${dialect.text('sf_show')} as sf_key, ${dialect.seconds('sf_at')} as sf_tip from (
      select ${show ?? 'null'} as sf_show, null as sf_at ${show ? `from ${table} ${grouped}` : ''}
      union all select ${show ?? 'null'}, max(${clock.sql}) from ${table} where ${seen} ${grouped}) as sf_tips
    order by sf_at limit ${2 * MOST_RANGES + 2}`);
  const named = rows.filter(({ sf_key }) => !show || sf_key !== null);
  return new Map(
    named.map(({ sf_key = null, sf_tip }) => [sf_key, sf_tip ? Math.floor(Number(sf_tip)) * SECOND : null]),
  );
}

/** Scans from each show's tip. Where no row from there on counts, it scans all of that show. */
async function newest(query: Query, layout: Layout, watches: readonly Watch[], moment: Moment): Promise<Row[]> {
  const scan = async (part: Layout): Promise<Row[]> => (await query(scanSql(part, watches, moment))).rows;
  const found = await tips(query, layout, watches, moment);
  if (found.size > MOST_RANGES) return scan(layout);
  const literal = (tip: WallTime | null): string | null =>
    tip === null ? null : layout.dialect.time(layout.clocks[0].type, tip, '');
  const near = await scan(
    narrowed(
      layout,
      [...found].map(([key, tip]) => [key, literal(tip)]),
    ),
  );

  // Only the first clock is in the index, so a row timed by the second proves nothing about the rest.
  const readings = readingsOf({ ...layout, clocks: [layout.clocks[0]] }, watches, near);
  const [present, watched] = [new Set(near.map(({ sf_key = null }) => sf_key)), new Set(watches.map(({ key }) => key))];
  const unsettled = new Set([
    ...watches.filter((_, at) => readings[at]?.lastEventAt === null).map(({ key }) => key),
    ...[...found.keys()].filter((key) => !present.has(key) && !watched.has(key)),
  ]);
  // A name that the column's character set cannot hold is an error to look for, so the table must have one like it.
  const loosely = (key: string | null): string | undefined =>
    key
      ?.normalize('NFKD')
      .replace(/\p{M}|\s+$/gu, '')
      .toLowerCase();
  const stored = new Set([...found.keys()].map(loosely));
  const wanted = [...unsettled].filter((key) => /^[ -~]*$/.test(key ?? '') || stored.has(loosely(key)));
  if (wanted.length === 0) return near;
  const whole = await scan(
    narrowed(
      layout,
      wanted.map((key) => [key, null]),
    ),
  );
  const isWanted = ({ sf_key = null }: Row): boolean => wanted.includes(sf_key);
  return [...near.filter((row) => !isWanted(row)), ...whole.filter(isWanted)];
}

export const MYSQL_LOOKUP: Lookup = {
  newest,
  async loads(query, layout, watches, moment, keys, count) {
    const { dialect, table, show, load, clocks } = layout;
    const shows = show ? keys.slice(0, MOST_RANGES) : [null];
    if (!load || shows.length === 0) return [];
    const rows = all(
      loadedRows(layout, load, watches, moment),
      new Conditions(layout, watches, moment).seen(clocks[0]),
    );
    const parts = shows.map(
      (key) => `(
        select ${load.sql} as sf_load from ${table} where ${all(ofShow(layout, key), rows)}
        order by ${clocks[0].sql} desc limit ${count > 1 ? Math.ceil(SEARCHED_ROWS / shows.length) : 1})`,
    );
    const from = `(${parts.join(' union all ')}) as sf_rows`;
    return distinctLoads(query, dialect, load.renamed('sf_load'), from, watches[0]?.zone ?? 'UTC');
  },
  timesSql(layout, shows, moment) {
    const [clock] = layout.clocks;
    const part = narrowed(
      layout,
      shows.map(({ key, after, zone }) => [key, clock.startingAt(after, zone)]),
    );
    return timesSql(part, shows, moment);
  },
};
