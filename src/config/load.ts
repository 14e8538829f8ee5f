import { dirname, isAbsolute, join, resolve } from 'node:path';
import type * as z from 'zod';
import { calendarOf } from '../freshness/calendar.js';
import { isZone } from '../freshness/time.js';
import { refuse, suggest } from '../input/problems.js';
import { readCalendarFile } from '../input/text-file.js';
import { calendarFindings } from './calendar-references.js';
import { type Home, readCalendarCsv } from './calendar-table.js';
import type { CalendarConfig, Config, Feed, FilesConfig, SlackConfig, SourceConfig } from './config.js';
import { type ReadEditions, readEditions } from './editions.js';
import { feedConflicts, feedSchema } from './feed-schema.js';
import { type Finding, findingsOf, isMapping } from './fields.js';
import { calendarSchema, dateOrder, engineOf, settingsSchema, type sourceSchema } from './settings-schema.js';
import { type Environment, readYamlFile, type YamlFile } from './yaml-file.js';

const FEED_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,99}$/u;

function entriesOf(value: unknown): Record<string, unknown> {
  return isMapping(value) ? value : {};
}

/** Notes the file's problems as it goes, for all to be reported at once. */
class ConfigReader {
  constructor(
    private readonly file: string,
    private readonly yaml: YamlFile,
    private readonly data: Record<string, unknown> = entriesOf(yaml.data),
  ) {}

  note(findings: readonly Finding[], under: readonly PropertyKey[] = []): void {
    const located = findings.map(({ path, message }) => this.yaml.locate({ path: [...under, ...path], message }));
    this.yaml.problems.push(...located);
  }

  parse<T>(schema: z.ZodType<T>, value: unknown, under: readonly PropertyKey[]): T | null {
    const parsed = schema.safeParse(value, { reportInput: true });
    if (!parsed.success) this.note(findingsOf(parsed.error), under);
    return parsed.data ?? null;
  }

  private checkSource(name: unknown, under: readonly PropertyKey[]): void {
    const known = Object.keys(entriesOf(this.data.sources));
    if (typeof name !== 'string' || known.includes(name)) return;
    this.note([{ path: ['source'], message: `"${name}" is not under sources. ${suggest(name, known)}` }], under);
  }

  feeds(): Feed[] {
    return Object.entries(entriesOf(this.data.feeds)).flatMap(([name, written]) => {
      const under = ['feeds', name];
      const badName = 'is not a name to type in Slack. Use up to 100 letters, digits, dots, dashes or underscores.';
      if (!FEED_NAME.test(name)) this.note([{ path: [], message: badName }], under);
      this.checkSource(entriesOf(written).source, under);
      const { files } = entriesOf(entriesOf(this.data.sources)[String(entriesOf(written).source)]);
      this.note(feedConflicts(entriesOf(written), files !== undefined), under);
      const feed = this.parse(feedSchema, written, under);
      return feed ? [{ name, ...feed, table: feed.table ?? String(files) }] : [];
    });
  }

  calendar(): CalendarConfig | null {
    if (this.data.calendar === undefined) return { editions: [] };
    const calendar = this.parse(calendarSchema, this.data.calendar, ['calendar']);
    if (!calendar) return null;
    const { file, source, query, shows = [] } = calendar;
    this.checkSource(source, ['calendar']);
    if (source && query) return { source, query };
    const homeZone = typeof this.data.timezone === 'string' && isZone(this.data.timezone) ? this.data.timezone : 'UTC';
    const home = { timezone: homeZone, dateOrder: dateOrder.safeParse(this.data.date_order).data ?? null };
    const rows = shows.map((values, index) => ({
      values,
      locate: ({ path, message }: Finding) =>
        this.yaml.locate({ path: ['calendar', 'shows', index, ...path], message }),
    }));
    const path = file && (isAbsolute(file) ? file : join(dirname(this.file), file));
    const { editions, problems } = path ? this.calendarFile(path, home) : readEditions(rows, homeZone, home.dateOrder);
    for (const problem of problems) this.yaml.problems.push(problem);
    return problems.length > 0 ? null : { editions, file: path };
  }

  private calendarFile(file: string, home: Home): ReadEditions {
    let csv: string;
    try {
      csv = readCalendarFile(file);
    } catch (error) {
      const problem = this.yaml.locate({ path: ['calendar', 'file'], message: (error as Error).message });
      return { editions: [], problems: [problem] };
    }
    return readCalendarCsv(file, csv, home);
  }
}

export function sourceOf(
  name: string,
  source: z.output<typeof sourceSchema>,
  { folder, timezone, dateOrder }: Home & { folder: string },
): SourceConfig | FilesConfig {
  if ('url' in source) return { name, engine: engineOf(source.url) ?? 'postgres', ...source };
  return { name, files: source.files, folder, zone: timezone, dateOrder: source.date_order ?? dateOrder };
}

/** Reads the config, and the calendar unless it is a query. Throws one InputError that lists every problem. */
export function loadConfig(file: string, env: Environment): Config {
  const yaml = readYamlFile(file, env);
  const reader = new ConfigReader(file, yaml);
  const settings = reader.parse(settingsSchema, yaml.data, []);
  const feeds = reader.feeds();
  const calendar = reader.calendar();
  if (calendar && 'editions' in calendar) reader.note(calendarFindings(feeds, calendarOf(calendar.editions)));
  if (!settings || !calendar || yaml.problems.length > 0) refuse(yaml.problems);

  const { slack, paging, pagerduty } = settings;
  const home = { folder: resolve(dirname(file)), timezone: settings.timezone, dateOrder: settings.date_order ?? null };
  return {
    file,
    timezone: settings.timezone,
    dateOrder: home.dateOrder,
    checkEvery: settings.check_every,
    keepHistory: settings.keep_history,
    slack: slack
      ? { ...slack, digest: slack.digest ?? slack.alerts, report: slack.report ?? slack.digest ?? slack.alerts }
      : null,
    schedule: settings.schedule,
    paging: {
      repeatEvery: paging.repeat_every,
      escalateAfter: paging.escalate_after,
      escalateTo: paging.escalate_to ?? null,
    },
    pagerDuty: pagerduty
      ? {
          routingKey: pagerduty.routing_key,
          eventsUrl: pagerduty.events_url,
          apiToken: pagerduty.api_token ?? null,
          apiUrl: pagerduty.api_url.replace(/\/$/, ''),
        }
      : null,
    heartbeat: settings.heartbeat ?? null,
    sources: new Map(Object.entries(settings.sources).map(([name, source]) => [name, sourceOf(name, source, home)])),
    calendar,
    feeds,
    locate: yaml.locate,
  };
}

export function slackOf({ slack, locate }: Config): SlackConfig {
  return (
    slack ?? refuse([locate({ path: ['slack'], message: 'is needed to start. Add slack: { alerts: C0123ABCD }.' })])
  );
}
