import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { migrate } from './migrate.js';
import { type Store, StoreError } from './store.js';

export function embeddedFolder(configFile: string): string {
  return resolve(dirname(configFile), '.showfresh');
}

export function hasStore(url: string | null, configFile: string): boolean {
  return url !== null || existsSync(embeddedFolder(configFile));
}

/** Postgres at `url`, or else the embedded store beside the config; either way, migrated. */
export async function openStore(url: string | null, configFile: string): Promise<Store> {
  const folder = embeddedFolder(configFile);
  let store: Store | undefined;
  try {
    store = url
      ? (await import('./server.js')).serverStore(url)
      : await (await import('./embedded.js')).embeddedStore(folder);
    await migrate(store);
    return store;
  } catch (error) {
    await store?.close();
    if (error instanceof StoreError) throw error;
    const { message, code } = error as NodeJS.ErrnoException;
    throw new StoreError(`The store ${url ? 'at DATABASE_URL' : `in ${folder}`} cannot be opened: ${message || code}`);
  }
}
