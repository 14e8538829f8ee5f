import { existsSync } from 'node:fs';
import { access, constants } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { migrate, migrateIn } from './migrate.js';
import { type Sql, type Store, StoreError, writeInTurn } from './store.js';

export function embeddedFolder(configFile: string): string {
  return resolve(dirname(configFile), '.showfresh');
}

export function hasStore(url: string | null, configFile: string): boolean {
  return url !== null || existsSync(embeddedFolder(configFile));
}

async function connect(
  url: string | null,
  configFile: string,
  prepare: (store: Store) => Promise<void>,
): Promise<Store> {
  const folder = embeddedFolder(configFile);
  let store: Store | undefined;
  try {
    store = url
      ? (await import('./server.js')).serverStore(url)
      : await (await import('./embedded.js')).embeddedStore(folder);
    await prepare(store);
    return store;
  } catch (error) {
    await store?.close();
    if (error instanceof StoreError) throw error;
    const { message, code } = error as NodeJS.ErrnoException;
    const fix = url ? ' Its role must own the schema showfresh, or be allowed to create it.' : '';
    const place = url ? 'at DATABASE_URL' : `in ${folder}`;
    throw new StoreError(`The store ${place} cannot be opened: ${message || code}.${code === '42501' ? fix : ''}`);
  }
}

/** Postgres at `url`, or else the embedded store beside the config; either way, migrated. */
export function openStore(url: string | null, configFile: string): Promise<Store> {
  return connect(url, configFile, migrate);
}

class Rehearsed extends Error {}

/** Migrates and takes it back, since older processes that share the store would refuse a newer schema. */
async function rehearse(store: Store): Promise<void> {
  const andUndo = async (sql: Sql): Promise<never> => {
    await migrateIn(sql);
    await sql.query('update showfresh.feeds set feed = feed where false');
    throw new Rehearsed();
  };
  await writeInTurn(store, andUndo).catch((error: unknown) => {
    if (!(error instanceof Rehearsed)) throw error;
  });
}

/** Says how the store stands, and leaves it as it is. */
export async function tryStore(url: string | null, configFile: string): Promise<string> {
  const folder = embeddedFolder(configFile);
  if (!hasStore(url, configFile)) {
    await access(dirname(folder), constants.W_OK).catch(() => {
      throw new StoreError(`${dirname(folder)} may not be written to. Allow that, or set DATABASE_URL.`);
    });
    return `An embedded one will be made in ${folder}`;
  }
  if (!url && (await (await import('./embedded.js')).isInUse(folder))) return `A running Showfresh has ${folder} open`;
  await (await connect(url, configFile, rehearse)).close();
  return `${url ? 'DATABASE_URL' : folder} can be opened and written to`;
}
