import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import lockfile from 'proper-lockfile';
import { packageFile } from '../config/package-file.js';
import { SECOND } from '../freshness/time.js';
import { folderInbox } from './inbox.js';
import { oneSessionStore } from './one-session.js';
import type { EmbeddedSession } from './pglite.js';
import { type Store, StoreError } from './store.js';

/** Longer than a busy process may go without renewing it. */
const LOCK_STALE_AFTER = 10 * SECOND;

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

function sessionInThread(dataDir: string): EmbeddedSession {
  const thread = new Worker(packageFile('dist/cli/embedded-thread.js'), { workerData: dataDir });
  const remote = createBirpc<EmbeddedSession>(
    {},
    { post: (message) => thread.postMessage(message), on: (listener) => thread.on('message', listener), timeout: -1 },
  );
  thread.on('error', (error) => remote.$close(error)).on('exit', () => remote.$close());
  return {
    query: remote.query as EmbeddedSession['query'],
    script: remote.script,
    hasDied: () => remote.$closed,
    async close() {
      if (!remote.$closed) await remote.close();
      await thread.terminate();
    },
  };
}

export async function embeddedStore(folder: string): Promise<Store> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const inbox = folderInbox(join(folder, 'inbox'));
  const release = await lock(folder);
  const store = oneSessionStore(() => sessionInThread(join(folder, 'data')));
  return { ...store, inbox, close: () => store.close().finally(release) };
}
