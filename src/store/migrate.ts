import Postgrator from 'postgrator';
import { packageFile } from '../config/package-file.js';
import { type Sql, type Store, StoreError, writeInTurn } from './store.js';

const FOLDER = packageFile('sql/');

export function migrate(store: Store): Promise<void> {
  return writeInTurn(store, migrateIn);
}

export async function migrateIn(sql: Sql): Promise<void> {
  // The library would create the schema even where it exists, which a role that only owns it may not do.
  if ((await sql.query("select from pg_namespace where nspname = 'showfresh'")).length > 0) {
    await sql.script('create table if not exists showfresh.migrations (version bigint primary key)');
  }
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
}
