import { setTimeout as sleep } from 'node:timers/promises';
import { checksOf } from '../../checks/checks.js';
import { evaluateFeed } from '../../checks/evaluate.js';
import type { Feed } from '../../config/config.js';
import { isSilentShow } from '../../freshness/calendar-findings.js';
import type { Result } from '../../freshness/result.js';
import { type Duration, SECOND } from '../../freshness/time.js';
import { latestResults } from '../../store/results.js';
import { type Monitor, shelfLife } from '../monitor.js';

/** A page may wait this long for the other feeds' word. */
const WITNESS_WAIT: Duration = 2 * SECOND;

/** The other feeds' results, if a show that should be on has no rows. Any that has no recent result is read now. */
export async function witnessesFor(monitor: Monitor, feed: Feed, results: readonly Result[]): Promise<Result[]> {
  if (!results.some(isSilentShow)) return [];
  const { config, store, clock } = monitor;
  const stored = (await latestResults(store, null)).map(({ result }) => result);
  const recent = stored.filter(({ checkedAt }) => clock() - checkedAt <= shelfLife(config));
  const unheard = config.feeds.filter(
    (other) => other !== feed && !recent.some((result) => result.feed === other.name),
  );
  const reading = Promise.all(
    unheard.map((other) => evaluateFeed(monitor, other, checksOf(monitor, [other]), clock())),
  );
  const read = await Promise.race([reading, sleep(WITNESS_WAIT, [], { ref: false })]);
  return [...recent, ...read.flatMap((each) => each.results)];
}
