import type { Engine } from '../sql/engine.js';
import { finiteTime, interval, quoted, valuesList } from '../sql/spelling.js';
import { trinoDriver } from './driver.js';

export const engine: Engine = {
  name: 'Trino',
  driverFor: trinoDriver,
  dialect: {
    namePart: (name) => quoted(name, '"'),
    identifier: (name) => quoted(name, '"'),
    literal: (text) => quoted(text, "'"),
    text: (sql) => `cast(${sql} as varchar)`,
    time: (type, value, microseconds) => finiteTime(type, value, microseconds, type === 'timestamptz' ? ' UTC' : ''),
    seconds: (sql) => `to_unixtime(cast(${sql} as timestamp(6) with time zone))`,
    later: ({ sql, type }, by) => `${type === 'date' ? `cast(${sql} as timestamp)` : sql} + ${interval(by)}`,
    rows: valuesList,
    timeType(type) {
      if (type.startsWith('timestamp')) return type.endsWith('with time zone') ? 'timestamptz' : 'timestamp';
      return type === 'date' ? 'date' : null;
    },
    casts: (column) => ({
      seconds: `from_unixtime(cast(${column} as double))`,
      milliseconds: `from_unixtime(cast(${column} as double) / 1000)`,
      digits: `date(date_parse(cast(${column} as varchar), '%Y%m%d'))`,
      offset: `from_iso8601_timestamp(replace(${column}, ' ', 'T'))`,
      zoneless: `cast(replace(${column}, 'T', ' ') as timestamp)`,
      date: `date(${column})`,
      other: `date_parse(${column}, '%d/%m/%Y %H:%i')`,
    }),
    async catalogue(query, table) {
      const { fields } = await query(`select * from ${table} limit 0`);
      const columns = fields.map(({ name }) => ({ name, indexedWith: [] }));
      return { columns, small: false, writable: null, createIndex: null };
    },
    columnsSql: `
      select table_schema as sf_schema, table_name as sf_table, column_name as sf_column, data_type as sf_type
      from information_schema.columns
      where table_schema = coalesce(current_schema, table_schema)
        and table_schema not in ('information_schema', 'pg_catalog', 'showfresh')
      order by 1, 2, ordinal_position`,
    lookup: null,
  },
};
