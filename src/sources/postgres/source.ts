import type { Feed, SourceConfig } from '../../config/config.js';
import type { Loads, Reading } from '../../freshness/reading.js';
import type { Span } from '../../freshness/time.js';
import {
  type FeedReading,
  type Moment,
  type Since,
  type Source,
  SourceError,
  type Table,
  type TimesVisitor,
  type Watch,
} from '../source.js';
import { all, Conditions, literal } from './conditions.js';
import { describe, enclosed, type Layout } from './describe.js';
import { LOADS_SHOWN, loadsAfterScan, loadsInLog, loadsInRows, newestLoads } from './loads.js';
import { lookupSql, MOST_GROUPS, scanSql } from './newest-sql.js';
import { type Row, Sessions } from './session.js';
import { streamTimes } from './times.js';

function readingOf({ clocks }: Layout, watch: Watch, rowsOfShow: readonly Row[]): Reading {
  const dateOnly = clocks[0].type === 'date';
  const reading: Reading = { lastEventAt: null, dateOnly, futureRows: 0, postdatedRows: 0 };
  for (const row of rowsOfShow) {
    if (row.edition !== null && row.edition !== watch.edition) continue;
    reading.futureRows += Number(row.future);
    reading.postdatedRows += Number(row.postdated);
    for (const [index, clock] of clocks.entries()) {
      const at = clock.instant(row[`newest_${index}`], watch.zone);
      if (at === null || (row.edition === null && at < watch.owns.from)) continue;
      if (at > (reading.lastEventAt ?? -Infinity)) {
        Object.assign(reading, { lastEventAt: at, dateOnly: clock.type === 'date' });
      }
    }
  }
  return reading;
}

export class PostgresSource implements Source {
  private readonly sessions: Sessions;

  constructor(config: SourceConfig) {
    this.sessions = new Sessions(config);
  }

  read(
    feed: Feed,
    watches: Watch[],
    moment: Moment,
    wantsLoads: (readings: Reading[]) => boolean,
  ): Promise<FeedReading> {
    return this.sessions.run(async (query) => {
      const layout = await describe(query, feed);
      const { rows } = await query((layout.indexed ? lookupSql : scanSql)(layout, watches, moment));
      if (rows.length > MOST_GROUPS) {
        throw new SourceError('The table has over 50,000 shows and editions. Check show_column and edition_column.');
      }
      const rowsByKey = new Map<string | null, Row[]>();
      for (const row of rows) {
        const group = rowsByKey.get(row.key ?? null) ?? [];
        group.push(row);
        rowsByKey.set(row.key ?? null, group);
      }
      const readings = watches.map((watch) => readingOf(layout, watch, rowsByKey.get(watch.key) ?? []));

      const readLoads = async (): Promise<Loads> => {
        if (feed.loadLog) return { from: 'log', times: await loadsInLog(query, feed, feed.loadLog, moment) };
        const count = wantsLoads(readings) ? LOADS_SHOWN : 1;
        const scanned =
          layout.indexed || layout.load?.followsShow
            ? null
            : rows.map(({ loaded }) => layout.load?.loadInstant(loaded, 'UTC') ?? null);
        const known = scanned && newestLoads(scanned, moment, count);
        const times = known && (count === 1 ? known : await loadsAfterScan(query, layout, watches, moment, known));
        return { from: 'rows', times: times ?? (await loadsInRows(query, layout, watches, moment, count)) };
      };
      return { readings, loads: await readLoads(), keys: [...rowsByKey.keys()].filter((key) => key !== null) };
    });
  }

  count(feed: Feed, watches: (Watch & { span: Span })[], moment: Moment): Promise<number[]> {
    return this.sessions.run(async (query) => {
      const layout = await describe(query, feed);
      const counts = watches.map((watch, index) => {
        const is = new Conditions(layout, [watch], moment);
        const timed = layout.clocks.map((clock) => {
          const owned = is.ofEdition(literal(watch.edition), is.within(clock, watch.owns, watch.zone));
          return all(is.valid(clock), is.within(clock, watch.span, watch.zone), owned);
        });
        const ofShow = layout.show && `${layout.show}::text = ${literal(watch.key)}`;
        const rows = all(ofShow, layout.where, `(${timed.join(' or ')})`);
        return `(select count(*) from ${layout.table} where ${rows}) as count_${index}`;
      });
      const { rows } = await query(`select ${counts}`);
      return watches.map((_, index) => Number(rows[0]?.[`count_${index}`]));
    });
  }

  times(feed: Feed, shows: Since[], moment: Moment, visit: TimesVisitor): Promise<{ dateOnly: boolean }> {
    return this.sessions.run(async (query) => {
      const layout = await describe(query, feed);
      await streamTimes(query, layout, shows, moment, visit);
      return { dateOnly: layout.clocks[0].type === 'date' };
    });
  }

  table(sql: string, mostRows: number): Promise<Table> {
    return this.sessions.run(async (query) => {
      const { fields, rows } = await query(`select * from ${enclosed(sql)} as sf_table limit ${mostRows}`);
      const columns = fields.map(({ name }) => name);
      return { columns, rows: rows.map((row) => columns.map((name) => row[name] ?? '')) };
    });
  }

  close(): Promise<void> {
    return this.sessions.close();
  }
}
