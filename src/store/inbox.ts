import { randomUUID } from 'node:crypto';
import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, writeFileSync } from 'node:fs';
import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Instant } from '../freshness/time.js';
import type { Refusal } from '../triage/actions.js';
import { type Inbox, json, type Sql, time } from './store.js';

export function tableInbox(sql: Sql): Inbox {
  return {
    async put(click) {
      const id = randomUUID();
      await sql.query('insert into showfresh.inbox values ($1, $2::text::jsonb)', [id, JSON.stringify(click)]);
      return id;
    },
    list: (within) => within.query('select id, click from showfresh.inbox'),
    remove: async (id) => void (await sql.query('delete from showfresh.inbox where id = $1', [id])),
  };
}

/** For the embedded store, whose one session may be in the middle of a sweep. */
export function folderInbox(folder: string): Inbox {
  mkdirSync(folder, { recursive: true });
  return {
    async put(click) {
      const id = `${randomUUID()}.json`;
      // In one turn of the event loop, where each of several might wait behind a sweep.
      writeFileSync(join(folder, `${id}.part`), JSON.stringify(click), { flush: true });
      renameSync(join(folder, `${id}.part`), join(folder, id));
      // Windows cannot sync a folder, and does not need to.
      if (process.platform === 'win32') return id;
      const entries = openSync(folder, 'r');
      fsyncSync(entries);
      closeSync(entries);
      return id;
    },
    async list() {
      const ids = (await readdir(folder)).filter((name) => name.endsWith('.json'));
      // One that is gone by now has just been applied.
      const texts = await Promise.all(ids.map((id) => readFile(join(folder, id), 'utf8').catch(() => null)));
      return ids.flatMap((id, at) => (texts[at] ? { id, click: JSON.parse(texts[at]) } : []));
    },
    remove: (id) => rm(join(folder, id), { force: true }),
  };
}

/** Undefined until the click has been settled. */
export async function refusalOfClick(sql: Sql, id: string): Promise<Refusal | null | undefined> {
  const rows = await sql.query<{ refusal: Refusal | null }>(
    'select refusal from showfresh.settled_clicks where id = $1',
    [id],
  );
  return rows[0]?.refusal;
}

export async function markSettled(sql: Sql, id: string, refusal: Refusal | null, now: Instant): Promise<void> {
  await sql.query('insert into showfresh.settled_clicks values ($1, $2, $3::text::jsonb)', [
    id,
    time(now),
    json(refusal),
  ]);
}
