import { stringify } from 'yaml';
import type { Config } from '../../config/config.js';
import { readDatabaseUrl } from '../../config/environment.js';
import { withoutBackfill } from '../../freshness/hindsight/backfill.js';
import { compare } from '../../freshness/hindsight/compare.js';
import { type Learned, type LearnedRung, learn as learnLadder, type Method } from '../../freshness/hindsight/learn.js';
import { spellDays, spellExpectation, spellHours, spellRung } from '../../freshness/spelling.js';
import { type Duration, SECOND, type Span } from '../../freshness/time.js';
import { countText, durationText } from '../../freshness/words.js';
import { InputError } from '../../input/problems.js';
import { outagesOf } from '../../store/history.js';
import { hasStore, openStore } from '../../store/open.js';
import { StoreError } from '../../store/store.js';
import { printable } from '../table.js';
import { COMPARISON_KEY, comparisonJson, comparisonText } from './comparison.js';
import { readFeedPast } from './past.js';

interface Options {
  config: string;
  budget: string;
  percentile?: string;
  json?: boolean;
}

function readMethod({ budget, percentile }: Options): Method {
  const number = (flag: string, text: string, least: number): number => {
    if (/^\d+(\.\d+)?$/.test(text) && Number(text) >= least && Number(text) <= 100) return Number(text);
    throw new InputError(`${flag}: "${text}" must be a number from ${least} to 100.`);
  };
  return percentile === undefined
    ? { budget: number('--budget', budget, 0) }
    : { percentile: number('--percentile', percentile, 1) };
}

async function recordedOutages(config: Config, feed: string): Promise<(Span & { show: string | null })[]> {
  const url = readDatabaseUrl(process.env);
  if (!hasStore(url, config.file)) return [];
  try {
    const store = await openStore(url, config.file);
    const outages = await outagesOf(store, feed).finally(() => store.close());
    return outages.map(({ show, from, until }) => ({ show, from, until: until ?? Infinity }));
  } catch (error) {
    if (!(error instanceof StoreError)) throw error;
    console.error(`Recorded outages could not be left out, so windows may be too long. ${error.message}`);
    return [];
  }
}

function evidenceText({ stage, gaps, median, p95, longest, tooLittleHistory, within }: LearnedRung): string {
  if (gaps === 0) return `${stage}: too little history, with no gaps at all; nothing is expected`;
  const figures = `median ${durationText(median ?? 0)}, 95th percentile ${durationText(p95 ?? 0)}, longest ${durationText(longest ?? 0)}`;
  const remark =
    within === null
      ? '; most editions had not begun'
      : tooLittleHistory
        ? '; too little history, so this is cautious'
        : '';
  return `${stage}: ${countText(gaps, 'gap')}, ${figures}${remark}`;
}

function commented(text: string): string[] {
  return text.split('\n').map((line) => `# ${line}`.trimEnd());
}

function settingsLines(learned: Learned | null): string[] {
  if (!learned)
    return [
      '# Too little history: no closed edition has rows to learn from. auto works in a first edition.',
      'expect: auto',
    ];
  const { rule, rungs, editions, outageGaps } = learned;
  const named = editions.filter((edition) => edition !== null).map(printable);
  const leftOut = outageGaps > 0 ? `, leaving out ${countText(outageGaps, 'gap')} in recorded outages` : '';
  return [
    `# Learned from ${named.length > 0 ? named.join(', ') : 'all rows'}${leftOut}`,
    'expect:',
    ...rungs.flatMap((rung) => [`  # ${evidenceText(rung)}`, `  - ${spellRung(rung)}`]),
    ...(rule.hours ? [`hours: ${spellHours(rule.hours)}`] : []),
    ...(rule.days ? [`days: ${spellDays(rule.days)}`] : []),
  ];
}

function learnedJson(learned: Learned | null): object {
  if (!learned) return { expect: 'auto', learnedFrom: [] };
  const { rule, rungs, editions, outageGaps } = learned;
  const seconds = (duration: Duration | null): number | null => duration && duration / SECOND;
  return {
    expect: spellExpectation(rule.expect),
    hours: rule.hours && spellHours(rule.hours).replaceAll('"', ''),
    days: rule.days && spellDays(rule.days).slice(1, -1).split(', '),
    learnedFrom: editions,
    outageGaps,
    rungs: rungs.map(({ from, within, gaps, median, p95, longest, tooLittleHistory }) => ({
      from,
      withinSeconds: seconds(within),
      gaps,
      medianSeconds: seconds(median),
      p95Seconds: seconds(p95),
      longestSeconds: seconds(longest),
      tooLittleHistory,
    })),
  };
}

export async function learn(names: string[], options: Options): Promise<void> {
  const method = readMethod(options);
  const { config, feed, checks } = await readFeedPast(names, options);
  const outages = await recordedOutages(config, feed.name);
  const lessons = checks.map(({ show, past: loaded }) => {
    const past = withoutBackfill(loaded);
    const own = outages.filter((outage) => outage.show === show);
    const learned = learnLadder(past, method, own);
    return { show, learned, contenders: learned ? compare(past, learned.rule) : [] };
  });
  if (options.json) {
    const shows = lessons.map(({ show, learned, contenders }) => ({
      show,
      ...learnedJson(learned),
      rules: comparisonJson(contenders),
    }));
    return console.log(JSON.stringify({ feed: feed.name, shows }, null, 2));
  }

  // All of it is YAML, so that it can be pasted or redirected whole.
  const several = lessons.length > 1;
  const blocks = lessons.flatMap(({ show, learned, contenders }) => {
    const trial = learned
      ? ['#', '# On the same history, which flatters it:', ...commented(comparisonText(contenders))]
      : [];
    const lines = [...settingsLines(learned), ...trial];
    return several ? [`  ${stringify(show).trim()}:`, ...lines.map((line) => `    ${line}`)] : lines;
  });
  const [only] = lessons;
  const place =
    several || !feed.showColumn ? '' : `, or for this show alone under its overrides.${printable(only?.show ?? '')}`;
  const key = lessons.some(({ learned }) => learned) ? ['#', ...commented(COMPARISON_KEY)] : [];
  console.log(
    [`# Paste under feeds.${feed.name}${place}`, ...(several ? ['overrides:'] : []), ...blocks, ...key].join('\n'),
  );
}
