import type { CheckId, Result } from '../freshness/result.js';
import type { Instant } from '../freshness/time.js';
import type { Ending, Happening, Incident } from '../triage/incident.js';
import { amongChecks, checkList, keyColumns, type Sql, time } from './store.js';

/** A timestamp as an instant, for JSON. */
function instant(column: string): string {
  return `round(date_part('epoch', ${column}) * 1000)`;
}

/** @param condition SQL over incident_checks; an incident is loaded whole if any of its checks meets it. */
async function load(sql: Sql, condition: string, values: unknown[]): Promise<Incident[]> {
  const incidents = await sql.query<Incident>(
    `select id, key, kind, subject, channel, opened_at as "openedAt",
       case when message_ts is not null then jsonb_build_object('channel', message_channel, 'ts', message_ts) end as message,
       (select coalesce(json_agg(json_build_object(
           'feed', feed, 'show', nullif(show, ''), 'since', ${instant('since')}, 'endedAt', ${instant('ended_at')},
           'ending', ending, 'result', result,
           'latest', (select c.result from showfresh.latest c where (c.feed, c.show) = (m.feed, m.show) and ended_at is null)
         ) order by feed, show), '[]')
        from showfresh.incident_checks m where incident_id = i.id) as members,
       (select coalesce(json_agg(detail || jsonb_build_object(
           'id', id, 'at', ${instant('at')}, 'kind', kind, 'deliveredAt', ${instant('delivered_at')}
         ) order by id), '[]')
        from showfresh.incident_events where incident_id = i.id) as events
     from showfresh.incidents i where id in (select incident_id from showfresh.incident_checks where ${condition})
     order by id`,
    values,
  );
  for (const { members } of incidents) for (const member of members) member.latest ??= member.result;
  return incidents;
}

export async function incidentById(sql: Sql, id: number): Promise<Incident | null> {
  return (await load(sql, 'incident_id = $1', [id]))[0] ?? null;
}

export function openIncidents(sql: Sql): Promise<Incident[]> {
  return load(sql, 'ended_at is null', []);
}

/** Those that are open or ended after `since`; with `feeds`, only theirs. */
export function incidentsSince(sql: Sql, since: Instant, feeds: readonly string[] | null): Promise<Incident[]> {
  const condition = '(ended_at is null or ended_at >= $1) and ($2::text[] is null or feed = any($2::text[]))';
  return load(sql, condition, [time(since), feeds]);
}

export function incidentsOfChecks(sql: Sql, checks: readonly CheckId[], which: 'open' | 'all'): Promise<Incident[]> {
  return load(sql, `${amongChecks('$1')} ${which === 'open' ? 'and ended_at is null' : ''}`, [checkList(checks)]);
}

export async function channelOfIncident(sql: Sql, id: number): Promise<string> {
  const [row] = await sql.query<{ channel: string }>(
    'select coalesce(message_channel, channel) as channel from showfresh.incidents where id = $1',
    [id],
  );
  return row?.channel ?? '';
}

export async function createIncident(
  sql: Sql,
  { kind, subject, channel }: Pick<Incident, 'kind' | 'subject' | 'channel'>,
  now: Instant,
): Promise<number> {
  const [row] = await sql.query<{ id: number }>(
    'insert into showfresh.incidents (kind, subject, channel, opened_at) values ($1, $2, $3, $4) returning id',
    [kind, subject, channel, time(now)],
  );
  return Number(row?.id);
}

/** Adds the checks, or opens their part again. */
export async function enlist(sql: Sql, incidentId: number, results: readonly Result[], now: Instant): Promise<void> {
  const rows = results.map((result) => ({ ...keyColumns(result), since: time(result.dueAt ?? now), result }));
  await sql.query(
    `insert into showfresh.incident_checks (incident_id, feed, show, since, result)
     select $1, r.* from jsonb_to_recordset($2::text::jsonb) as r (feed text, show text, since timestamptz, result jsonb)
     on conflict (incident_id, feed, show)
       do update set since = excluded.since, result = excluded.result, ended_at = null, ending = null`,
    [incidentId, JSON.stringify(rows)],
  );
}

export async function endMembers(
  sql: Sql,
  endings: readonly (CheckId & { ending: Ending })[],
  now: Instant,
): Promise<void> {
  await sql.query(
    `update showfresh.incident_checks m set ended_at = $2, ending = e.ending
     from jsonb_to_recordset($1::text::jsonb) as e (feed text, show text, ending text)
     where (m.feed, m.show) = (e.feed, e.show) and m.ended_at is null`,
    [JSON.stringify(endings.map((each) => ({ ...keyColumns(each), ending: each.ending }))), time(now)],
  );
}

/** Puts each result in the open incident of its check. */
export async function refreshMembers(sql: Sql, results: readonly Result[]): Promise<void> {
  if (results.length === 0) return;
  await sql.query(
    `update showfresh.incident_checks m set result = r.result
     from jsonb_to_recordset($1::text::jsonb) as r (feed text, show text, result jsonb)
     where (m.feed, m.show) = (r.feed, r.show) and m.ended_at is null`,
    [JSON.stringify(results.map((result) => ({ ...keyColumns(result), result })))],
  );
}

export async function addEvent(sql: Sql, incidentId: number, happening: Happening, now: Instant): Promise<number> {
  const { kind, ...detail } = happening;
  const [row] = await sql.query<{ id: number }>(
    `insert into showfresh.incident_events (incident_id, at, kind, detail)
     values ($1, $2, $3, $4::text::jsonb) returning id`,
    [incidentId, time(now), kind, JSON.stringify(detail)],
  );
  return Number(row?.id);
}

export async function markDelivered(sql: Sql, eventId: number, now: Instant): Promise<void> {
  await sql.query('update showfresh.incident_events set delivered_at = $2 where id = $1', [eventId, time(now)]);
}

export async function setMessage(
  sql: Sql,
  incidentId: number,
  message: { channel: string; ts: string },
): Promise<void> {
  await sql.query('update showfresh.incidents set message_channel = $2, message_ts = $3 where id = $1', [
    incidentId,
    message.channel,
    message.ts,
  ]);
}

/** The checks of pages that were delivered by then and have not been counted yet. Each page is handed out once. */
export async function takeRipePages(sql: Sql, deliveredBy: Instant): Promise<CheckId[]> {
  const rows = await sql.query<{ checks: CheckId[] }>(
    `update showfresh.incident_events set judged = true
     where kind = 'page' and not judged and delivered_at <= $1 returning detail -> 'checks' as checks`,
    [time(deliveredBy)],
  );
  return rows.flatMap(({ checks }) => checks);
}
