import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { loadConfig } from '../src/config/load.js';
import { HISTORY_SCOPES, SCOPES } from '../src/slack/client.js';
import { folderWith } from './support/files.js';

const pages = [
  'README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const fenced = (page: string, language: string) =>
  [...readFileSync(page, 'utf8').matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map((match) => match[1]);

test('the manifest asks for the scopes that the bot needs, and no more', () => {
  expect(parse(readFileSync('manifest.yml', 'utf8')).oauth_config.scopes.bot).toEqual([...SCOPES, ...HISTORY_SCOPES]);
});

test('every whole config in the docs loads', () => {
  const configs = pages.flatMap((page) => fenced(page, 'yaml')).filter((yaml) => /^sources:/m.test(yaml));
  expect(configs.length).toBeGreaterThan(1);
  for (const yaml of configs) {
    const folder = folderWith({ 'showfresh.yml': yaml, 'shows.csv': fenced('docs/setup.md', 'csv')[0] });
    expect(loadConfig(join(folder, 'showfresh.yml'), { WAREHOUSE_URL: 'postgres://db' }).feeds).not.toEqual([]);
  }
});

test.each(pages)('the links in %s lead somewhere', (page) => {
  const links = [...readFileSync(page, 'utf8').matchAll(/\]\((?!http|#)([^)#]+)/g)].map((match) =>
    join(dirname(page), match[1]),
  );
  expect(links.filter((path) => !existsSync(path))).toEqual([]);
});
