import { mkdtempSync, openAsBlob, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';

/** Runs once, before all tests: a new PGlite takes seconds to make, and a fraction of that to copy. */
export async function setup() {
  if (process.env.TEST_DATABASE_URL) return;
  const [db, file] = [await PGlite.create(), join(mkdtempSync(join(tmpdir(), 'showfresh-')), 'blank.tar')];
  writeFileSync(file, Buffer.from(await (await db.dumpDataDir('none')).arrayBuffer()));
  await db.close();
  process.env.TEST_BLANK_PGLITE = file;
  return () => rmSync(dirname(file), { recursive: true });
}

export async function blankPglite() {
  return PGlite.create({ loadDataDir: await openAsBlob(process.env.TEST_BLANK_PGLITE ?? '') });
}
