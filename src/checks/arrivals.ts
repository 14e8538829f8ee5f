import type { Feed } from '../config/config.js';
import { type Arrivals, ArrivalsBuilder } from '../freshness/arrivals.js';
import type { Rule } from '../freshness/expectation.js';
import type { Past } from '../freshness/hindsight/past.js';
import type { Plan } from '../freshness/plan.js';
import type { Instant } from '../freshness/time.js';
import type { Sources } from '../sources/open.js';
import type { Moment, Watch } from '../sources/source.js';
import { type Check, type Target, targetOf, underRule } from './checks.js';

/** One for each edition, earliest first; a check without dates has just one. */
export function allTargets(check: Check, rule: Rule = check.settings.rule): Target[] {
  const ruled = underRule(check, rule);
  return (check.editions.length === 0 ? [null] : check.editions).map((edition) => targetOf(ruled, edition));
}

/** Reads the rows of all the checks' editions in one pass, each check's from its own instant on. */
export async function readArrivals(
  sources: Sources,
  feed: Feed,
  wanted: readonly { check: Check; after: Instant }[],
  moment: Moment,
  onRow: () => void = () => {},
): Promise<{ arrivals: Arrivals[]; dateOnly: boolean }> {
  const owners = new Map<
    string | null,
    { watch: Watch; edition: number; builder: ArrivalsBuilder; after: Instant }[]
  >();
  const builders = wanted.map(({ check, after }) => {
    const builder = new ArrivalsBuilder();
    for (const [edition, { watch }] of allTargets(check).entries()) {
      // Newest first: where editions share a key, the newest one's venue gives the zone.
      owners.set(watch.key, [{ watch, edition, builder, after }, ...(owners.get(watch.key) ?? [])]);
    }
    return builder;
  });
  const shows = [...owners].map(([key, own]) => ({
    key,
    zone: own[0]?.watch.zone ?? 'UTC',
    after: Math.min(...own.map(({ after }) => after)),
  }));
  const { dateOnly } = await sources.named(feed.source).times(feed, shows, moment, (key, named, eventAt, loadAt) => {
    onRow();
    for (const { watch, edition, builder } of owners.get(key) ?? []) {
      const owned = named === null ? watch.owns.from <= eventAt && eventAt < watch.owns.until : named === watch.edition;
      if (owned) builder.add(edition, eventAt, loadAt);
    }
  });
  return { arrivals: builders.map((builder) => builder.build()), dateOnly };
}

/** The whole history of some checks of one feed. */
export async function readPasts(
  sources: Sources,
  feed: Feed,
  checks: readonly Check[],
  moment: Moment,
  onRow: () => void,
): Promise<{ check: Check; past: Past }[]> {
  const wanted = checks.map((check) => ({ check, after: -Infinity }));
  const { arrivals, dateOnly } = await readArrivals(sources, feed, wanted, moment, onRow);
  return checks.flatMap((check, index) => {
    const plansFor = (rule: Rule): Plan[] => allTargets(check, rule).map(({ plan }) => plan);
    const common = { rule: check.settings.rule, plansFor, dateOnly, loadEvery: feed.loadEvery, now: moment.horizon };
    return arrivals[index] ? { check, past: { ...common, arrivals: arrivals[index] } } : [];
  });
}
