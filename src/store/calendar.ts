import type { Edition } from '../freshness/calendar.js';
import type { CalendarFinding } from '../freshness/calendar-findings.js';
import type { Instant } from '../freshness/time.js';
import { type Sql, time } from './store.js';

export async function storedCalendar(sql: Sql): Promise<{ editions: Edition[]; problem: string | null } | null> {
  return (await sql.query('select editions, problem from showfresh.calendar'))[0] ?? null;
}

export async function saveCalendar(
  sql: Sql,
  editions: readonly Edition[],
  changes: readonly CalendarFinding[],
  now: Instant,
): Promise<void> {
  await sql.query(
    `insert into showfresh.calendar (editions) values ($1::text::jsonb)
     on conflict (only_row) do update set editions = excluded.editions`,
    [JSON.stringify(editions)],
  );
  await sql.query(
    'insert into showfresh.calendar_changes select $2, * from jsonb_to_recordset($1::text::jsonb) as c (show text, text text)',
    [JSON.stringify(changes), time(now)],
  );
}

export async function setCalendarProblem(sql: Sql, problem: string | null): Promise<void> {
  await sql.query('update showfresh.calendar set problem = $1 where problem is distinct from $1', [problem]);
}

export function calendarChangesSince(sql: Sql, since: Instant): Promise<CalendarFinding[]> {
  return sql.query("select 'changed' as kind, show, text from showfresh.calendar_changes where at > $1 order by at", [
    time(since),
  ]);
}

export async function storedStrangers(sql: Sql, feeds: readonly string[]): Promise<CalendarFinding[]> {
  const rows = await sql.query<{ strangers: CalendarFinding[] }>(
    'select strangers from showfresh.feeds where feed = any($1::text[]) order by feed',
    [feeds],
  );
  return rows.flatMap(({ strangers }) => strangers);
}
