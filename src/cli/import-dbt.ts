import { commentLine, feedsYaml } from '../config/feed-yaml.js';
import { feedsOf, type ImportOptions } from '../dbt/feeds.js';
import { readManifest } from '../dbt/manifest.js';
import { countText } from '../freshness/words.js';
import { printable } from './table.js';

const ADVICE = [
  'As in dbt, a time with no zone is read as UTC. Correct timezone wherever that is wrong.',
  'Add show_column to a feed, so that one fresh show cannot hide a stale one.',
];

export function importDbt(file: string, options: ImportOptions): void {
  const { feeds, leftOut } = feedsOf(readManifest(file), options);
  // The blank line is for a config that it is added to, and that may not end with one.
  if (feeds.size > 0) console.log(['', ...ADVICE.map(commentLine), feedsYaml(feeds)].join('\n'));
  const missed = leftOut.length > 0 ? ['Not carried over:', ...leftOut.map((line) => `  ${printable(line)}.`)] : [];
  console.error([`Imported ${countText(feeds.size, 'source')}.`, ...missed].join('\n'));
  if (feeds.size === 0) process.exitCode = 1;
}
