import pLimit from 'p-limit';
import { tableInbox } from './inbox.js';
import type { EmbeddedSession } from './pglite.js';
import type { Sql, Store } from './store.js';

/** A store on one session, where a transaction keeps out all other statements. */
export function oneSessionStore(session: EmbeddedSession): Store {
  const inTurn = pLimit(1);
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
    close: () => inTurn(() => session.close()),
  };
}
