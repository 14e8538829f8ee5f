import { execFileSync, execSync } from 'node:child_process';
import { appendFileSync, cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { StandIn } from '../../src/demo/slack/stand-in.js';
import { TOKENS } from '../../src/demo/slack/workspace.js';
import { launch } from '../support/command.js';
import { useDatabase } from '../support/database.js';
import { folderWith } from '../support/files.js';

const database = useDatabase();
const soon = { timeout: 90_000 };
const npm = (cwd: string, ...args: string[]) =>
  execFileSync('npm', [...args, '--no-audit', '--no-fund', '--loglevel=error'], { cwd, encoding: 'utf8' });

/** Packing builds afresh, which must not happen under other tests' feet. */
function copyOfTree() {
  const copy = folderWith({});
  cpSync('.', copy, { recursive: true, filter: (path) => !/^(\.git|node_modules|dist|build)$/.test(path) });
  return copy;
}

/** As the README has it. */
async function packed(folder: string) {
  const prefix = folderWith({});
  const tree = copyOfTree();
  symlinkSync(resolve('node_modules'), join(tree, 'node_modules'));
  const tarball = npm(tree, 'pack', '--pack-destination', prefix).trim().split('\n').at(-1);
  npm(prefix, 'install', '--global', '--prefix', prefix, `./${tarball}`);
  writeFileSync(join(folder, 'orders.csv'), 'Show,Ordered At\nexpo,2020-01-01 09:00\n');
  return { command: join(prefix, 'bin/showfresh'), source: 'orders.csv' };
}

async function fromGit(folder: string) {
  const tree = copyOfTree();
  execSync('git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm copy', {
    cwd: tree,
  });
  writeFileSync(join(folder, 'package.json'), '{}');
  npm(folder, 'install', `git+${pathToFileURL(tree)}`);
  await database.run("create table raw.orders as select 'expo' as show, timestamptz '2020-01-01 09:00Z' as ordered_at");
  return { command: join(folder, 'node_modules/.bin/showfresh'), source: database.url };
}

test.each([packed, fromGit])(
  '%o: from an empty folder to a page, and the demo',
  { timeout: 300_000 },
  async (install) => {
    const folder = folderWith({});
    const { command, source } = await install(folder);
    const showfresh = (...args: string[]) => launch(args, {}, folder, command);
    const slack = await new StandIn(['C0ALERTS'], Date.now).start();
    onTestFinished(() => slack.stop());
    const demo = showfresh('demo');

    expect(await showfresh('init', source, '--channel', 'C0ALERTS').ended).toMatchObject({ code: 0 });
    const schema = /\$schema=(.*)/.exec(readFileSync(join(folder, 'showfresh.yml'), 'utf8'))?.[1] ?? '';
    expect(existsSync(schema.startsWith('/') ? schema : join(folder, schema))).toBe(true);
    writeFileSync(join(folder, 'shows.csv'), 'show,opens,closes\nexpo,2099-01-01,2099-01-02\n');
    appendFileSync(
      join(folder, '.env'),
      `SLACK_API_URL=${slack.apiUrl}\nSLACK_BOT_TOKEN=${TOKENS.bot}\nSLACK_APP_TOKEN=${TOKENS.app}\n`,
    );
    expect(await showfresh('doctor').ended).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Nothing failed'),
    });
    showfresh('start');
    await expect.poll(() => slack.workspace.messages[0]?.text, soon).toMatch(/^Stale: no orders/);

    await expect.poll(() => demo.output.stdout, soon).toContain('http://');
    const script = await fetch(new URL('main.js', /http\S+/.exec(demo.output.stdout)?.[0]));
    expect([script.status, (await script.text()).length > 10_000]).toEqual([200, true]);
    demo.child.kill('SIGINT');
    expect(await demo.ended).toMatchObject({ code: 0 });
  },
);
