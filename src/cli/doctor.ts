import { readCalendar } from '../checks/calendar.js';
import type { Config } from '../config/config.js';
import { readDatabaseUrl, readSlackAccess } from '../config/environment.js';
import { loadConfig } from '../config/load.js';
import { redacted } from '../config/secrets.js';
import type { Calendar } from '../freshness/calendar.js';
import { countText } from '../freshness/words.js';
import { Foreseen, InputError } from '../input/problems.js';
import { about, type Diagnosis } from '../setup/doctor/diagnosis.js';
import { diagnoseFeeds } from '../setup/doctor/feeds.js';
import { diagnoseSlack } from '../setup/doctor/slack.js';
import { openSources } from '../sources/open.js';
import { tryStore } from '../store/open.js';
import { printable } from './table.js';

interface Options {
  config: string;
  sendTest?: boolean;
}

const MARKS: Record<Diagnosis['level'], string> = { ok: 'ok    ', advice: 'advice', failed: 'FAILED' };

/** Prints as it goes, and lets no failure keep the rest from being tried. */
class Examination {
  private readonly lines = new Map<string, Diagnosis['level']>();
  private badInput = false;

  async of(subject: string, work: () => Promise<Diagnosis[]>, setsUp: boolean = false): Promise<void> {
    const diagnoses = await work().catch((error: unknown) => {
      if (!(error instanceof Foreseen)) throw error;
      this.badInput ||= setsUp && error instanceof InputError;
      return error.message.split('\n').map(about(subject).failed);
    });
    for (const { subject, level, text } of diagnoses) {
      const line = printable(redacted(`${MARKS[level]}  ${subject}: ${text}`));
      if (!this.lines.has(line)) console.log(line);
      this.lines.set(line, level);
    }
  }

  conclude(): number {
    const count = (level: Diagnosis['level']): number =>
      [...this.lines.values()].filter((each) => each === level).length;
    const advice = count('advice') > 0 ? `, with ${countText(count('advice'), 'piece')} of advice` : '';
    console.log(
      `\n${count('failed') > 0 ? `${countText(count('failed'), 'thing')} to fix` : 'Nothing failed'}${advice}.`,
    );
    return this.badInput ? 2 : Number(count('failed') > 0);
  }
}

async function examineData(examination: Examination, config: Config): Promise<void> {
  const sources = openSources(config);
  let calendar: Calendar = new Map();
  const readShows = async (): Promise<Diagnosis[]> => {
    calendar = await readCalendar(config, sources);
    const editions = countText([...calendar.values()].flat().length, 'edition');
    return calendar.size > 0 ? [about('calendar').ok(`${countText(calendar.size, 'show')}, ${editions}`)] : [];
  };
  try {
    await examination.of('calendar', readShows, true);
    await examination.of('feeds', () => diagnoseFeeds({ config, calendar }, sources, Date.now()));
  } finally {
    await sources.close();
  }
}

async function examineSlack(config: Config, sendTest: boolean): Promise<Diagnosis[]> {
  const say = about('Slack');
  const { slack } = config;
  const addChannel = `Put the id of the channel for pages in ${config.file}, as slack: { alerts: C0123ABCD }.`;
  // The commands other than start are of use without it.
  if (!slack && !sendTest && !process.env.SLACK_BOT_TOKEN)
    return [say.advice(`It is not set up, and start needs it. Set SLACK_BOT_TOKEN and SLACK_APP_TOKEN. ${addChannel}`)];
  const diagnoses = await diagnoseSlack({
    config,
    access: readSlackAccess(process.env),
    sendTest,
    now: Date.now(),
  });
  return slack ? diagnoses : [...diagnoses, say.failed(addChannel)];
}

export async function doctor({ config: file, sendTest = false }: Options): Promise<void> {
  const examination = new Examination();
  let config: Config | undefined;
  const readConfig = async (): Promise<Diagnosis[]> => {
    config = loadConfig(file, process.env);
    return [about('config').ok(`${file} has ${countText(config.feeds.length, 'feed')}`)];
  };
  await examination.of('config', readConfig, true);
  const loaded = config;
  if (loaded) await examineData(examination, loaded);
  await examination.of('store', async () => [about('store').ok(await tryStore(readDatabaseUrl(process.env), file))]);
  if (loaded) await examination.of('Slack', () => examineSlack(loaded, sendTest));
  else
    await examination.of('feeds', async () => [
      about('feeds and Slack').advice('They are tried once the config loads.'),
    ]);
  process.exitCode = examination.conclude();
}
