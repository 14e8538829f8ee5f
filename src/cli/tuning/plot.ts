import { writeFileSync } from 'node:fs';
import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { withoutBackfill } from '../../freshness/hindsight/backfill.js';
import type { Past } from '../../freshness/hindsight/past.js';
import { dailyGaps, dailyWindows } from '../../freshness/hindsight/silences.js';
import { keyOf } from '../../freshness/result.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../freshness/time.js';
import { durationText } from '../../freshness/words.js';
import { InputError } from '../../input/problems.js';
import { readFeedPast } from './past.js';

const SIZE = { width: 960, height: 480 };
const GAP_TICKS = [
  SECOND,
  10 * SECOND,
  MINUTE,
  5 * MINUTE,
  15 * MINUTE,
  HOUR,
  4 * HOUR,
  12 * HOUR,
  2 * DAY,
  7 * DAY,
  30 * DAY,
  180 * DAY,
];
const DAY_TICKS = [730, 365, 180, 60, 30, 14, 7, 3, 2, 1, 0, -1, -2, -3, -7, -14, -30];
/** More series cannot be told apart. */
const MOST_EDITIONS = 7;

/** The little of the DOM that is used here. */
interface Drawing {
  outerHTML: string;
  setAttribute(name: string, value: string | number): void;
}

function chart(title: string, past: Past): Drawing {
  const all = dailyGaps(past, past.rule).map((gap) => ({ ...gap, edition: gap.edition ?? 'all rows' }));
  const editions = [...new Set(all.map(({ edition }) => edition))].slice(-MOST_EDITIONS);
  const gaps = all.filter(({ edition }) => editions.includes(edition));
  const first = gaps.reduce((most, { daysToOpen }) => Math.max(most, daysToOpen), 1);
  const last = gaps.reduce((least, { daysToOpen }) => Math.min(least, daysToOpen), 0);
  const days = Array.from({ length: first - last + 1 }, (_, index) => first - index);
  const windows = dailyWindows(past, past.rule, days);
  const values = [...gaps.map(({ gap }) => gap), ...windows.flatMap(({ window }) => window ?? [])];
  const [low, high] = [
    values.reduce((a, b) => Math.min(a, b), HOUR) / 1.5,
    values.reduce((a, b) => Math.max(a, b), MINUTE) * 1.5,
  ];
  const hasCalendar = past.plansFor(past.rule)[0]?.edition;
  const line =
    past.rule.expect.kind === 'auto'
      ? `the longest window that auto set each day in ${editions.at(-1) ?? 'the last edition'}`
      : 'the threshold';
  const ticks = GAP_TICKS.filter((gap) => gap >= low && gap <= high);
  // The library's own legend is HTML, which an SVG file cannot hold.
  const legend = editions.flatMap((edition, index) => {
    const place = { frameAnchor: 'top-right', dy: 34 + 18 * index } as const;
    return [
      Plot.dot([edition], { ...place, dx: 18, stroke: Plot.identity, symbol: Plot.identity }),
      Plot.text([edition], { ...place, dx: 30, dy: place.dy - 6, textAnchor: 'start' }),
    ];
  });
  return Plot.plot({
    document: parseHTML('<html></html>').document,
    ...SIZE,
    margin: 56,
    marginRight: 120,
    style: { fontSize: '12px', background: 'white' },
    ariaLabel: title,
    x: {
      type: hasCalendar ? 'symlog' : 'linear',
      domain: [first + 0.5, last - 0.5],
      label: hasCalendar ? 'Days to open (0 is the first show day)' : 'Days ago',
      labelAnchor: 'center',
      labelArrow: false,
      grid: true,
      tickFormat: 'd',
      ...(hasCalendar && { ticks: DAY_TICKS.filter((day) => day <= first && day >= last) }),
    },
    y: { type: 'log', domain: [low, high], label: null },
    color: { type: 'categorical', domain: editions },
    symbol: { domain: editions },
    marks: [
      Plot.gridY(ticks),
      Plot.axisY(ticks, { text: durationText }),
      Plot.text([title], { frameAnchor: 'top-left', dy: -44, fontSize: 16, fontWeight: 'bold' }),
      Plot.text([`The longest gap between rows that began on each day. The line is ${line}.`], {
        frameAnchor: 'top-left',
        dy: -22,
      }),
      Plot.dot(gaps, { x: 'daysToOpen', y: 'gap', stroke: 'edition', symbol: 'edition', r: 3.5 }),
      Plot.line(
        windows.flatMap(({ daysToOpen, window }) =>
          [0.5, -0.5].map((half) => [daysToOpen + half, window ?? Number.NaN]),
        ),
        { strokeWidth: 2 },
      ),
      Plot.text(['Edition'], { frameAnchor: 'top-right', dx: 12, dy: 8, textAnchor: 'start', fontWeight: 'bold' }),
      ...legend,
    ],
  });
}

export async function plot(names: string[], options: { config: string; expect?: string; out?: string }): Promise<void> {
  if (options.out !== undefined && !/\.(svg|html?)$/i.test(options.out))
    throw new InputError(`--out: "${options.out}" must end in .svg or .html.`);
  const { feed, checks } = await readFeedPast(names, options);
  const charts = checks.map(({ show, past }, index) => {
    const drawing = chart(keyOf({ feed: feed.name, show }), withoutBackfill(past));
    drawing.setAttribute('y', index * SIZE.height);
    return drawing.outerHTML;
  });
  const size = `width="${SIZE.width}" height="${SIZE.height * charts.length}"`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" ${size}><rect ${size} fill="white"/>${charts.join('')}</svg>\n`;
  const file = options.out ?? `${feed.name}.svg`;
  writeFileSync(
    file,
    /svg$/i.test(file) ? svg : `<!doctype html><meta charset="utf-8"><title>${feed.name}</title>\n${svg}`,
  );
  console.log(file);
}
