import pLimit, { type LimitFunction } from 'p-limit';
import type { SourceConfig } from '../../config/config.js';
import { type Duration, SECOND } from '../../freshness/time.js';
import type { SourceError } from '../source.js';
import type { Dialect, Driver, Engine, Field, Row, Session } from './engine.js';
import { sourceError } from './failure.js';

export interface Limits {
  connect: Duration;
  lock: Duration;
  /** The server enforces the timeout; this one is for a server that has stopped answering. */
  silence: Duration;
  /** For a whole history, where it comes as the answer to one statement. */
  history: Duration;
}

export function limitsOf({ timeout }: SourceConfig): Limits {
  return {
    connect: Math.min(timeout, 10 * SECOND),
    lock: Math.floor(Math.min(timeout / 2, 5 * SECOND)),
    silence: timeout + 2 * SECOND,
    history: 20 * timeout,
  };
}

export function rowOf(fields: readonly Field[], values: readonly unknown[]): Row {
  const row: Row = {};
  for (const [at, { name }] of fields.entries()) row[name] = values[at] === null ? null : String(values[at]);
  return row;
}

/** Hands out sessions on one source, so many at a time. Its driver is loaded for the first. */
export class Sessions {
  // A pool's own queue counts against its connect timeout, so one slow feed would fail those behind it.
  private readonly limit: LimitFunction;
  private engine: Promise<Engine> | null = null;
  private driver: Driver | null = null;
  private outage: { seenAt: number; error: SourceError } | null = null;

  constructor(
    private readonly config: SourceConfig,
    private readonly loadEngine: () => Promise<Engine>,
  ) {
    this.limit = pLimit(config.connections);
  }

  run<T>(work: (session: Session, dialect: Dialect) => Promise<T>): Promise<T> {
    const queuedAt = performance.now();
    return this.limit(async () => {
      // Feeds that queued behind a failed connection share its verdict instead of each waiting it out.
      if (this.outage && this.outage.seenAt > queuedAt) throw this.outage.error;
      this.engine ??= this.loadEngine();
      const engine = await this.engine;
      const connection = await this.connect(engine);
      let healthy = true;
      const fail = (error: Error): never => {
        const fault = this.driver?.faultOf(error) ?? null;
        healthy &&= fault !== null;
        throw sourceError(error, fault, engine.name, this.config);
      };
      const session: Session = {
        query: (sql) => connection.query(sql).catch(fail),
        stream: (...args) => connection.stream(...args).catch(fail),
      };
      try {
        await connection.begin().catch(fail);
        return await work(session, engine.dialect);
      } finally {
        await connection.release(healthy);
      }
    });
  }

  private async connect(engine: Engine): ReturnType<Driver['connect']> {
    try {
      this.driver ??= engine.driverFor(this.config);
      return await this.driver.connect();
    } catch (error) {
      this.outage = { seenAt: performance.now(), error: sourceError(error as Error, null, engine.name, this.config) };
      throw this.outage.error;
    }
  }

  async close(): Promise<void> {
    await this.driver?.close();
  }
}
