import pg from 'pg';
import { SECOND } from '../freshness/time.js';
import { tableInbox } from './inbox.js';
import { PARSERS, type Sql, type Store } from './store.js';

const WRITE_LOCK = 0x73686f77;

function sqlOn(client: pg.Pool | pg.PoolClient): Sql {
  return {
    query: async (text, values) => (await client.query(text, values)).rows,
    script: async (text) => void (await client.query(text)),
  };
}

export function serverStore(url: string): Store {
  const pool = new pg.Pool({
    connectionString: url,
    application_name: 'showfresh',
    max: 6,
    connectionTimeoutMillis: 15 * SECOND,
    query_timeout: 60 * SECOND,
    keepAlive: true,
    // Statements that are made together go out together, and still run in order.
    pipeline: true,
    // Timestamps are parsed from their text, whatever style the database prefers.
    onConnect: (client) => client.query("begin; set datestyle = 'ISO'; set jit = off; commit"),
    types: { getTypeParser: (id: number) => PARSERS[id] ?? pg.types.getTypeParser(id) } as pg.CustomTypesConfig,
  });
  // A broken connection fails its query, or is replaced if idle. Unheard, the event would end the process.
  pool.on('error', () => {});
  pool.on('connect', (client) => client.on('error', () => {}));
  return {
    ...sqlOn(pool),
    inbox: tableInbox(sqlOn(pool)),
    async exclusively(work) {
      const client = await pool.connect();
      try {
        // A process that freezes while it holds the write lock must not stop the others.
        await client.query(
          `begin; set local idle_in_transaction_session_timeout = '30s'; select pg_advisory_xact_lock(${WRITE_LOCK})`,
        );
        const result = await work(sqlOn(client));
        await client.query('commit');
        client.release();
        return result;
      } catch (error) {
        // Dropping the connection rolls back, whatever state it is in.
        client.release(true);
        throw error;
      }
    },
    tidy: async () => {},
    close: () => pool.end(),
  };
}
