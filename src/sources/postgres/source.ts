import type { Feed, SourceConfig } from '../../config/config.js';
import type { Loads, Reading } from '../../freshness/reading.js';
import type { Span } from '../../freshness/time.js';
import {
  type FeedReading,
  LOADS_SHOWN,
  type Moment,
  newestLoads,
  type Since,
  type Source,
  SourceError,
  type Table,
  type TimesVisitor,
  type Watch,
} from '../source.js';
import { countSql } from './count-sql.js';
import { describe, enclosed, type Layout } from './describe.js';
import { loadsAfterScan, loadsInLog, loadsInRows } from './loads.js';
import { lookupSql, MOST_GROUPS, scanSql } from './newest-sql.js';
import { repeatsInRows } from './repeats.js';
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

      const logged = feed.loadLog && (await loadsInLog(query, feed, feed.loadLog, moment, watches[0]?.zone ?? 'UTC'));
      const notes = [...(logged ? logged.notes : []), ...(await repeatsInRows(query, layout, watches, moment))].slice(
        0,
        1,
      );
      const readLoads = async (): Promise<Loads> => {
        if (logged) return { from: 'log', times: logged.times };
        const count = wantsLoads(readings) ? LOADS_SHOWN : 1;
        const scanned =
          layout.indexed || layout.load?.followsShow
            ? null
            : rows.map(({ loaded }) => layout.load?.loadInstant(loaded, 'UTC') ?? null);
        const known = scanned && newestLoads(scanned, moment, count);
        const times = known && (count === 1 ? known : await loadsAfterScan(query, layout, watches, moment, known));
        return { from: 'rows', times: times ?? (await loadsInRows(query, layout, watches, moment, count)) };
      };
      return {
        readings: readings.map((reading) => ({ ...reading, repeated: notes[0]?.kind === 'repeated_file' })),
        notes,
        loads: await readLoads(),
        keys: [...rowsByKey.keys()].filter((key) => key !== null),
      };
    });
  }

  count(feed: Feed, watches: (Watch & { span: Span })[], moment: Moment): Promise<number[]> {
    return this.sessions.run(async (query) => {
      const layout = await describe(query, feed);
      const { rows } = await query(countSql(layout, watches, moment));
      const counts = new Map(rows.map(({ place, rows }) => [Number(place), Number(rows)]));
      return watches.map((_, place) => counts.get(place) ?? 0);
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
