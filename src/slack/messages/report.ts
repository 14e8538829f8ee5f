import type { KnownBlock } from '@slack/types';
import { type Duration, dayOf, HOUR, MINUTE, SECOND, WEEK } from '../../freshness/time.js';
import { countText, dayText, durationText } from '../../freshness/words.js';
import { type CheckWeek, freshShare, type Report, type Tally } from '../../monitor/reports/report.js';
import type { PagingFigures } from '../../triage/figures.js';
import { fields, header, list, type Message, paginate, section, smallPrint } from './blocks.js';
import { standingLine } from './facts.js';
import { flagList } from './flags.js';
import { checkName, dotted, escaped, lines } from './text.js';

/** Rounded down, so that only a spotless week reads 100%. */
function percent(share: number): string {
  return `${Math.floor(share * 1000 + 1e-9) / 10}%`;
}

function notObserved({ fresh, stale, idle }: Tally): Duration {
  return WEEK - fresh - stale - idle;
}

function total(tallies: readonly Tally[]): Tally {
  const sum = (key: keyof Tally): Duration => tallies.reduce((time, tally) => time + tally[key], 0);
  return { fresh: sum('fresh'), stale: sum('stale'), idle: sum('idle') };
}

/** @param downtime What no check was observed for, which is said once for all. */
function weekText({ week, lastWeek }: CheckWeek, downtime: Duration): string {
  const [share, lastShare] = [freshShare(week), freshShare(lastWeek)];
  const before = lastShare === null ? '' : ` (last week ${percent(lastShare)})`;
  return dotted(
    share === null ? (week.idle > 0 ? 'nothing expected' : 'not observed') : `${percent(share)}${before}`,
    week.stale > 0 && `stale ${durationText(week.stale)}`,
    week.idle + week.fresh + week.stale > 0 &&
      notObserved(week) >= downtime + MINUTE &&
      `not observed ${durationText(notObserved(week))}`,
  );
}

/** Worst first. A feed's shows whose week reads the same share a line. */
function weekLines(checks: readonly CheckWeek[], downtime: Duration): string[] {
  const alike = new Map<string, { feed: string; text: string; shows: string[] }[]>();
  for (const check of checks) {
    const text = weekText(check, downtime);
    const chunks = alike.get(`${check.feed} ${text}`) ?? [];
    if ((chunks.at(-1)?.shows.length ?? 20) >= 20) chunks.push({ feed: check.feed, text, shows: [] });
    chunks.at(-1)?.shows.push(escaped(check.show ?? ''));
    alike.set(`${check.feed} ${text}`, chunks);
  }
  return [...alike.values()].flat().map(({ feed, text, shows }) => `• *${feed}* ${shows.join(', ')}: ${text}`);
}

function pagingFields(now: PagingFigures, before: PagingFigures): string[] {
  const acted = ({ pages, actedOn }: PagingFigures): string | null =>
    pages > 0 ? `${Math.round((100 * actedOn) / pages)}%` : null;
  const time = (duration: Duration | null): string | null => (duration === null ? null : durationText(duration));
  const field = (title: string, value: string | null, last: string | null): string =>
    `*${title}*\n${value ?? 'None'}${last === null ? '' : ` (last week ${last})`}`;
  return [
    field('Pages', String(now.pages), String(before.pages)),
    field('Acted on', acted(now), acted(before)),
    field('Median time to acknowledge', time(now.toAcknowledge), time(before.toAcknowledge)),
    field('Median time to recover', time(now.toRecover), time(before.toRecover)),
  ];
}

function chart({ days }: Report, native: boolean): KnownBlock[] {
  const title = 'Hours stale each day, all checks';
  const data = days.map(({ day, tally }) => ({
    label: dayText(day).split(' ').slice(0, 2).join(' '),
    value: Math.round((10 * tally.stale) / HOUR) / 10,
  }));
  const most = Math.max(...data.map(({ value }) => value));
  if (most === 0) return [];
  if (native) {
    const axes = { categories: data.map(({ label }) => label), y_label: 'Hours' };
    return [
      {
        type: 'data_visualization',
        title,
        chart: { type: 'bar', series: [{ name: 'Stale', data }], axis_config: axes },
      },
    ];
  }
  const bars = data.map(
    ({ label, value }) => `${label.padEnd(7)}${'█'.repeat(Math.ceil((15 * value) / most))} ${value}`,
  );
  return [section(lines(`*${title}*`, '```', ...bars, '```'))];
}

export function reportMessages(report: Report, command: string): Message[] {
  const { checks, zone, span, paging } = report;
  const share = freshShare(total(checks.map(({ week }) => week)));
  const lastShare = freshShare(total(checks.map(({ lastWeek }) => lastWeek)));
  const downtime = Math.min(...checks.map(({ week }) => notObserved(week)));
  const summary =
    share === null
      ? checks.some(({ week }) => week.idle === 0)
        ? 'No check was seen fresh: some could not be observed at all'
        : 'No rows were expected while Showfresh was watching'
      : `Fresh ${percent(share)} of the time${lastShare === null ? '' : ` (last week ${percent(lastShare)})`}`;
  const method = 'That is of the time in which rows were expected and Showfresh was watching.';
  const lags = report.lags.map(
    ({ feed, meanSeconds, mostSeconds }) =>
      `• *${feed}*: ${durationText(meanSeconds * SECOND)} on average, ${durationText(mostSeconds * SECOND)} at worst`,
  );
  const unreviewed = report.unreviewed.map(
    ({ feed, reviewed }) =>
      `• *${feed}*: ${reviewed === null ? 'no `reviewed` date' : `last reviewed ${dayText(reviewed)}`}`,
  );
  const reportTier = report.reportTier.map((standing) => standingLine(standing, checkName(standing.result)));
  const [drawn] = chart(report, false);
  const [native] = chart(report, true);
  const parts = paginate(`Weekly report: ${summary}; ${countText(paging.pages, 'page')}`, [
    [
      header(`Weekly report, to ${dayText(dayOf(span.until, zone))}`),
      section(`*${summary}*`),
      ...smallPrint(`${method}${downtime >= MINUTE ? ` Not observed: ${durationText(downtime)} of the week.` : ''}`),
      fields(pagingFields(paging, report.lastPaging)),
      ...(native ? [native] : []),
    ],
    ...flagList(report.flags, command),
    ...list('*Time fresh*', weekLines(checks, downtime)),
    ...list('*Report-tier feeds, as they stand*', reportTier),
    ...list('*Source lag*, from the newest event to its load', lags),
    ...list('*Tiers not reviewed for a year*', unreviewed),
  ]);
  return parts.map((part) =>
    drawn && native && part.blocks.includes(native)
      ? { ...part, plainer: part.blocks.map((block) => (block === native ? drawn : block)) }
      : part,
  );
}
