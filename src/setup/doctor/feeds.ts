import { showsNotInCalendar } from '../../checks/calendar.js';
import { checksOf, type Portfolio } from '../../checks/checks.js';
import { evaluateFeed } from '../../checks/evaluate.js';
import { Learners } from '../../checks/learners.js';
import type { Feed } from '../../config/config.js';
import { findingsOn } from '../../freshness/calendar-findings.js';
import { type Result, tallyText } from '../../freshness/result.js';
import type { Instant } from '../../freshness/time.js';
import { countText } from '../../freshness/words.js';
import { roleOf, roleOfSql } from '../../input/column-roles.js';
import type { Sources } from '../../sources/open.js';
import { SourceError } from '../../sources/source.js';
import { about, type Diagnosis } from './diagnosis.js';

interface Examined {
  diagnoses: Diagnosis[];
  results: Result[];
  writable: boolean | null;
}

function clockAdvice({ eventTime, modifiedTime }: Feed): string[] {
  const clock = eventTime ?? modifiedTime;
  if (!clock || ('name' in clock ? roleOf(clock.name) : roleOfSql(clock.sql)) !== 'load') return [];
  return [
    'It seems to be timed by a load time, by which old rows that are loaded again look fresh. If so, make that its load_time.',
  ];
}

/** A database names the fault, and not what to do about it. */
function withFix(message: string): string {
  if (/ says: .*denied/i.test(message)) return `${message} Grant the role select on it, and use of its schema.`;
  const missing = / says: .*(table|relation|schema|database).* (does not|doesn't) exist/i.test(message);
  return missing ? `${message} Give its schema too, and quote any part that has capitals or spaces.` : message;
}

async function examine(portfolio: Portfolio, sources: Sources, feed: Feed, now: Instant): Promise<Examined> {
  const say = about(`feed ${feed.name}`);
  try {
    const { missingIndex, writable, advice: given } = await sources.named(feed.source).inspect(feed);
    const checks = checksOf(portfolio, [feed]);
    const evaluation = await evaluateFeed({ sources, learners: new Learners() }, feed, checks, now);
    const { results } = evaluation;
    const errors = new Set(results.flatMap(({ error }) => error ?? []));
    // What auto says of its own first days is no fault in the set-up.
    const notes = results
      .flatMap(({ notes }) => notes)
      .filter(({ kind }) => kind !== 'auto_fallback' && kind !== 'calendar_may_be_wrong');
    const advice = [
      ...given,
      ...(missingIndex ? [`Each reading scans the table. To make it a lookup: ${missingIndex}`] : []),
      ...clockAdvice(feed),
      ...new Map(notes.map(({ kind, text }) => [kind, text])).values(),
      ...showsNotInCalendar(feed, evaluation, portfolio).map(({ text }) => text),
    ];
    const read =
      errors.size > 0
        ? [...errors].map(withFix).map(say.failed)
        : [say.ok(`${feed.table} can be read: ${tallyText(results)}`)];
    return { diagnoses: [...read, ...advice.map(say.advice)], results, writable };
  } catch (error) {
    if (!(error instanceof SourceError)) throw error;
    const diagnosis = error.sourceDown
      ? about(`source ${feed.source}`).failed(`${error.message} Check its url, and that it can be reached from here.`)
      : say.failed(withFix(error.message));
    return { diagnoses: [diagnosis], results: [], writable: null };
  }
}

function roleDiagnoses({ config }: Portfolio, examined: ReadonlyMap<Feed, Examined>): Diagnosis[] {
  return [...config.sources.values()].flatMap((source) => {
    const say = about(`source ${source.name}`);
    const own = [...examined].filter(([feed, { results }]) => feed.source === source.name && results.length > 0);
    const writable = new Set(own.flatMap(([{ table }, each]) => (each.writable ? table : [])));
    if (!('url' in source) || own.length === 0) return [];
    if (writable.size > 0) {
      const tables = writable.size > 3 ? countText(writable.size, 'table') : [...writable].join(', ');
      return say.advice(`Its role can write to ${tables}. Showfresh only reads, so give it a role with select alone.`);
    }
    return own.some(([, each]) => each.writable === false)
      ? say.ok('Its role cannot write to these tables')
      : say.advice('Whether its role can write cannot be told from here. Give it one with select alone.');
  });
}

/** Reads every feed as a sweep would. An empty or a stale table is no fault in the set-up. */
export async function diagnoseFeeds(portfolio: Portfolio, sources: Sources, now: Instant): Promise<Diagnosis[]> {
  const examined = new Map(
    await Promise.all(
      portfolio.config.feeds.map(async (feed) => [feed, await examine(portfolio, sources, feed, now)] as const),
    ),
  );
  const results = [...examined.values()].flatMap((each) => each.results);
  return [
    ...findingsOn(portfolio.calendar, results, now).map(({ text }) => about('calendar').advice(text)),
    ...roleDiagnoses(portfolio, examined),
    ...[...examined.values()].flatMap(({ diagnoses }) => diagnoses),
  ];
}
