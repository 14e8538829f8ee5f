import type { Loads } from './reading.js';
import type { Duration, Instant } from './time.js';
import type { Status, Verdict } from './verdict.js';

/** Most urgent first. */
export const TIERS = ['page', 'digest', 'report'] as const;
export type Tier = (typeof TIERS)[number];

/** A check's identity, which outlives edits to the config. A check of a whole table has no show. */
export interface CheckId {
  feed: string;
  show: string | null;
}

/** A verdict with all that is needed to explain it later, without the config or the source. It is stored as JSON. */
export interface Result extends CheckId, Verdict {
  checkedAt: Instant;
  /** When the source was asked, if that was at an earlier sweep. */
  readAt?: Instant;
  showName: string | null;
  edition: string | null;
  daysToOpen: number | null;
  /** Set for a feed that comes once an edition, after its close. */
  daysSinceClose: number | null;
  onlyAtShow: boolean;
  zone: string;
  /** The `from` of the rung in force. */
  rung: number | null;
  phaseFrom: Instant | null;
  phaseUntil: Instant | null;
  /** Outside open hours, or nothing is expected: no reason to disturb anyone. */
  paused: boolean;
  /** The window counts open hours only. */
  countsOpenHours: boolean;
  /** With `auto`: how many rows usually come in the time since the newest. */
  usualRows: number | null;
  loads: Loads;
  loadEvery: Duration | null;
  source: string;
  sourceDown: boolean;
  table: string;
  tier: Tier;
  /** Changes when the expectation or the tier does. */
  ruleId: string;
  why: string | null;
  owner: string | null;
  runbook: string | null;
}

export function keyOf({ feed, show }: CheckId): string {
  return show === null ? feed : `${feed} ${show}`;
}

export function sameCheck(a: CheckId, b: CheckId): boolean {
  return a.feed === b.feed && a.show === b.show;
}

export function lastReadAt({ readAt, checkedAt }: Result): Instant {
  return readAt ?? checkedAt;
}

export function ageOf({ lastEventAt, checkedAt }: Result): Duration | null {
  return lastEventAt === null ? null : Math.max(0, checkedAt - lastEventAt);
}

export const STATUSES: readonly Status[] = ['stale', 'unknown', 'warning', 'fresh', 'idle'];

/** By status, then by what is at stake: the tier, and how near the show is. */
export function worstFirst(a: Result, b: Result): number {
  const nearness = ({ daysToOpen }: Result): number => daysToOpen ?? Number.MAX_SAFE_INTEGER;
  return (
    STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status) ||
    TIERS.indexOf(a.tier) - TIERS.indexOf(b.tier) ||
    nearness(a) - nearness(b) ||
    (keyOf(a) < keyOf(b) ? -1 : 1)
  );
}

/** "2 stale, 7 fresh" */
export function tallyText(results: readonly Pick<Result, 'status'>[]): string {
  const counts = STATUSES.flatMap((status) => {
    const count = results.filter((result) => result.status === status).length;
    return count > 0 ? `${count} ${status}` : [];
  });
  return counts.join(', ');
}

export function needsAttention({ status }: Pick<Result, 'status'>): boolean {
  return status === 'stale' || status === 'unknown' || status === 'warning';
}
