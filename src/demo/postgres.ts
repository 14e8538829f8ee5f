import type { PGlite } from '@electric-sql/pglite';
import { PGLiteSocketServer } from '@electric-sql/pglite-socket';

export interface LocalPostgres {
  url: string;
  stop(): Promise<void>;
}

/** An in-memory Postgres on a loopback port, for the real driver to connect to. Its clients share one session, so each
 * must keep its statements in transactions. */
export async function startLocalPostgres(db: PGlite): Promise<LocalPostgres> {
  const server = new PGLiteSocketServer({ db, host: '127.0.0.1', port: 0, maxConnections: 50 });
  await server.start();
  return {
    url: `postgres://postgres@${server.getServerConn()}/postgres`,
    async stop() {
      await server.stop();
      await db.close();
    },
  };
}
