import pg from 'pg';
import type { SourceConfig } from '../../config/config.js';
import { MINUTE } from '../../freshness/time.js';
import type { Driver, Query, Row } from '../sql/engine.js';
import type { Fault } from '../sql/failure.js';
import { limitsOf } from '../sql/sessions.js';

const AS_TEXT: pg.CustomTypesConfig = { getTypeParser: () => (value: string) => value };
const TYPE_NAMES = new Map(Object.entries(pg.types.builtins).map(([name, id]) => [Number(id), name.toLowerCase()]));
const ROWS_A_FETCH = 20_000;

/** By SQLSTATE; the first that fits. */
const FAULTS: [RegExp, Fault['kind']][] = [
  [/^(08(?!P01)|28|3D|53300|57P)/, 'down'],
  [/^55P03/, 'locked'],
  [/^57014/, 'timeout'],
  [/^(08|0A|25|3F|40|42|53|54|55|57|58)/, 'named'],
  [/^22/, 'conversion'],
];

export function postgresDriver(config: SourceConfig): Driver {
  const limits = limitsOf(config);
  const pool = new pg.Pool({
    connectionString: config.url,
    application_name: 'showfresh',
    max: config.connections,
    connectionTimeoutMillis: limits.connect,
    idleTimeoutMillis: 2 * MINUTE,
    query_timeout: limits.silence,
    keepAlive: true,
    types: AS_TEXT,
  });
  // A broken connection fails its query, or is replaced if idle. Unheard, the event would end the process.
  pool.on('error', () => {});
  pool.on('connect', (client) => client.on('error', () => {}));
  const begin = `begin read only;
    set local statement_timeout = ${config.timeout};
    set local lock_timeout = ${limits.lock};
    set local timezone = 'UTC';
    set local datestyle = 'ISO';
    set local extra_float_digits = 3;
    set local jit = off`;

  return {
    async connect() {
      const client = await pool.connect();
      const query: Query = async (text) => {
        // The extended protocol takes one statement, so SQL from the config cannot end the read-only transaction.
        const { fields, rows } = await client.query<Row>({ text, queryMode: 'extended' } as pg.QueryConfig);
        const typeOf = (id: number): string => TYPE_NAMES.get(id) ?? 'of another type';
        return { rows, fields: fields.map(({ name, dataTypeID }) => ({ name, type: typeOf(dataTypeID) })) };
      };
      return {
        begin: () => client.query(begin),
        query,
        // Through a cursor, so that the time limit does not bound the table's size.
        async stream(sql, visit) {
          await query(`declare sf_rows no scroll cursor for ${sql}`);
          for (let more = true; more; ) {
            const { rows } = await query(`fetch ${ROWS_A_FETCH} from sf_rows`);
            for (const row of rows) visit(row);
            more = rows.length === ROWS_A_FETCH;
          }
        },
        release: async (healthy) => client.release(!(healthy && (await client.query('rollback').catch(() => null)))),
      };
    },
    faultOf(error) {
      if (!(error instanceof pg.DatabaseError)) return null;
      const { code = '' } = error;
      return { kind: FAULTS.find(([codes]) => codes.test(code))?.[1] ?? 'other', code: `SQLSTATE ${code}` };
    },
    close: () => pool.end(),
  };
}
