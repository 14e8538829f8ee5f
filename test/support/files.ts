import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';

export function folderWith(files: Record<string, string | Buffer>) {
  const folder = mkdtempSync(join(tmpdir(), 'showfresh-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

export const EXPO = { show: 'expo', name: 'Spring Expo', edition: '2027', opens: '2027-04-12', closes: '2027-04-14' };

export const ROWS = 'create table raw.rows (show text, edition text, at timestamptz, loaded timestamptz)';

const FEED = {
  source: 'warehouse',
  table: 'raw.rows',
  show_column: 'show',
  event_time: 'at',
  load_time: 'loaded',
  expect: '12h',
  tier: 'page',
};

export interface Setup {
  shows?: object[];
  feed?: object;
  feeds?: Record<string, object>;
  source?: object;
  config?: object;
}

/** A config with one feed, `registrations`, and one show, unless told otherwise. */
export function configFile(url: string, { shows = [EXPO], feed, feeds, source, config }: Setup = {}) {
  const entries = Object.entries(feeds ?? { registrations: feed }).map(([name, own]) => [name, { ...FEED, ...own }]);
  const yaml = stringify({
    slack: { alerts: 'C0ALERTS', digest: 'C0DIGEST' },
    sources: { warehouse: { url, ...source } },
    calendar: { shows },
    feeds: Object.fromEntries(entries),
    ...config,
  });
  return join(folderWith({ 'showfresh.yml': yaml }), 'showfresh.yml');
}

export function manyShows(count: number, dates: object = {}) {
  return Array.from({ length: count }, (_, index) => ({ ...EXPO, name: undefined, show: `show-${index}`, ...dates }));
}

/** An instant in UTC. The year is 2027 unless it is given. */
export function at(text: string) {
  return Date.parse(`${/^\d{4}/.test(text) ? '' : '2027-'}${text.replace(' ', 'T')}Z`);
}
