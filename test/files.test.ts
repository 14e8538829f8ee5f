import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { DAY, HOUR, iso, MINUTE } from '../src/freshness/time.js';
import { campaign, SHOWS } from './support/campaign.js';
import { evaluate } from './support/check.js';
import { run } from './support/command.js';
import { at, configFile, EXPO, folderWith, type Setup } from './support/files.js';
import { read, useWorld } from './support/world.js';

const start = useWorld();

function inFiles(files: string, { feed, config, ...rest }: Setup = {}): Setup {
  return {
    ...rest,
    feed: { table: undefined, load_time: undefined, ...feed },
    config: { sources: { warehouse: { files } }, ...config },
  };
}

function drop(folder: string, name: string, content: string | Buffer, when: number) {
  fs.writeFileSync(join(folder, name), content);
  fs.utimesSync(join(folder, name), new Date(when), new Date(when));
}

async function checkExport(content: string | Buffer, setup: Setup = {}, name = 'export.csv') {
  const folder = folderWith({});
  drop(folder, name, content, at('03-25 11:00'));
  return (await evaluate('', '03-25 12:00', inFiles(join(folder, name), setup))).first;
}

test.each(['Exported at', 'Report generated:', 'TOTAL', 'Run by the box office'])(
  'a footer of "%s" is no row',
  async (label) => {
    const content = `id,at\n1,2027-03-01T09:00Z\n\n${label},2027-03-25T11:00Z\n`;
    expect((await checkExport(content, { feed: { show_column: undefined } })).lastEventAt).toBe(at('03-01 09:00'));
  },
);

test.each([
  ['\nStand,2027-03-25T11:00Z,\n,,\nSeite eins,,\n', '03-01 09:00'],
  ['Extrait le,2027-03-25T11:00Z\n', '03-01 09:00'],
  ['Stand:,2027-03-25T11:00Z,\n', '03-01 09:00'],
  ['Grace,2027-03-25T11:00Z,\n', '03-25 11:00'],
  ['\nGrace,2027-03-25T11:00Z,\nAlan,2027-03-02T11:00Z,Leeds\n', '03-25 11:00'],
])('a footer in other words is told from a row with little in it: %j', async (ending, newest) => {
  const content = `name,at,town\nAda,2027-03-01T09:00Z,York\n${ending}`;
  expect((await checkExport(content, { feed: { show_column: undefined } })).lastEventAt).toBe(at(newest));
});

test.each([
  ['name,at,email\n\nLast refreshed:,NEW\n', null],
  ['name,at\nAda,OLD\n\nLast refreshed,NEW\nPage 1 of 1\n', 'OLD'],
  ['name,at\n\nAda,OLD\n\nGrace,NEW\n', 'NEW'],
  ['name,at\n\nAda,OLD\nGrace,NEW\n', 'NEW'],
  ['gate,at,note\nNorth,OLD\nMain entrance,NEW\n', 'NEW'],
  ['at,gate,note\nOLD,Hall 1,late\nNEW,Main entrance\n', 'NEW'],
  ['at,name,note\nOLD,Al,\nNEW,Ada,"Wants a demo\nCall back at 14:30"\n', 'NEW'],
  ['name,at\nAda,OLD\nGrace,2027032511\n', 'OLD'],
])('the newest row of %j is %s', async (content, newest) => {
  const spelt = (text: string) => text.replace('OLD', '2027-03-01T09:00Z').replace('NEW', '2027-03-25T11:00Z');
  const { lastEventAt } = await checkExport(spelt(content), { feed: { show_column: undefined } });
  expect(lastEventAt).toBe(newest && Date.parse(spelt(newest)));
});

test('quotation marks that join rows are refused, but a cell may have several lines', async () => {
  const withNames = (first: string, second: string) =>
    checkExport(`show,name,at\nexpo,${first},2027-03-01T09:00Z\nother,${second},2027-03-25T11:00Z\n`);
  expect((await withNames('"Big Al', 'Screen 55"')).error).toContain('stray quotation mark in row 2');
  expect((await withNames('"Ada,\nYork, UK,\n2027-03-02"', 'Al')).lastEventAt).toBe(at('03-01 09:00'));
});

describe('an export as people save it', () => {
  const clean = 'id,show,at\n1,expo,2027-03-24T09:00:00Z\n2,expo,2027-03-25T10:30:00Z\n3,other,2027-03-25T11:30:00Z\n';
  const withTimes = (first: string, second: string) => `show,at\nexpo,"${first}"\nexpo,"${second}"`;
  test.each<[string, string | Buffer, string?]>([
    ['clean', clean],
    ['a BOM and CRLF', `\uFEFF${clean.replaceAll('\n', '\r\n')}`],
    ['UTF-16 with tabs', Buffer.from(`\uFEFF${clean.replaceAll(',', '\t')}`, 'utf16le')],
    ['semicolons, gzipped', gzipSync(clean.replaceAll(',', ';')), 'export.csv.gz'],
    ['a title, empty rows and a total', `Registrations, March\n\n${clean.replace('\n', '\n,,\n\n')}Total,3,\n`],
    ['other case and spacing', clean.replace('show,at', ' SHOW , At ').replaceAll(',expo,', ', Expo , ')],
    ['seconds since 1970', withTimes('1805878800', String(at('03-25 10:30') / 1000))],
    ['milliseconds since 1970', withTimes('1805878800000', String(at('03-25 10:30')))],
    ['an offset', withTimes('2027-03-24 09:00', '2027-03-25 12:30:00 +02:00')],
    ['a shorter last time with no line break', withTimes('2027-03-24T09:00:00.123456Z', '2027-03-25T10:30Z')],
    [
      'a quoted title, and a space before a quote',
      '"Leads" report\nshow,at\nexpo, "Mar 25, 2027, 11:30\u202fAM UTC+01:00"\n',
    ],
    [
      'a row shifted by a comma, and an endless cell',
      `${clean}4,Doe, Jane,2027-03-25T11:00Z\n5,expo,a${' '.repeat(200_000)}b\n`,
    ],
    ['dots', withTimes('24.03.2027 09:00', '25.03.2027 10:30')],
    ['month names', withTimes('24 Mar 2027 9:00', 'March 25, 2027 10:30 AM')],
    ['a later row that settles the order', withTimes('03/04/2026 09:00', '3/25/2027 10:30')],
  ])('%s', async (_, content, name) => {
    expect(await checkExport(content, {}, name)).toMatchObject({ status: 'fresh', lastEventAt: at('03-25 10:30') });
  });

  test('day and month that cannot be told apart are refused until the setting decides', async () => {
    const content = withTimes('01/03/2027 09:00', '02/03/2027 09:00');
    expect((await checkExport(content)).error).toMatch(/export.csv row 2: "01\/03\/2027".*date_order/);
    const dotted = content.replaceAll('/', '.');
    expect((await checkExport(dotted, { config: { date_order: 'month_first' } })).lastEventAt).toBe(at('02-03 09:00'));
    expect((await checkExport(content, { config: { date_order: 'day_first' } })).lastEventAt).toBe(at('03-02 09:00'));
  });

  test("a time with no offset is in the feed's zone, or else the config's", async () => {
    const content = withTimes('2027-03-24 09:00', '2027-03-25 10:30');
    expect((await checkExport(content, { config: { timezone: 'Europe/Berlin' } })).lastEventAt).toBe(at('03-25 09:30'));
    expect((await checkExport(content, { feed: { timezone: 'Asia/Tokyo' } })).lastEventAt).toBe(at('03-25 01:30'));
  });

  test('rows from the future and times that cannot be read are reported, never counted', async () => {
    const result = await checkExport('show,at\nexpo,2027-03-01 09:00\nexpo,2099-01-01\nexpo,private\n');
    expect([result.status, result.notes.map(({ kind }) => kind)]).toEqual([
      'stale',
      ['unreadable_rows', 'future_rows'],
    ]);
    expect(JSON.stringify(result)).not.toContain('private');
  });

  test('a last line that is cut short is not read as the whole of that day', async () => {
    expect((await checkExport('show,at\nexpo,2027-03-24 09:00:00\nexpo,2027-03-25')).status).toBe('stale');
  });

  test.each<[string | Buffer, string, string?]>([
    ['show,when\nexpo,2027-03-25 10:30\n', 'has no column "at"'],
    ['show,at\nexpo,soon\n', 'no time that can be read'],
    ['show,at\nexpo,"2027-03-25 10:30\n', 'unclosed quotation mark'],
    ['', 'is empty'],
    [`show,at\n${','.repeat(3_000_000)}`, 'over the limit of 1 MB'],
    [gzipSync(clean).subarray(0, 40), 'cut short', 'export.csv.gz'],
    [
      gzipSync(`show,at,note\n${`,,${'x'.repeat(50_000)}\n`.repeat(1000)}`),
      'unpacks to over 150 times',
      'export.csv.gz',
    ],
  ])('an unreadable file is named and unknown: %#', async (content, message, name) => {
    expect(await checkExport(content, {}, name)).toMatchObject({
      status: 'unknown',
      error: expect.stringMatching(`export.csv.*${message}`),
    });
  });
});

describe('a drop folder', () => {
  const dayFile = (day: string) => `show,at\nexpo,2027-${day} 09:00\nexpo,2027-${day} 21:00\n`;

  async function vendor(pattern = 'leads-*.csv', first = 'leads-01.csv') {
    const folder = folderWith({});
    drop(folder, first, dayFile('03-01'), at('03-02 05:00'));
    const world = await start(
      '03-02 08:00',
      inFiles(join(folder, pattern), { feed: { expect: '36h' }, config: { check_every: '1h' } }),
    );
    await world.step();
    return { world, folder };
  }

  test("yesterday's file under today's name is reported as it lands, and is the cause once the check is stale", async () => {
    const { world, folder } = await vendor();
    await world.run('03-03 05:00');
    drop(folder, 'leads-02.csv', dayFile('03-01'), world.now);
    await world.run('03-03 07:00');
    const repeat = /leads-02.csv has the same content as \S*leads-01.csv/;
    expect(read(await world.ask('expo'))).toMatch(/^\S+ \*Fresh/);
    expect(read(world.digests[0])).toMatch(repeat);
    expect(read(await world.ask('expo monday'))).toContain('*2 rows* that day');
    await world.run('03-03 10:00');
    expect(read(world.pages[0])).toMatch(/Likely cause:\* A repeated file/);
    expect(read(world.pages[0])).toMatch(repeat);
  });

  test('so is the same file written again under its own name', async () => {
    const { world, folder } = await vendor('leads.csv', 'leads.csv');
    await world.run('03-03 05:00');
    drop(folder, 'leads.csv', dayFile('03-01'), world.now);
    await world.run('1h');
    expect(read(await world.ask('expo'))).toContain('leads.csv has the same content as it had before');
  });

  test("with a file for each show, a repeat is that show's alone", async () => {
    const folder = join(folderWith({}), 'Drop (new)');
    fs.mkdirSync(folder);
    const files = [dayFile('03-01'), dayFile('03-01'), dayFile('03-01').replaceAll('expo', 'fair')];
    for (const [n, content] of files.entries()) drop(folder, `${n}.csv`, content, at('03-02 05:00') + n * HOUR);
    const { results } = await evaluate(
      '',
      '03-05 12:00',
      inFiles(join(folder, '*.csv'), { shows: [EXPO, { ...EXPO, show: 'fair' }] }),
    );
    expect(results.map(({ cause, notes }) => [cause, notes.map(({ text }) => text)])).toEqual([
      ['repeated_file', ['1.csv has the same content as 0.csv.']],
      ['loader', []],
    ]);
  });

  test('a row dated long after its own file does not count when its day comes', async () => {
    const { world, folder } = await vendor();
    drop(folder, 'leads-02.csv', dayFile('03-09'), world.now);
    world.now = at('03-09 10:00');
    await world.step();
    expect(read(await world.ask('expo'))).toMatch(/Stale.*over a day after being loaded/s);
  });

  test('snapshots are not counted twice', async () => {
    const { world, folder } = await vendor();
    drop(folder, 'leads-02.csv', `${dayFile('03-01')}expo,2027-03-02 07:00\n`, world.now);
    expect(read(await world.ask('expo yesterday'))).toContain('*2 rows* that day');
  });

  test('a different file whose dates did not advance is noted', async () => {
    const { world, folder } = await vendor();
    drop(folder, 'leads-02.csv', `${dayFile('03-01')}expo,2027-02-01 09:00\n`, world.now);
    await world.run('1h');
    expect(read(await world.ask('expo'))).toContain('leads-02.csv has no row newer than the files before it');
  });

  test('a file that has not changed is not read again, even for the digest', async () => {
    const { world } = await vendor();
    const opened = vi.spyOn(fs, 'createReadStream');
    syncBuiltinESMExports();
    onTestFinished(() => {
      opened.mockRestore();
      syncBuiltinESMExports();
    });
    await world.run('03-03 08:00');
    expect([world.digests.length, opened.mock.calls]).toEqual([1, []]);
    await world.restart();
    await world.run('1h');
    expect(opened).toHaveBeenCalled();
  });

  test.each(['', 'sho', 'show,at\nexpo,2027-01-01 09:00\nexpo,"2027-'])(
    'a file being rewritten raises no alarm: %j',
    async (partial) => {
      const { world, folder } = await vendor('leads.csv', 'leads.csv');
      world.now += HOUR;
      drop(folder, 'leads.csv', partial, world.now - MINUTE);
      await world.step();
      expect((await world.ask('expo')).text).toMatch(/^Fresh/);
      await world.run('1h');
      expect((await world.ask('expo')).text).toMatch(/^Cannot check.*leads.csv/);
    },
  );

  test('an older file that cannot be read is named, and the rest still count', async () => {
    const { world, folder } = await vendor();
    drop(folder, 'leads-00.csv', 'nonsense', world.now - 9 * DAY);
    await world.run('1h');
    expect(read(await world.ask('expo'))).toMatch(/Fresh.*leads-00.csv has no column.*left out/s);
  });

  test('a replay does not see a file that came later', async () => {
    const folder = folderWith({});
    drop(folder, 'leads-01.csv', dayFile('03-01'), at('03-02 05:00'));
    const setup = inFiles(join(folder, '*.csv'));
    expect((await evaluate('', '03-02 04:00', setup, true)).first).toMatchObject({
      lastEventAt: null,
      notes: [{ kind: 'no_files' }],
    });
    expect((await evaluate('', '03-02 06:00', setup, true)).first.lastEventAt).toBe(at('03-01 21:00'));
  });
});

test('check, backtest and learn work on an export, with no database', async () => {
  const rows = campaign({ seed: 1, rows: 600 });
  const folder = folderWith({
    'export.csv': ['show,at', ...rows.map(({ eventAt }) => `expo,${iso(eventAt)}`)].join('\n'),
  });
  const config = [
    '--config',
    configFile('', inFiles(join(folder, 'export.csv'), { shows: SHOWS, feed: { expect: 'auto' } })),
  ];
  await run(['backtest', 'reg', '--trace', join(folder, 'trace.csv'), ...config]);
  const [, , rowAt, dueAt] = fs.readFileSync(join(folder, 'trace.csv'), 'utf8').split('\n')[1500].split(',');
  expect(JSON.parse((await run(['check', '--json', '--at', rowAt, ...config])).stdout).checks).toMatchObject([
    { status: 'fresh', dueAt },
  ]);
  expect((await run(['learn', 'reg', ...config])).stdout).toContain('Learned from 2023, 2024, 2025');
});

describe("a table that keeps each file's hash", () => {
  test.each([
    [{ hash_column: 'edition' }, 'a', 'repeated_file', 'repeated_file'],
    [{ hash_column: 'edition' }, 'b', 'no_advance', 'source'],
    [{ load_log: 'select loaded, edition as hash from raw.rows' }, 'a', 'repeated_file', 'repeated_file'],
  ])('%j with a second load of file %s', async (feed, hash, kind, cause) => {
    const { database } = await start('03-01 00:00');
    await database.run(`insert into raw.rows values ('expo', 'a', '2027-03-01 09:00Z', '2027-03-01 10:00Z'),
      ('expo', 'a', '2027-03-01 09:30Z', '2027-03-01 10:01Z'), ('expo', '${hash}', '2027-03-01 09:30Z', '2027-03-02 10:00Z')`);
    expect((await evaluate(database.url, '03-01 11:00', { feed }, true)).first.notes).toEqual([]);
    expect((await evaluate(database.url, '03-02 11:00', { feed, shows: [EXPO] })).first).toMatchObject({
      cause,
      notes: [{ kind }],
    });
  });
});

test('a file that the system failed to read once is read again, though it has not changed', async () => {
  const folder = folderWith({});
  drop(folder, 'export.csv', 'show,at\nexpo,2027-03-25T10:30Z\n', at('03-25 11:00'));
  const world = await start('03-25 12:00', inFiles(join(folder, 'export.csv')));
  const failing = vi.spyOn(fs, 'createReadStream').mockImplementation(() => {
    throw Object.assign(new Error('EIO'), { code: 'EIO', syscall: 'read' });
  });
  syncBuiltinESMExports();
  await world.step().finally(() => {
    failing.mockRestore();
    syncBuiltinESMExports();
  });
  expect((await world.ask('expo')).text).toContain('EIO');
  await world.run('10m');
  expect((await world.ask('expo')).text).toMatch(/^Fresh/);
});
