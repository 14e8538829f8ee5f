import mysql, { type FieldPacket, type PoolConnection, type QueryError } from 'mysql2';
import type { SourceConfig } from '../../config/config.js';
import { type Duration, SECOND } from '../../freshness/time.js';
import type { Driver, Field, Row } from '../sql/engine.js';
import type { Fault } from '../sql/failure.js';
import { limitsOf, rowOf } from '../sql/sessions.js';

/** By error number; the first that fits. 3024 and 1969 are MySQL's and MariaDB's time limits. */
const FAULTS: [number[], Fault['kind']][] = [
  [[1040, 1045, 1053, 1927, 4031], 'down'],
  [[1205], 'locked'],
  [[1969, 3024], 'timeout'],
  [[1044, 1046, 1049, 1052, 1054, 1060, 1064, 1111, 1142, 1143, 1146, 1267, 1305, 1356, 1370, 1582, 1792], 'named'],
  [[1292, 1366, 1411, 1525, 1690], 'conversion'],
];

const TYPE_NAMES = mysql.Types as unknown as Record<number, string>;

function fieldOf({ name, columnType = -1 }: FieldPacket): Field {
  const type = TYPE_NAMES[columnType]?.toLowerCase() ?? 'of another type';
  return { name, type: /string|blob/.test(type) ? 'text' : type };
}

/** Each server runs its own kind of comment, and skips the other's. */
function timeLimit(limit: Duration): string {
  return `/*M! max_statement_time = ${limit / SECOND} */ /*!50708 max_execution_time = ${limit} */`;
}

/** The driver's own timeout ends with the first packet, so a server that stops part way would hang it. */
function send(
  connection: PoolConnection,
  sql: string,
  patience: Duration,
  visit: (row: Row) => void,
): Promise<Field[]> {
  return new Promise((resolve, reject) => {
    let fields: Field[] = [];
    const settle = (error?: Error): void => {
      clearTimeout(timer);
      connection.off('error', settle);
      error ? reject(error) : resolve(fields);
    };
    const timer = setTimeout(() => settle(new Error('it stopped answering')), patience);
    connection.once('error', settle);
    connection
      .query({ sql, rowsAsArray: true })
      .on('fields', (given?: FieldPacket[]) => {
        fields = given?.map(fieldOf) ?? [];
      })
      .on('result', (values) => Array.isArray(values) && visit(rowOf(fields, values)))
      .on('error', settle)
      .on('end', () => settle());
  });
}

export function mysqlDriver(config: SourceConfig): Driver {
  const limits = limitsOf(config);
  const url = new URL(config.url);
  // The driver wants a mapping here, where other databases' urls say true.
  if (url.searchParams.get('ssl') === 'true') url.searchParams.set('ssl', '{"verifyIdentity":true}');
  const pool = mysql.createPool({
    uri: url.href,
    connectionLimit: config.connections,
    connectTimeout: limits.connect,
    enableKeepAlive: true,
    dateStrings: true,
    jsonStrings: true,
    supportBigNumbers: true,
  });
  const begin = [
    `set time_zone = '+00:00', lock_wait_timeout = ${Math.ceil(limits.lock / SECOND)}, ${timeLimit(config.timeout)}`,
    'start transaction read only',
  ];

  return {
    async connect() {
      const { connection } = (await pool.promise().getConnection()) as unknown as { connection: PoolConnection };
      const run = (sql: string): Promise<unknown> => send(connection, sql, limits.silence, () => {});
      return {
        async query(sql) {
          const rows: Row[] = [];
          return { fields: await send(connection, sql, limits.silence, (row) => rows.push(row)), rows };
        },
        async stream(sql, visit, wholeHistory) {
          if (wholeHistory) await run(`set ${timeLimit(limits.history)}`);
          await send(connection, sql, (wholeHistory ? limits.history : 0) + limits.silence, visit);
        },
        async release(healthy) {
          if (healthy && (await run('rollback').catch(() => null))) connection.release();
          else connection.destroy();
        },
        begin: async () => {
          for (const statement of begin) await run(statement);
        },
      };
    },
    faultOf(error) {
      const { errno = 0, sqlState } = error as QueryError;
      if (!sqlState) return null;
      return { kind: FAULTS.find(([numbers]) => numbers.includes(errno))?.[1] ?? 'other', code: `error ${errno}` };
    },
    close: () =>
      pool
        .promise()
        .end()
        .catch(() => {}),
  };
}
