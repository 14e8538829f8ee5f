import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readSlackAccess } from '../src/config/environment.js';
import { loadConfig } from '../src/config/load.js';
import { InputError } from '../src/input/problems.js';
import { configFile, EXPO, folderWith, type Setup } from './support/files.js';

const URL = 'postgres://localhost/none';

function problemsOf(file: string) {
  try {
    loadConfig(file, {});
  } catch (error) {
    expect(error).toBeInstanceOf(InputError);
    return (error as Error).message.replace(/\S*\/(\w+\.(yml|csv))/g, '$1').split('\n');
  }
  return [];
}

const problems = (setup: Setup) => problemsOf(configFile(URL, setup)).join('\n');

const WITH_CSV = `sources: { w: { url: "${URL}" } }
calendar: { file: shows.csv }
feeds: { scans: { source: w, table: scans, show_column: show, event_time: at, expect: 1h, tier: page } }`;
const withCsv = (csv: string | Buffer) =>
  join(folderWith({ 'showfresh.yml': WITH_CSV, 'shows.csv': csv }), 'showfresh.yml');

test('every problem is reported at once, with its file, its line and what to do', () => {
  const folder = folderWith({
    'showfresh.yml': `timezone: Europe/Lodnon
check_evry: 1m
sources:
  warehouse: { url: "\${WAREHOUSE_URL}" }
calendar: { file: shows.csv }
feeds:
  registrations:
    source: warehuose
    table: raw.registrations
    show_column: show_id
    load_time: loaded_at
    expect:
      - { from: 60, within: 12 }
      - { from: 14, withn: 2h }
    tier: pager
`,
    'shows.csv': 'show,edition,opens,closes\nexpo,2027,2027-04-12,2027-04-10\nfair,2027,03/04/2027,2027-04-10\n',
  });
  expect(problemsOf(join(folder, 'showfresh.yml'))).toEqual(
    expect.arrayContaining([
      'showfresh.yml:1: timezone: "Europe/Lodnon" is not a time zone. Did you mean "Europe/London"?',
      'showfresh.yml:2: check_evry: is not a known key. Did you mean "check_every"?',
      'showfresh.yml:4: The environment variable WAREHOUSE_URL is not set. Set it, or write the value here.',
      'showfresh.yml:8: feeds.registrations.source: "warehuose" is not under sources. Did you mean "warehouse"?',
      expect.stringMatching(/^showfresh.yml:11: .*measure: load_time/),
      expect.stringMatching(/^showfresh.yml:13: feeds.registrations.expect\[0\].within: "12" is not a duration/),
      'showfresh.yml:14: feeds.registrations.expect[1].withn: is not a known key. Did you mean "within"?',
      'showfresh.yml:15: feeds.registrations.tier: "pager" is not allowed here. Did you mean "page"?',
      'shows.csv:2: closes: 2027-04-10 is before it opens on 2027-04-12. Check both dates.',
      'shows.csv:3: opens: "03/04/2027" could be day first or month first. Write it like 2027-04-13, or set date_order (for init, --date-order) to day_first or month_first.',
    ]),
  );
});

test.each<[Setup, string]>([
  [{ feed: { tier: undefined } }, 'tier: is missing'],
  [{ feed: { expect: undefined } }, 'expect: is missing'],
  [{ feed: { except: ['exp'] } }, '"exp" is not in the calendar. Did you mean "expo"?'],
  [{ feed: { except: ['expo'] } }, 'covers no show'],
  [{ feed: { overrides: { gala: { tier: 'digest' } } } }, '"gala" is not in the calendar'],
  [{ feed: { hours: 'doors' } }, 'the calendar has no doors for expo 2027'],
  [{ feed: { show_column: undefined, expect: 'standard' } }, 'counts days to open, so needs a show'],
  [{ feed: { expect: [{ within: '1h', warn: '2h' }] } }, 'Make warn shorter than within'],
  [{ feed: { expect: [{ within: '1h' }, { within: '2h' }] } }, 'only the first rung'],
  [{ feed: { table: 'rows; drop table rows' } }, 'is not a table name'],
  [{ feed: { owner: '@team' } }, 'Slack needs the id'],
  [{ feed: { runbook: 'javascript:alert(1)' } }, 'is not a web address'],
  [{ feed: { timezone: '+02:00' } }, 'is not a time zone'],
  [{ feed: { timezone: 'BST' } }, '"BST" is not a time zone. Use an IANA name'],
  [{ feed: { hours: '9:00-5:00' } }, 'Use the 24-hour clock'],
  [{ shows: [EXPO, { ...EXPO, edition: '2028' }] }, 'another edition of expo opens that day'],
  [{ shows: [EXPO, { ...EXPO, show: 'fair', key: 'expo' }] }, '"expo" belongs to expo'],
  [{ shows: [EXPO, EXPO] }, 'expo 2027 is listed twice'],
  [{ shows: [{ ...EXPO, doors: '09:00-18:00, 09:00-17:00' }] }, '2 ranges for 3 show days'],
  [{ config: { schedule: { digest: 'daily' } } }, 'is not a cron schedule'],
  [{ config: { check_every: '500ms' } }, 'is not a duration'],
])('%j is refused', (setup, message) => expect(problems(setup)).toContain(message));

test('a key set to null is left out', () => {
  expect(loadConfig(configFile(URL, { feed: { where: null, load_time: null } }), {}).feeds).toMatchObject([
    { where: null, loadTime: null },
  ]);
});

test('a bad url is not repeated, since it holds a password', () => {
  const message = problems({ source: { url: 'oracle://scott:tiger@db' } });
  expect(message).toContain('must start with postgres://');
  expect(message).not.toContain('tiger');
});

test.each([
  ['', 'must be a mapping'],
  ['feeds: [', 'showfresh.yml:1'],
  ['timezone: UTC\ntimezone: UTC', 'showfresh.yml:2'],
  [
    `a0: &a0 [x]\n${Array.from({ length: 20 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`).join('\n')}`,
    'alias',
  ],
])('broken YAML is refused: %#', (yaml, message) => {
  expect(problemsOf(join(folderWith({ 'showfresh.yml': yaml }), 'showfresh.yml')).join()).toContain(message);
});

test('feeds can share settings through a merge key, and an edition keeps its spelling', () => {
  const yaml = `sources: { w: { url: "${URL}" } }
calendar: { shows: [{ show: meetup, edition: 2027.10, opens: 2027-10-05, closes: 2027-10-05 }] }
feeds:
  a: &base { source: w, table: a, show_column: show, event_time: at, expect: 1h, tier: page }
  b: { <<: *base, tier: digest }`;
  const config = loadConfig(join(folderWith({ 'showfresh.yml': yaml }), 'showfresh.yml'), {});
  expect(config.feeds[1]).toMatchObject({ table: 'a', settings: { tier: 'digest' } });
  expect(config.calendar).toMatchObject({ editions: [{ edition: '2027.10' }] });
});

describe('a calendar as people save it', () => {
  const clean = 'show,edition,opens,closes,timezone\nmässa,2027,2027-04-13,2027-04-15,Europe/Berlin\n';
  test.each([
    ['a BOM and CRLF', `\uFEFF${clean.replaceAll('\n', '\r\n')}`],
    ['instants for dates', clean.replace('2027-04-13', '2027-04-12 22:00:00+00').replace('04-15', '04-15T00:00Z')],
    ['Windows-1252', Buffer.from(clean, 'latin1')],
    ['UTF-16', Buffer.from(`\uFEFF${clean}`, 'utf16le')],
    ['slashes that one date settles', clean.replace('2027-04-13,2027-04-15', '4/13/2027,4/15/2027')],
    ['columns of its own', clean.replace('show,', 'Show Name,').replace('zone\n', 'zone,Floors,On Site,Hall Zone\n')],
    ['semicolons', clean.replaceAll(',', ';')],
    ['tabs', clean.replaceAll(',', '\t')],
    ['a title and empty rows', `Our shows, 2027\n\n${clean.replace('\n', '\n,,,,\n')}\n`],
    [
      'other headers and dates',
      'Show, Start Date,END DATE,Time zone,Notes\nmässa,13.04.2027,15 Apr 2027,Europe/Berlin,x',
    ],
  ])('%s', (_, csv) =>
    expect(loadConfig(withCsv(csv), {}).calendar).toEqual({
      ...loadConfig(withCsv(clean), {}).calendar,
      file: expect.any(String),
    }),
  );

  test.each([
    [clean.replace('timezone', 'timezon'), 'shows.csv:1: Column "timezon" is not known. Did you mean "timezone"?'],
    [clean.replace('timezone', 'Venue Timezone'), 'Did you mean "timezone"?'],
    [clean.replace('closes', 'venue'), 'Column "closes" is missing'],
    [clean.replace('mässa', '"mässa'), 'unclosed quotation mark'],
    ['', 'Has no header'],
  ])('is refused with the cause: %#', (csv, message) => expect(problemsOf(withCsv(csv)).join()).toContain(message));
});

test('the environment names all that is missing', () => {
  expect(() => readSlackAccess({ SLACK_BOT_TOKEN: '' })).toThrow(
    /SLACK_BOT_TOKEN.*\n.*SLACK_APP_TOKEN.*SLACK_SIGNING_SECRET/,
  );
});
