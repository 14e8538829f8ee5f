import { CronExpressionParser } from 'cron-parser';
import { DAY, fromWall, type Instant, offsetAt } from '../../freshness/time.js';

export const SCHEDULES = ['digest', 'report', 'upkeep'] as const;

/**
 * The first run of a cron schedule after an instant. It is worked out on the wall clock, so a time that the clocks
 * skip or repeat still comes exactly once.
 */
export function nextRun(cron: string, zone: string, after: Instant): Instant {
  // Starting early catches a skipped time, which falls later than its wall clock says.
  const earliestWall = after + Math.min(offsetAt(after, zone), offsetAt(after - DAY, zone));
  const runs = CronExpressionParser.parse(cron, { tz: 'UTC', currentDate: earliestWall });
  for (;;) {
    const at = fromWall(runs.next().getTime(), zone);
    if (at > after) return at;
  }
}
