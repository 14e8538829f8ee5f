import { createHash } from 'node:crypto';
import type { CheckSettings, Feed } from '../config/config.js';
import { forecastNotes, SHORTEST_LEARNED, withForecast } from '../freshness/auto/windows.js';
import { closesAt, daysToOpen } from '../freshness/calendar.js';
import { doubtFromStrayRows } from '../freshness/calendar-findings.js';
import { onlyAtShow } from '../freshness/expectation.js';
import { type Plan, phaseAt, stepAt } from '../freshness/plan.js';
import { CLOCK_SKEW, type Loads, type Note, type Reading } from '../freshness/reading.js';
import { needsAttention, type Result } from '../freshness/result.js';
import { dayOf, type Instant } from '../freshness/time.js';
import { idleByCalendar, NO_EDITION, unknownVerdict, type Verdict, verdictOf } from '../freshness/verdict.js';
import { timeText } from '../freshness/words.js';
import type { Sources } from '../sources/open.js';
import { type FeedReading, type Moment, SourceError } from '../sources/source.js';
import { type Check, strayWatch, type Target, targetAt } from './checks.js';
import type { AutoCheck, Learners, Outlook } from './learners.js';

export interface Readers {
  sources: Sources;
  learners: Learners;
}

/** What a source said, when, and in answer to what. */
export interface Answered {
  at: Instant;
  question: string;
  reading: FeedReading;
}

export interface Evaluation {
  results: Result[];
  answered: Answered | null;
}

const NO_LOADS: Loads = { from: 'rows', times: [] };

const LOAD_TIME_ONLY: Note = {
  kind: 'load_time_only',
  text: 'This feed is timed by its load, which proves only that a load ran, not that the data is recent.',
};

export function liveMoment(now: Instant): Moment {
  return { horizon: now + CLOCK_SKEW, futureAfter: now + CLOCK_SKEW, replay: false };
}

/** Rows between a replayed instant and the present are merely later; they are not from the future. */
export function replayMoment(at: Instant, present: Instant): Moment {
  return { horizon: at, futureAfter: Math.max(at, present) + CLOCK_SKEW, replay: true };
}

export function fingerprint(value: unknown): string {
  return createHash('sha1').update(JSON.stringify(value)).digest('hex').slice(0, 12);
}

const ruleIds = new WeakMap<CheckSettings, string>();

function ruleIdOf({ settings }: Check): string {
  const { expect, hours, days } = settings.rule;
  const id = ruleIds.get(settings) ?? fingerprint({ expect, hours, days, tier: settings.tier });
  ruleIds.set(settings, id);
  return id;
}

function resultOf(check: Check, plan: Plan | null, verdict: Verdict, loads: Loads, now: Instant): Result {
  const { feed, settings } = check;
  const edition = plan?.edition ?? null;
  const phase = plan && phaseAt(plan, now);
  const finite = (at: Instant | undefined): Instant | null => (at !== undefined && Number.isFinite(at) ? at : null);
  const shown = edition ?? check.editions.at(-1);
  const { status, cause, window, warn, lastEventAt, dueAt, missedLoads, idle, error } = verdict;
  // Key by key, since a spread before so many keys is much slower.
  return {
    feed: feed.name,
    show: check.show,
    status,
    cause,
    window,
    warn,
    lastEventAt,
    dueAt,
    missedLoads,
    idle,
    error,
    notes: feed.timedByLoad ? [LOAD_TIME_ONLY, ...verdict.notes] : verdict.notes,
    checkedAt: now,
    showName: shown?.name ?? null,
    edition: edition?.edition ?? null,
    daysToOpen: edition && daysToOpen(edition, now),
    daysSinceClose: edition && now >= closesAt(edition) ? dayOf(now, edition.zone) - edition.closes : null,
    onlyAtShow: onlyAtShow(settings.rule),
    zone: shown?.zone ?? check.homeZone,
    rung: (plan && stepAt(plan, now)?.rung.from) ?? null,
    phaseFrom: finite(phase?.from),
    phaseUntil: finite(phase?.until),
    paused: !plan || idleByCalendar(plan, now) !== null || !plan.hours.isOpen(now),
    countsOpenHours: settings.rule.hours !== null || settings.rule.days !== null,
    usualRows: null,
    loads,
    loadEvery: feed.loadEvery,
    source: feed.source,
    sourceDown: false,
    table: feed.table,
    tier: settings.tier,
    ruleId: ruleIdOf(check),
    why: feed.why,
    owner: settings.owner,
    runbook: feed.runbook,
  };
}

type Read = Target & AutoCheck & { reading: Reading };

function judge(
  { check, plan, watch, reading }: Read,
  outlook: Outlook | undefined,
  loads: Loads,
  now: Instant,
): Result {
  const windows = outlook ? withForecast(plan, outlook.forecast, reading.lastEventAt, reading.dateOnly) : plan;
  const verdict = verdictOf(windows, reading, loads, check.feed.loadEvery, now);
  if (
    verdict.cause === 'no_rows' &&
    !check.feed.editionColumn &&
    now < watch.owns.from &&
    plan.rule.expect.kind !== 'once'
  ) {
    const text = `Rows count for the previous edition until ${timeText(watch.owns.from, plan.zone)}. Set on_sale or edition_column.`;
    verdict.notes.push({ kind: 'stragglers', text });
  }
  // Phases follow the rule as written, not windows that move with every row.
  const result = resultOf(check, plan, verdict, loads, now);
  if (!outlook) return result;
  const notes = [...result.notes, ...forecastNotes(outlook.forecast, plan.edition !== null)];
  return { ...result, notes, usualRows: outlook.usualRows };
}

/**
 * Reads one feed and judges the given checks of it. A source's failure becomes `unknown`, never an exception.
 * @param earlier Spares the source, if it answers the same question.
 */
export async function evaluateFeed(
  { sources, learners }: Readers,
  feed: Feed,
  checks: readonly Check[],
  now: Instant,
  moment: Moment = liveMoment(now),
  earlier?: Answered,
): Promise<Evaluation> {
  const watched: (Target & { check: Check })[] = [];
  const results: Result[] = [];
  for (const check of checks) {
    const target = targetAt(check, now);
    if (target) watched.push({ check, ...target });
    else results.push(resultOf(check, null, NO_EDITION, NO_LOADS, now));
  }
  const strays = checks.flatMap((check) => {
    const watch = strayWatch(check, now);
    return watch ? { check, watch } : [];
  });
  if (watched.length + strays.length === 0) return { results, answered: null };

  const pair = (readings: Reading[]): Read[] =>
    watched.map(({ check, plan, watch }, index) => {
      const reading = readings[index];
      if (!reading) throw new Error(`Source ${feed.source} left out a reading`);
      return { check, plan, watch, reading, lastEventAt: reading.lastEventAt };
    });
  const isAuto = ({ plan }: Target): boolean => plan.rule.expect.kind === 'auto';
  const wantsLoads = (readings: Reading[]): boolean =>
    pair(readings).some((each) =>
      isAuto(each)
        ? now - (each.lastEventAt ?? -Infinity) > SHORTEST_LEARNED
        : needsAttention(verdictOf(each.plan, each.reading, NO_LOADS, null, now)),
    );
  try {
    const watches = [...watched, ...strays].map(({ watch }) => watch);
    const question = fingerprint(watches);
    const answered =
      earlier?.question === question
        ? earlier
        : { at: now, question, reading: await sources.named(feed.source).read(feed, watches, moment, wantsLoads) };
    const { readings, loads, notes } = answered.reading;
    const read = pair(readings);
    const outlooks = await learners.outlooks(sources, feed, read.filter(isAuto), moment, now);
    const strayAt = new Map(
      strays.map(({ check }, index) => [check.show, readings[watched.length + index]?.lastEventAt]),
    );
    const editions = new Map(checks.map((check) => [check.show, check.editions]));
    const annotated = [...results, ...read.map((each) => judge(each, outlooks.get(each.check), loads, now))].map(
      (result) => {
        const newest = Math.max(result.lastEventAt ?? -Infinity, strayAt.get(result.show) ?? -Infinity);
        const doubts = result.onlyAtShow
          ? doubtFromStrayRows(feed.name, editions.get(result.show) ?? [], newest, now)
          : [];
        result.notes = [...doubts, ...notes, ...result.notes];
        if (answered === earlier) result.readAt = answered.at;
        return result;
      },
    );
    return { results: annotated, answered };
  } catch (error) {
    if (!(error instanceof SourceError)) throw error;
    const failed = watched.map(({ check, plan }) => ({
      ...resultOf(check, plan, unknownVerdict(plan, error.message, now), NO_LOADS, now),
      sourceDown: error.sourceDown,
    }));
    return { results: [...results, ...failed], answered: null };
  }
}

export function uncheckedResult(check: Check, now: Instant): Result {
  const plan = targetAt(check, now)?.plan ?? null;
  const verdict = plan ? unknownVerdict(plan, 'its first sweep has not finished yet.', now) : NO_EDITION;
  return resultOf(check, plan, verdict, NO_LOADS, now);
}
