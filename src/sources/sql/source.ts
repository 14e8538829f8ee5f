import type { Feed, SourceConfig } from '../../config/config.js';
import type { Loads, Reading } from '../../freshness/reading.js';
import type { Span } from '../../freshness/time.js';
import { spellTableName, tableNameParts } from '../../input/table-name.js';
import {
  type FeedReading,
  type Inspection,
  LOADS_SHOWN,
  type Moment,
  type Outline,
  type OutlineColumn,
  type Since,
  type Source,
  SourceError,
  type Table,
  type TimesVisitor,
  type Watch,
} from '../source.js';
import { examined } from './casts.js';
import { countSql } from './count.js';
import { describe, describeQuery, tableSql } from './describe.js';
import type { Engine } from './engine.js';
import { loadsInLog, loadsInRows } from './loads.js';
import { repeatsIn } from './repeats.js';
import { MOST_GROUPS, readingsOf, scanSql } from './scan.js';
import { Sessions } from './sessions.js';
import { enclosed } from './spelling.js';
import { streamTimes } from './times.js';

/** Any database that has a dialect. Rows are aggregated there; only `times` brings them here. */
export class SqlSource implements Source {
  private readonly sessions: Sessions;

  constructor(config: SourceConfig, loadEngine: () => Promise<Engine>) {
    this.sessions = new Sessions(config, loadEngine);
  }

  read(
    feed: Feed,
    watches: Watch[],
    moment: Moment,
    wantsLoads: (readings: Reading[]) => boolean,
  ): Promise<FeedReading> {
    return this.sessions.run(async ({ query }, dialect) => {
      const layout = await describe(query, dialect, feed);
      const groups = layout.lookup
        ? await layout.lookup.newest(query, layout, watches, moment)
        : (await query(scanSql(layout, watches, moment))).rows;
      if (groups.length > MOST_GROUPS) {
        throw new SourceError('The table has over 50,000 shows and editions. Check show_column and edition_column.');
      }
      const readings = readingsOf(layout, watches, groups);
      const logged = feed.loadLog ? await loadsInLog(query, layout, feed, feed.loadLog, watches, moment) : null;
      const notes = logged?.notes.length ? logged.notes : await repeatsIn(query, layout, watches, moment);
      const count = (): number => (wantsLoads(readings) ? LOADS_SHOWN : 1);
      const loads: Loads = logged
        ? { from: 'log', times: logged.times }
        : { from: 'rows', times: await loadsInRows(query, layout, watches, moment, groups, count()) };
      if (notes[0]?.kind === 'repeated_file') for (const reading of readings) reading.repeated = true;
      return {
        readings,
        notes,
        loads,
        keys: [...new Set(groups.flatMap(({ sf_key }) => sf_key ?? []))],
      };
    });
  }

  count(feed: Feed, watches: (Watch & { span: Span })[], moment: Moment): Promise<number[]> {
    return this.sessions.run(async ({ query }, dialect) => {
      const { rows } = await query(countSql(await describe(query, dialect, feed), watches, moment));
      const counts = new Map(rows.map(({ sf_place, sf_rows }) => [Number(sf_place), Number(sf_rows)]));
      return watches.map((_, place) => counts.get(place) ?? 0);
    });
  }

  times(feed: Feed, shows: Since[], moment: Moment, visit: TimesVisitor): Promise<{ dateOnly: boolean }> {
    return this.sessions.run(async (session, dialect) => {
      const layout = await describe(session.query, dialect, feed);
      await streamTimes(session, layout, shows, moment, visit);
      return { dateOnly: layout.clocks[0].type === 'date' };
    });
  }

  table(sql: string, mostRows: number): Promise<Table> {
    return this.sessions.run(async ({ query }) => {
      const { fields, rows } = await query(`select * from ${enclosed(sql)} as sf_table limit ${mostRows}`);
      const columns = fields.map(({ name }) => name);
      return { columns, rows: rows.map((row) => columns.map((name) => row[name] ?? '')) };
    });
  }

  inspect(feed: Feed): Promise<Inspection> {
    return this.sessions.run(async ({ query }, dialect) => {
      const { table, lookup, wantedIndex, catalogue } = await describe(query, dialect, feed);
      if (feed.loadLog) await describeQuery(query, dialect, feed, 'load_log', feed.loadLog);
      const { createIndex, writable, hidesRows } = catalogue;
      const wanted = (!lookup && createIndex && wantedIndex) || [];
      const tooLong = wanted.find(({ tooLongToIndex }) => tooLongToIndex);
      const statement = `${createIndex} on ${table} (${wanted.map(({ sql }) => sql).join(', ')});`;
      const advice = [
        tooLong && `${tooLong.name} is too long a type to index. Make it a varchar.`,
        hidesRows && 'Row-level security applies to its role. Rows that are hidden from it count as missing.',
      ];
      return {
        writable,
        missingIndex: wanted.length > 0 ? statement : null,
        advice: advice.filter((each) => typeof each === 'string'),
      };
    });
  }

  survey(): Promise<Outline[]> {
    return this.sessions.run(async ({ query }, dialect) => {
      const tables = new Map<string, Outline>();
      for (const { sf_schema, sf_table, sf_column, sf_type } of (await query(dialect.columnsSql)).rows) {
        const table = spellTableName([sf_schema ?? '', sf_table ?? '']);
        const outline = tables.get(table) ?? { table, name: sf_table ?? '', columns: [] };
        outline.columns.push({ name: sf_column ?? '', time: dialect.timeType(sf_type ?? '') });
        tables.set(table, outline);
      }
      return [...tables.values()];
    });
  }

  examine(outline: Outline, isWanted: (column: string) => boolean): Promise<Outline> {
    return this.sessions.run(async ({ query }, dialect) => {
      const table = tableSql(dialect, tableNameParts(outline.table));
      const columns: OutlineColumn[] = [];
      for (const column of outline.columns)
        columns.push(
          column.time || !isWanted(column.name) ? column : await examined(query, dialect, table, column.name),
        );
      return { ...outline, columns };
    });
  }

  close(): Promise<void> {
    return this.sessions.close();
  }
}
