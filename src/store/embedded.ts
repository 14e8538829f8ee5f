import fs from 'node:fs';
import { join } from 'node:path';
import { PGlite, type Transaction } from '@electric-sql/pglite';
import lockfile from 'proper-lockfile';
import { SECOND } from '../freshness/time.js';
import { PARSERS, type Sql, type Store, StoreError } from './store.js';

/** Longer than PGlite blocks the event loop on its first start, which keeps the lock from being renewed. */
const LOCK_STALE_AFTER = 10 * SECOND;

function sqlOn(db: PGlite | Transaction): Sql {
  return {
    query: async <Row>(text: string, values?: unknown[]) =>
      (await db.query<Row>(text, values, { parsers: PARSERS })).rows,
    script: async (text) => void (await db.exec(text)),
  };
}

export function pgliteStore(db: PGlite, release: () => Promise<void> = async () => {}): Store {
  return {
    ...sqlOn(db),
    transaction: (work) => db.transaction((transaction) => work(sqlOn(transaction))),
    // PGlite runs no autovacuum and no checkpointer.
    async tidy() {
      await db.exec('vacuum analyze');
      await db.exec('checkpoint');
    },
    async close() {
      await db.close();
      await release();
    },
  };
}

function lockOptions(folder: string): { lockfilePath: string; stale: number } {
  return { lockfilePath: join(folder, 'lock'), stale: LOCK_STALE_AFTER };
}

export function isInUse(folder: string): Promise<boolean> {
  return lockfile.check(folder, lockOptions(folder));
}

async function lock(folder: string): Promise<() => Promise<void>> {
  try {
    return await lockfile.lock(folder, {
      ...lockOptions(folder),
      update: SECOND,
      // Long enough to outwait the lock of a process that was killed.
      retries: { retries: (LOCK_STALE_AFTER + 2 * SECOND) / 500, factor: 1, minTimeout: 500 },
    });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
    throw new StoreError(
      `Another Showfresh process is using the embedded store in ${folder}. Ask it in Slack, stop it, ` +
        'or set DATABASE_URL to a Postgres that both can share.',
    );
  }
}

/** PGlite never calls fsync, so a power cut could lose commits. This gives its files a real one. */
async function openDurably(dataDir: string): Promise<PGlite> {
  const startParams = [...PGlite.defaultStartParams.filter((param) => param !== '-F'), '-c', 'wal_sync_method=fsync'];
  const db = await PGlite.create({ dataDir, startParams });
  const [{ path = '' } = {}] = (await db.query<{ path?: string }>("select current_setting('data_directory') as path"))
    .rows;
  const { node } = db.Module.FS.lookupPath(`${path}/PG_VERSION`, {});
  // All files of the mount share these operations.
  Object.assign((node as unknown as { stream_ops: object }).stream_ops, {
    fsync({ nfd }: { nfd?: number }): number {
      if (nfd !== undefined) fs.fsyncSync(nfd);
      return 0;
    },
  });
  return db;
}

export async function embeddedStore(folder: string): Promise<Store> {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const release = await lock(folder);
  try {
    const dataDir = join(folder, 'data');
    if (!fs.existsSync(dataDir)) {
      // Built aside, so that a kill during the first start leaves no half-made store behind.
      const draft = join(folder, 'draft');
      fs.rmSync(draft, { recursive: true, force: true });
      await (await PGlite.create(draft)).close();
      fs.renameSync(draft, dataDir);
    }
    return pgliteStore(await openDurably(dataDir), release);
  } catch (error) {
    await release();
    throw error;
  }
}
