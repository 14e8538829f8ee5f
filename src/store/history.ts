import type { CheckId } from '../freshness/result.js';
import type { Instant, Span } from '../freshness/time.js';
import type { Cause, Status } from '../freshness/verdict.js';
import type { Ending, Incident, Outcome } from '../triage/incident.js';
import { type Sql, time } from './store.js';

/** A status, for a stretch of time in which somebody was watching. */
export interface Observed extends CheckId, Span {
  status: Status;
  cause: Cause | null;
  statusSince: Instant;
}

/** A row of the view `spells`. */
export interface Spell extends CheckId {
  edition: string | null;
  status: Status;
  cause: Cause | null;
  startedAt: Instant;
  endedAt: Instant | null;
  seconds: number;
  daysToOpen: number | null;
  windowSeconds: number | null;
  lastEventAt: Instant | null;
  error: string | null;
}

/** A row of the view `incident_history`. */
export interface IncidentLine extends CheckId {
  incident: number;
  edition: string | null;
  status: Incident['kind'];
  cause: Cause | null;
  openedAt: Instant;
  endedAt: Instant | null;
  ending: Ending | null;
  pages: number;
  acknowledgedAt: Instant | null;
  acknowledgedBy: string | null;
  outcome: Outcome | null;
  note: string | null;
}

export interface Lag {
  feed: string;
  loads: number;
  meanSeconds: number;
  mostSeconds: number;
}

/** Null stands for any feed, or any show. */
type Filter = { feed: string | null; show: string | null };
const EVERYTHING: Filter = { feed: null, show: null };
const FILTERED = '($3::text is null or feed = $3) and ($4::text is null or show = $4)';

function values({ from, until }: Span, { feed, show }: Filter): unknown[] {
  return [time(from), time(until), feed, show];
}

/** In order of time, cut to the span. What it leaves uncovered was not observed. */
export function observedIn(sql: Sql, span: Span, filter: Filter = EVERYTHING): Promise<Observed[]> {
  return sql.query(
    `select feed, nullif(show, '') as show, status, cause, status_since as "statusSince",
       greatest(from_at, $1) as "from", least(until_at, $2) as until
     from showfresh.observed
     where (change_until is null or change_until > $1) and from_at < $2 and until_at > $1 and ${FILTERED}
     order by from_at, id`,
    values(span, filter),
  );
}

export function spellsIn(sql: Sql, span: Span, filter: Filter): Promise<Spell[]> {
  return sql.query(
    `select feed, nullif(show, '') as show, edition, status, cause, started_at as "startedAt", ended_at as "endedAt", seconds,
       days_to_open as "daysToOpen", window_seconds as "windowSeconds", last_event_at as "lastEventAt", error
     from (
       select feed as its_feed, show as its_show, min(status_since) as since from showfresh.changes
       where (until_at is null or until_at > $1) and status_since < $2 and ${FILTERED} group by feed, show) as reaching,
     lateral (
       select * from showfresh.spells_by_key
       where (feed, show) = (its_feed, its_show) and started_at >= since and started_at < $2 offset 0) as spell
     where watched_until > $1
     order by feed, show, started_at`,
    values(span, filter),
  );
}

export function incidentLinesIn(sql: Sql, span: Span, filter: Filter): Promise<IncidentLine[]> {
  return sql.query(
    `select incident, feed, show, edition, status, cause, opened_at as "openedAt", ended_at as "endedAt", ending, pages,
       acknowledged_at as "acknowledgedAt", acknowledged_by as "acknowledgedBy", outcome, note
     from showfresh.incident_history where opened_at < $2 and (ended_at is null or ended_at >= $1) and ${FILTERED}
     order by incident, feed, show`,
    values(span, filter),
  );
}

/** Incidents that somebody took for real: acknowledged or closed, and not as expected or a false alarm. */
export function outagesOf(sql: Sql, feed: string): Promise<(CheckId & { from: Instant; until: Instant | null })[]> {
  return sql.query(
    `select feed, show, opened_at as "from", ended_at as until from showfresh.incident_history
     where feed = $1 and status = 'stale' and (outcome in ('fixed', 'vendor') or outcome is null and acknowledged_at is not null)`,
    [feed],
  );
}

export function lagsIn(sql: Sql, { from, until }: Span): Promise<Lag[]> {
  return sql.query(
    `select feed, sum(loads) as loads, sum(total_seconds) / sum(loads) as "meanSeconds", max(most_seconds) as "mostSeconds"
     from showfresh.lags where hour >= $1 and hour < $2 group by feed order by 3 desc`,
    [time(from), time(until)],
  );
}

export function checksInHistory(sql: Sql): Promise<CheckId[]> {
  return sql.query(`select distinct feed, nullif(show, '') as show from showfresh.changes`);
}
