import { readFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { parse } from 'yaml';
import { commentLine, feedsYaml, scalar, verbatim, type WrittenKey } from '../../config/feed-yaml.js';
import { packageFile } from '../../config/package-file.js';
import { DEFAULT_COMMAND } from '../../config/settings-schema.js';
import type { Candidate } from '../../freshness/hindsight/choose.js';
import { spellExpectation } from '../../freshness/spelling.js';
import { countText, durationText } from '../../freshness/words.js';
import { type Draft, keysOf } from './draft.js';

/** All that the first config is made of. Paths are as the user gave them. */
export interface Starter {
  file: string;
  zone: string;
  dateOrder: string | null;
  channel: string | null;
  command: string;
  source: { name: string } & ({ url: string } | { files: string });
  calendar: string | null;
  feeds: { draft: Draft; best: Candidate | undefined }[];
}

export interface CalendarLine {
  show: string;
  opens: string;
  closes: string;
}

function expectKey(best: Candidate | undefined): WrittenKey {
  if (!best) return ['expect', 'auto', 'learns the pace as rows come; or standard, or a window such as 6h'];
  const evidence = `on its history: ${countText(best.pages, 'page')}, and about ${durationText(best.toPage)} to notice a dead feed`;
  return ['expect', spellExpectation(best.expect), evidence];
}

/** Relative, unless the two have little to do with each other. */
function pathFrom(folder: string, path: string): string {
  const near = relative(folder, resolve(path)).replaceAll('\\', '/');
  return near.startsWith('../../') ? resolve(path).replaceAll('\\', '/') : near;
}

export function configText({ file, zone, dateOrder, channel, command, source, calendar, feeds }: Starter): string {
  const beside = (path: string): string => pathFrom(dirname(file), path);
  const slack = `slack: { alerts: ${channel ?? 'C0123ABCD'}${command === DEFAULT_COMMAND ? '' : `, command: ${command}`} }`;
  const place =
    'url' in source ? `url: ${JSON.stringify(source.url)}` : `files: ${JSON.stringify(verbatim(beside(source.files)))}`;
  const tier: WrittenKey = ['tier', 'page', 'or digest, or report, if a day or a week late would do no harm'];
  return `${[
    commentLine(`yaml-language-server: $schema=${beside(packageFile('showfresh.schema.json'))}`),
    `timezone: ${zone} # for the digest, and for shows that name no zone`,
    ...(dateOrder ? [`date_order: ${dateOrder}`] : []),
    channel ? slack : `# ${slack} # the id of the channel for pages`,
    'sources:',
    `  ${scalar(source.name)}: { ${place} }`,
    calendar
      ? `calendar: { file: ${JSON.stringify(verbatim(beside(calendar)))} }`
      : '# calendar: { file: shows.csv } # with show_column or show on a feed, its window can tighten as a show nears',
    feedsYaml(new Map(feeds.map(({ draft, best }) => [draft.name, [...keysOf(draft), expectKey(best), tier]]))),
  ].join('\n')}\n`;
}

export function calendarText(lines: readonly CalendarLine[]): string {
  const columns = ['show', 'opens', 'closes', 'on_sale', 'timezone', 'doors'];
  return stringify([...lines], { header: true, columns, escape_formulas: true });
}

export function dotenvText(url: string | null): string {
  const database = url === null ? [] : [`WAREHOUSE_URL='${url.replaceAll("'", '%27')}'`];
  return `${['# Secrets. Keep this file out of version control.', ...database, 'SLACK_BOT_TOKEN=', 'SLACK_APP_TOKEN='].join('\n')}\n`;
}

/** Opens Slack's page for a new app, filled in from the manifest. */
export function appLink(command: string): string {
  const manifest = parse(readFileSync(packageFile('manifest.yml'), 'utf8'));
  manifest.features.slash_commands[0].command = command;
  return `https://api.slack.com/apps?new_app=1&manifest_json=${encodeURIComponent(JSON.stringify(manifest))}`;
}
