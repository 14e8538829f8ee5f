import pLimit, { type LimitFunction } from 'p-limit';
import pg from 'pg';
import type { SourceConfig } from '../../config/config.js';
import { type Duration, MINUTE, SECOND } from '../../freshness/time.js';
import { sourceError } from './failure.js';

/** Every value is text: the driver would read zoneless times in this process's zone. */
export type Row = Record<string, string | null>;
export type Query = (sql: string) => Promise<pg.QueryResult<Row>>;

const AS_TEXT: pg.CustomTypesConfig = { getTypeParser: () => (value: string) => value };
const LONGEST_LOCK_WAIT: Duration = 5 * SECOND;
const LONGEST_CONNECT: Duration = 10 * SECOND;

/** Hands out read-only, time-limited transactions on one source. */
export class Sessions {
  private readonly pool: pg.Pool;
  // The pool's own queue counts against its connect timeout, so one slow feed would fail those behind it.
  private readonly limit: LimitFunction;
  private outage: { seenAt: number; error: unknown } | null = null;

  constructor(private readonly config: SourceConfig) {
    this.limit = pLimit(config.connections);
    this.pool = new pg.Pool({
      connectionString: config.url,
      application_name: 'showfresh',
      max: config.connections,
      connectionTimeoutMillis: Math.min(config.timeout, LONGEST_CONNECT),
      idleTimeoutMillis: 2 * MINUTE,
      // The server enforces the timeout; this one is for a server that has stopped answering.
      query_timeout: config.timeout + 2 * SECOND,
      keepAlive: true,
      types: AS_TEXT,
    });
    // A broken connection fails its query, or is replaced if idle. Unheard, the event would end the process.
    this.pool.on('error', () => {});
    this.pool.on('connect', (client) => client.on('error', () => {}));
  }

  run<T>(work: (query: Query) => Promise<T>): Promise<T> {
    const queuedAt = performance.now();
    return this.limit(async () => {
      // Feeds that queued behind a failed connection share its verdict instead of each waiting it out.
      if (this.outage && this.outage.seenAt > queuedAt) throw this.outage.error;
      const client = await this.connect();
      let healthy = true;
      const send = (config: pg.QueryConfig): Promise<pg.QueryResult<Row>> =>
        client.query<Row>(config).catch((error: unknown) => {
          healthy &&= error instanceof pg.DatabaseError;
          throw sourceError(error, this.config, true);
        });
      try {
        await send({ text: this.begin() });
        // The extended protocol takes one statement, so SQL from the config cannot end the read-only transaction.
        return await work((text) => send({ text, queryMode: 'extended' } as pg.QueryConfig));
      } finally {
        if (healthy) healthy = await client.query('rollback').then(Boolean, () => false);
        client.release(!healthy);
      }
    });
  }

  private async connect(): Promise<pg.PoolClient> {
    try {
      return await this.pool.connect();
    } catch (error) {
      this.outage = { seenAt: performance.now(), error: sourceError(error, this.config, false) };
      throw this.outage.error;
    }
  }

  private begin(): string {
    const { timeout } = this.config;
    return `begin read only;
      set local statement_timeout = ${timeout};
      set local lock_timeout = ${Math.floor(Math.min(timeout / 2, LONGEST_LOCK_WAIT))};
      set local timezone = 'UTC';
      set local datestyle = 'ISO';
      set local extra_float_digits = 3;
      set local jit = off`;
  }

  close(): Promise<void> {
    return this.pool.end();
  }
}
