import pLimit from 'p-limit';
import { tableInbox } from './inbox.js';
import type { EmbeddedSession } from './pglite.js';
import type { Sql, Store } from './store.js';

/** A store on one session, where a transaction keeps out all other statements. */
export function oneSessionStore(open: () => EmbeddedSession): Store {
  const limit = pLimit(1);
  let session = open();
  const inTurn = <T>(work: () => Promise<T>): Promise<T> =>
    limit(() => {
      // Only between turns, so that no transaction spans two sessions.
      if (session.hasDied?.()) session = open();
      return work();
    });
  const sql: Sql = {
    query: (text, values) => inTurn(() => session.query(text, values)),
    script: (text) => inTurn(() => session.script(text)),
  };
  return {
    ...sql,
    inbox: tableInbox(sql),
    exclusively: (work) =>
      inTurn(async () => {
        await session.script('begin');
        try {
          const result = await work(session);
          await session.script('commit');
          return result;
        } catch (error) {
          await session.script('rollback');
          throw error;
        }
      }),
    // PGlite runs no autovacuum and no checkpointer.
    async tidy() {
      await sql.script('vacuum analyze');
      await sql.script('checkpoint');
    },
    close: () => limit(() => session.close()),
  };
}
