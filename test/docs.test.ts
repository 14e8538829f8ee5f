import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Ajv } from 'ajv';
import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { checkJson } from '../src/cli/check/output.js';
import { createProgram } from '../src/cli/program.js';
import { configJsonSchema } from '../src/config/json-schema.js';
import { loadConfig } from '../src/config/load.js';
import { calendarOf } from '../src/freshness/calendar.js';
import { sampleResult } from '../src/setup/doctor/sample-data.js';
import { HISTORY_SCOPES, SCOPES } from '../src/slack/client.js';
import { readRequest } from '../src/slack/request.js';
import { folderWith } from './support/files.js';
import { useWorld } from './support/world.js';

const start = useWorld();
const pages = [
  'README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const docs = pages.map((page) => readFileSync(page, 'utf8')).join('\n');
const all = (pattern: RegExp, text = docs) => [...text.matchAll(pattern)].map((match) => match[1]);
const fenced = (language: string) => all(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'));
/** In a shell block, or in backticks with no placeholder. */
const typed = (start: string) => [
  ...all(new RegExp(`^(${start}\\b[^#>\n]*)`, 'gm'), fenced('sh').join('').replaceAll(' && ', '\n')),
  ...all(new RegExp(`\`(${start}\\b[^\`<[>]*)\``, 'g')),
];

const BASE = {
  sources: { warehouse: { url: 'postgres://db' } },
  calendar: { file: 'shows.csv' },
  feeds: {
    registrations: { source: 'warehouse', table: 't', show_column: 's', event_time: 'at', expect: '1h', tier: 'page' },
  },
};

function load(config: object) {
  const folder = folderWith({ 'showfresh.yml': stringify(config), 'shows.csv': fenced('csv')[0] });
  return loadConfig(join(folder, 'showfresh.yml'), new Proxy({}, { get: () => 'postgres://db' }));
}

test('the manifest asks for the scopes that the bot needs, and no more', () => {
  expect(parse(readFileSync('manifest.yml', 'utf8')).oauth_config.scopes.bot).toEqual([...SCOPES, ...HISTORY_SCOPES]);
});

test('the published schema is the generated one. To renew it: npx vitest run docs --update', async () => {
  await expect(`${JSON.stringify(configJsonSchema(), null, 2)}\n`).toMatchFileSnapshot('../showfresh.schema.json');
});

test('every config in the docs loads and passes the schema, which catches a slip', () => {
  const passes = new Ajv({ allowUnionTypes: true }).compile(configJsonSchema());
  const configs = fenced('yaml').map((yaml) => ({ ...BASE, ...parse(yaml) }));
  expect(configs.length).toBeGreaterThan(4);
  for (const config of configs) expect(load(config).feeds).not.toEqual([]);
  expect(
    [...configs, parse(readFileSync('examples/demo/showfresh.yml', 'utf8'))].filter((config) => !passes(config)),
  ).toEqual([]);
  const slips = [{ tier: 'pgae' }, { event_tim: 'at' }, { expect: [{ inside: '1h' }] }];
  expect(slips.filter((slip) => passes({ ...BASE, feeds: { a: { ...BASE.feeds.registrations, ...slip } } }))).toEqual(
    [],
  );
});

test('every key of the config is in its reference', () => {
  const keys = new Set<string>();
  JSON.stringify(configJsonSchema(), (key, value) => {
    for (const name of key === 'properties' ? Object.keys(value) : []) keys.add(name);
    return value;
  });
  const code = all(/`([^`\n]+)`/g, readFileSync('docs/config.md', 'utf8')).join(' ');
  expect([...keys].filter((key) => !new RegExp(`\\b${key}\\b`).test(code))).toEqual([]);
});

test('every command has an example, and every command line in the help and the docs parses', async () => {
  const commandsOf = (command: Command): Command[] => command.commands.flatMap((each) => [each, ...commandsOf(each)]);
  const examples = commandsOf(createProgram()).map((command) => {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    return /Example:\n +([^>\n]*)/.exec(help)?.[1] ?? `no example for ${command.name()}`;
  });
  for (const line of [...examples, ...typed('showfresh ')]) {
    const program = createProgram();
    let ran = false;
    for (const command of commandsOf(program).filter(({ commands }) => commands.length === 0))
      command.action(() => {
        ran = true;
      });
    await program.parseAsync(all(/("[^"]*"|\S+)/g, line).slice(1), { from: 'user' }).catch(() => {});
    // Prose may name a command without its arguments.
    expect(
      ran || (!examples.includes(line) && program.commands.some((each) => line === `showfresh ${each.name()}`)),
      line,
    ).toBe(true);
  }
});

test('every script that the docs name exists', () => {
  const { scripts } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(all(/npm run ([\w:]+)/g).filter((name) => !scripts[name])).toEqual([]);
  expect(all(/(test\/[\w/.-]*\w)/g).filter((path) => !existsSync(path))).toEqual([]);
});

test('every /fresh in the docs is understood', () => {
  const config = load(BASE);
  const calendar = calendarOf('editions' in config.calendar ? config.calendar.editions : []);
  const asked = typed('/fresh').map((line) => readRequest({ config, calendar }, line.slice(6)).ask);
  expect(asked).toEqual(expect.arrayContaining(['status', 'digest', 'help']));
});

test("the docs' JSON has the keys that check prints, and their SQL runs", async () => {
  const [shown, real] = [
    fenced('json')[0],
    checkJson({ at: 0, zone: 'UTC', results: [sampleResult(0, 'UTC')], calendar: [] }),
  ];
  expect(all(/^ {6}"(\w+)":/gm, shown)).toEqual(Object.keys(JSON.parse(real).checks[0]));
  const world = await start('03-01 07:00');
  await world.step();
  for (const sql of fenced('sql')) expect(await world.store.query(sql)).toHaveLength(1);
});

test.each(pages)('the links in %s lead somewhere', (page) => {
  const broken = all(/\]\((?!http)([^)]+)/g, readFileSync(page, 'utf8')).filter((link) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(target)) return true;
    const headings = anchor ? all(/^#+ (.*)/gm, readFileSync(target, 'utf8')) : [];
    return (
      anchor &&
      !headings.some(
        (heading) =>
          heading
            .toLowerCase()
            .replace(/[^\w -]/g, '')
            .replaceAll(' ', '-') === anchor,
      )
    );
  });
  expect(broken).toEqual([]);
});
