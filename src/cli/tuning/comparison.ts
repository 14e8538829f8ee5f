import type { WouldPage } from '../../freshness/hindsight/backtest.js';
import type { Contender } from '../../freshness/hindsight/compare.js';
import { STAGES } from '../../freshness/hindsight/past.js';
import { spellExpectation } from '../../freshness/spelling.js';
import { type Duration, iso, SECOND } from '../../freshness/time.js';
import { durationText } from '../../freshness/words.js';
import { tableText } from '../table.js';

function staleTime(pages: readonly WouldPage[]): Duration {
  return pages.reduce((sum, { from, until }) => sum + until - from, 0);
}

function between(pages: readonly WouldPage[]): number {
  return pages.filter(({ silence }) => silence === 'between_rows').length;
}

function nameOf({ rule: { expect } }: Contender): string {
  const spelt = spellExpectation(expect);
  return expect.kind === 'flat' ? `flat ${spelt}` : spelt.startsWith('[') ? 'ladder' : spelt;
}

export function comparisonJson(contenders: readonly Contender[]): object[] {
  return contenders.map(({ role, rule, trials }) => ({
    role,
    expect: spellExpectation(rule.expect),
    editions: trials.map(({ edition, rows, pages, toPage }) => ({
      edition,
      rows,
      pages: pages.length,
      pagesBetweenRows: between(pages),
      pagesAtNight: pages.filter(({ atNight }) => atNight).length,
      staleSeconds: Math.round(staleTime(pages) / SECOND),
      phases: STAGES.flatMap(({ from }, stage) => {
        const wait = toPage[stage] ?? null;
        return wait === null ? [] : { from, secondsToPage: wait === Infinity ? null : Math.round(wait / SECOND) };
      }),
      spells: pages.map(({ from, until, silence }) => ({ pagedAt: iso(from), endedAt: iso(until), silence })),
    })),
  }));
}

const STAGE_HEADS = ['>180 d', '180-61', '60-15', '14-1', 'Show'];

export function comparisonText(contenders: readonly Contender[]): string {
  const own = contenders[0]?.trials ?? [];
  const stages = [...STAGES.keys()].filter((stage) => own.some(({ toPage }) => toPage[stage] !== null));
  const waitText = (wait: Duration | null = null): string | null =>
    wait === null ? null : wait === Infinity ? 'never' : durationText(wait);
  const rows = own.flatMap(({ edition, rows: count }, index) =>
    contenders.map((contender, place) => {
      const { pages = [], toPage = [] } = contender.trials[index] ?? {};
      const night = pages.filter(({ atNight }) => atNight).length;
      const stale = pages.length > 0 ? durationText(staleTime(pages)) : null;
      const label = place === 0 ? [edition, count] : ['', ''];
      return [
        ...label,
        nameOf(contender),
        pages.length,
        between(pages),
        night,
        stale,
        ...stages.map((stage) => waitText(toPage[stage])),
      ];
    }),
  );
  const heads = stages.map((stage) => (own[0]?.edition === null ? 'To page' : (STAGE_HEADS[stage] ?? '')));
  const totals = contenders.map((contender) => {
    const pages = contender.trials.flatMap((trial) => trial.pages);
    const each = (count: number): string => (count / own.length).toFixed(1);
    return `${nameOf(contender)}: ${each(pages.length)} pages an edition, ${each(between(pages))} of them between rows`;
  });
  return [
    tableText(['Edition', 'Rows', 'Rule', 'Pages', 'Between', 'Night', 'Stale', ...heads], rows),
    '',
    ...totals,
  ].join('\n');
}

export const COMPARISON_KEY = `Pages: spells of being stale; repeats are not counted. Between: those between two rows, not before an edition's
first or after its last. Night: 22:00 to 07:00 at the venue. By days to open: the median time to a page, had the
feed died after a row. The flat window is the tightest that, in hindsight, pages between rows no more often.`;
