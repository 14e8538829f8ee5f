import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readCalendarCsv } from '../../config/calendar-table.js';
import { dotenvFile } from '../../config/dotenv.js';
import { feedNameFrom } from '../../config/feed-yaml.js';
import { channelId, readBy } from '../../config/fields.js';
import { sourceOf } from '../../config/load.js';
import { slashCommand, sourceSchema } from '../../config/settings-schema.js';
import { type Calendar, calendarOf } from '../../freshness/calendar.js';
import type { Candidate } from '../../freshness/hindsight/choose.js';
import { foldedKey, headerName } from '../../input/csv-header.js';
import type { DateOrder } from '../../input/dates.js';
import { InputError, refuse } from '../../input/problems.js';
import { readCalendarFile } from '../../input/text-file.js';
import { BadValue, readZone } from '../../input/values.js';
import { isNamedAsEventTime } from '../../setup/init/columns.js';
import { doubtsAbout } from '../../setup/init/doubts.js';
import { type Draft, lacksCast, proposedShowColumn, showsIn } from '../../setup/init/draft.js';
import { calendarText, configText, dotenvText, type Starter } from '../../setup/init/starter.js';
import { tryOnHistory } from '../../setup/init/trial.js';
import { openSources, type Sources } from '../../sources/open.js';
import { type Outline, SourceError } from '../../sources/source.js';
import { readOption } from '../options.js';
import { printable } from '../table.js';
import { initReport } from './output.js';
import { type Answers, askDates, askShowColumn, askTables, askTimes, askZoneOf } from './questions.js';
import { Questions } from './terminal.js';

interface Options extends Answers {
  config: string;
  timezone?: string;
  dateOrder?: DateOrder;
  calendar?: string;
  channel?: string;
  command: string;
  backtest: boolean;
  yes?: boolean;
}

interface Setting {
  questions: Questions;
  options: Options;
  sources: Sources;
  source: Starter['source'];
  zone: string;
}

function readSource(given: string): Starter['source'] {
  if (!given) throw new BadValue('Give a database URL, or the path of a CSV export.');
  // What may be a connection string is not taken for a path, which errors would quote.
  if (!/:\/\/|password=|:[^/\\]*@/i.test(given)) return { name: 'export', files: given };
  readBy(sourceSchema)({ url: given });
  return { name: 'warehouse', url: given };
}

function calendarFrom(file: string, text: string, { zone, options }: Setting): Calendar {
  const { editions, problems } = readCalendarCsv(file, text, { timezone: zone, dateOrder: options.dateOrder ?? null });
  return problems.length > 0 ? refuse(problems) : calendarOf(editions);
}

async function draftOf(setting: Setting, table: Outline, name: string, calendar: Calendar | null): Promise<Draft> {
  const { questions, options, source, zone } = setting;
  const reader = setting.sources.named(source.name);
  const inFiles = 'files' in source;
  const named = (column: string): boolean =>
    [options.eventTime, options.loadTime].some((given) => given && headerName(given) === headerName(column));
  const outline = await reader.examine(table, (column) => isNamedAsEventTime(column) || named(column));
  const columns = { ...(await askTimes(questions, outline, options)), show: null };
  const draft: Draft = { name, source: source.name, outline, inFiles, columns, zone: inFiles ? zone : 'UTC' };
  draft.zone = await askZoneOf(questions, draft, options);
  const keys = new Set([...(calendar?.values() ?? [])].flat().map(({ key }) => foldedKey(key)));
  const proposed =
    options.showColumn ?? (await proposedShowColumn(reader, draft, (key) => keys.has(foldedKey(key)), Date.now()));
  draft.columns.show = await askShowColumn(questions, draft, proposed, options);
  return draft;
}

/** A table that was only proposed, and cannot be read, is passed over. */
async function draftFeeds(setting: Setting, calendar: Calendar | null): Promise<Map<Draft, string[]>> {
  const { questions, options, source } = setting;
  const reader = setting.sources.named(source.name);
  const outlines = await reader.survey();
  const chosen = 'files' in source ? outlines : await askTables(questions, outlines, options);
  const [drafts, names] = [new Map<Draft, string[]>(), new Set<string>()];
  for (const outline of chosen) {
    try {
      const draft = await draftOf(setting, outline, feedNameFrom(outline.name.toLowerCase(), names), calendar);
      drafts.set(draft, await showsIn(reader, draft, Date.now()));
      names.add(draft.name);
    } catch (error) {
      const lastHope = drafts.size === 0 && outline === chosen.at(-1);
      if (!(error instanceof SourceError) || error.sourceDown || options.table || lastHope) throw error;
      console.error(printable(`Passed over ${outline.table}. ${error.message}`));
    }
  }
  return drafts;
}

async function backtestOf(
  { sources, options, zone }: Setting,
  draft: Draft,
  shows: Calendar | string[],
): Promise<Candidate[]> {
  if (!options.backtest || lacksCast(draft)) return [];
  console.error(printable(`Reading the history of ${draft.outline.table}…`));
  return tryOnHistory(sources, draft, shows, zone, Date.now()).catch((error: unknown) => {
    if (!(error instanceof SourceError)) throw error;
    console.error(`Its history could not be read. ${error.message}`);
    return [];
  });
}

/** A password goes in .env. One that is there already is left as it is. */
function urlInConfig(url: string, hasDotenv: boolean): string {
  return hasDotenv && process.env.WAREHOUSE_URL !== url && !/:[^/]*@|password=/.test(url) ? url : '${WAREHOUSE_URL}';
}

async function setUp(setting: Setting): Promise<void> {
  const { questions, options, source, zone } = setting;
  const command = readOption('--command', options.command, readBy(slashCommand));
  const calendarFile = options.calendar ?? join(dirname(options.config), 'shows.csv');
  let calendar = existsSync(calendarFile) ? calendarFrom(calendarFile, readCalendarFile(calendarFile), setting) : null;
  const drafts = await draftFeeds(setting, calendar);

  const files = new Map<string, string>();
  const needsCalendar = [...drafts.keys()].some(({ columns }) => columns.show);
  if (needsCalendar && !calendar) {
    const lines = await askDates(questions, [...new Set([...drafts.values()].flat())].sort());
    const text = calendarText(lines);
    files.set(calendarFile, text);
    if (lines.length > 0 && lines.every(({ opens }) => opens)) calendar = calendarFrom(calendarFile, text, setting);
  }
  const channel = await questions.ask({
    text: 'The id of the Slack channel for pages (blank to add it later)',
    flag: ['--channel', options.channel],
    proposed: '',
    read: (answer) => (answer ? readBy(channelId)(answer) : null),
  });
  questions.close();

  const tried = new Map<Draft, Candidate[]>();
  for (const [draft, shows] of drafts) tried.set(draft, await backtestOf(setting, draft, calendar ?? shows));
  const [dotenv, url] = [dotenvFile(options.config), 'url' in source ? source.url : null];
  const starter: Starter = {
    file: options.config,
    zone,
    dateOrder: options.dateOrder ?? null,
    channel,
    command,
    source: url ? { name: source.name, url: urlInConfig(url, existsSync(dotenv)) } : source,
    calendar: needsCalendar || calendar ? calendarFile : null,
    feeds: [...tried].map(([draft, [best]]) => ({ draft, best })),
  };
  if (!existsSync(dotenv)) files.set(dotenv, dotenvText(url));
  files.set(options.config, configText(starter));
  for (const [file, text] of files) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: 'wx', mode: file === dotenv ? 0o600 : undefined });
  }
  const urlIsSet = !url || files.has(dotenv) || process.env.WAREHOUSE_URL === url || urlInConfig(url, true) === url;
  console.log(
    initReport({
      starter,
      tried,
      doubts: doubtsAbout(drafts),
      written: [...files.keys()],
      undated: needsCalendar && !calendar,
      urlIsSet,
    }),
  );
}

export async function init([given, another]: string[], options: Options): Promise<void> {
  if (another !== undefined) throw new InputError("Give one source. Quote a pattern, as in 'drop/leads-*.csv'.");
  if (existsSync(options.config))
    throw new InputError(
      `${options.config} exists already, and init overwrites nothing. Name another file with --config.`,
    );
  const questions = new Questions(Boolean(process.stdin.isTTY && process.stderr.isTTY && !options.yes));
  let sources: Sources | undefined;
  try {
    const source = await questions.ask({
      text: 'A database URL, or the path of a CSV export',
      flag: ['source', given ?? (process.env.WAREHOUSE_URL || undefined)],
      proposed: '',
      read: readSource,
    });
    const zone = await questions.ask({
      text: 'Your time zone',
      flag: ['--timezone', options.timezone],
      proposed: Intl.DateTimeFormat().resolvedOptions().timeZone,
      read: readZone,
    });
    const { name, ...place } = source;
    const home = { folder: process.cwd(), timezone: zone, dateOrder: options.dateOrder ?? null };
    sources = openSources({ sources: new Map([[name, sourceOf(name, sourceSchema.parse(place), home)]]) });
    await setUp({ questions, options, sources, source, zone });
  } finally {
    questions.close();
    await sources?.close();
  }
}
