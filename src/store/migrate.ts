import { fileURLToPath } from 'node:url';
import Postgrator from 'postgrator';
import { change, type Store, StoreError } from './store.js';

const FOLDER = fileURLToPath(new URL('../../sql/', import.meta.url));

export function migrate(store: Store): Promise<void> {
  return change(store, async (sql) => {
    const postgrator = new Postgrator({
      driver: 'pg',
      migrationPattern: `${FOLDER.replaceAll('\\', '/').replace(/[[\]{}()*?]/g, '\\$&')}*.sql`,
      schemaTable: 'showfresh.migrations',
      newline: 'LF',
      execQuery: async (text) => ({ rows: await sql.query(text) }),
      execSqlScript: (text) => sql.script(text),
    });
    const [stored, known] = [await postgrator.getDatabaseVersion(), await postgrator.getMaxVersion()];
    if (stored > known) {
      throw new StoreError(`The store is at version ${stored}, and this Showfresh knows ${known}. Upgrade Showfresh.`);
    }
    await postgrator.migrate();
  });
}
