import fs from 'node:fs';
import { PGlite } from '@electric-sql/pglite';
import { PARSERS, type Sql } from './store.js';

/** PGlite's one session. */
export interface EmbeddedSession extends Sql {
  hasDied?(): boolean;
  close(): Promise<void>;
}

export function sessionOf(db: PGlite): EmbeddedSession {
  return {
    query: async <Row>(text: string, values?: unknown[]) =>
      (await db.query<Row>(text, values, { parsers: PARSERS })).rows,
    script: async (text) => void (await db.exec(text)),
    close: () => db.close(),
  };
}

/** PGlite never calls fsync, so a power cut could lose commits. This gives its files a real one. */
export async function openDurably(dataDir: string): Promise<PGlite> {
  if (!fs.existsSync(dataDir)) {
    // Built aside, so that a kill during the first start leaves no half-made store behind.
    const draft = `${dataDir}-draft`;
    fs.rmSync(draft, { recursive: true, force: true });
    await (await PGlite.create(draft)).close();
    fs.renameSync(draft, dataDir);
  }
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
