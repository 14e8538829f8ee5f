import { type Check, idOf, targetAt, targetOf } from '../../checks/checks.js';
import { liveMoment } from '../../checks/evaluate.js';
import type { Edition } from '../../freshness/calendar.js';
import { stepAt } from '../../freshness/plan.js';
import type { CheckId } from '../../freshness/result.js';
import { type Day, dayOf, type Span, spanOfDay } from '../../freshness/time.js';
import { DAYS_COMPARED, type Trickle, trickleOf } from '../../freshness/trickle.js';
import { SourceError, type Watch } from '../../sources/source.js';
import type { Monitor } from '../monitor.js';

const EARLIER_EDITIONS = 3;

export type DayWatch = Watch & { day: Day; span: Span };

function dayWatch(check: Check, edition: Edition | null, day: Day): DayWatch {
  const { watch } = targetOf(check, edition);
  return { ...watch, day, span: spanOfDay(day, watch.zone) };
}

/** A day of an edition, then the same days to open in earlier editions, latest first. */
export function sameDays(check: Check, edition: Edition | null, day: Day): DayWatch[] {
  if (!edition) return [dayWatch(check, null, day)];
  const earlier = check.editions.slice(0, check.editions.indexOf(edition)).slice(-EARLIER_EDITIONS);
  return [edition, ...earlier.reverse()].map((each) => dayWatch(check, each, each.opens - (edition.opens - day)));
}

/** The checks whose yesterday was a trickle. It asks each feed's source once. */
export async function tricklesAmong(
  { sources, clock }: Monitor,
  checks: readonly Check[],
): Promise<(CheckId & Trickle)[]> {
  const now = clock();
  const feeds = [...new Set(checks.map(({ feed }) => feed))].map(async (feed) => {
    const asked = checks.flatMap((check) => {
      const plan = check.feed === feed && check.settings.rule.expect.kind !== 'once' && targetAt(check, now)?.plan;
      if (!plan) return [];
      const yesterday = dayOf(now, plan.zone) - 1;
      const { from, until } = spanOfDay(yesterday, plan.zone);
      if (!stepAt(plan, from)?.rung.within || plan.hours.between(from, until) === 0) return [];
      const before = Array.from({ length: DAYS_COMPARED }, (_, index) =>
        dayWatch(check, plan.edition, yesterday - DAYS_COMPARED + index),
      );
      return { check, watches: [...before, ...sameDays(check, plan.edition, yesterday)] };
    });
    if (asked.length === 0) return [];
    try {
      const counts = await sources.named(feed.source).count(
        feed,
        asked.flatMap(({ watches }) => watches),
        liveMoment(now),
      );
      return asked.flatMap(({ check, watches }) => {
        const own = counts.splice(0, watches.length);
        const [rows = 0, ...editions] = own.splice(DAYS_COMPARED);
        const trickle = trickleOf(rows, editions, own);
        return trickle ? { ...idOf(check), ...trickle } : [];
      });
    } catch (error) {
      // The digest must go out. A source that is down shows in its checks.
      if (error instanceof SourceError) return [];
      throw error;
    }
  });
  return (await Promise.all(feeds)).flat();
}
