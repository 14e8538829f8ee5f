-- A check is a feed and a show. A check of a whole table has the show ''.

create table showfresh.feeds (
  feed text primary key,
  next_sweep_at timestamptz,
  last_event_at timestamptz
);

-- Each check's latest result.
create table showfresh.checks (
  feed text not null,
  show text not null,
  result jsonb not null,
  unknown_sweeps integer not null,
  primary key (feed, show)
);

-- The stretches of time in which a feed was being swept. Outside them nobody was watching.
create table showfresh.sweeps (
  feed text not null,
  from_at timestamptz not null,
  until_at timestamptz not null,
  -- Recorded ahead of its time by `check --at`; a real sweep removes it.
  hypothetical boolean not null,
  primary key (feed, from_at)
);

-- A row for each change of status, cause, edition or rung.
create table showfresh.changes (
  id bigint generated always as identity primary key,
  feed text not null,
  show text not null,
  from_at timestamptz not null,
  until_at timestamptz,
  -- The start of this unbroken run of one status in one edition.
  status_since timestamptz not null,
  status text not null,
  cause text,
  edition text,
  rung integer,
  days_to_open integer,
  window_seconds double precision,
  last_event_at timestamptz,
  error text,
  hypothetical boolean not null
);
create unique index on showfresh.changes (feed, show) where until_at is null;
create index on showfresh.changes (feed, show, from_at);
create index on showfresh.changes (until_at);

-- From the newest event to the load that brought it, summed by the hour.
create table showfresh.lags (
  feed text not null,
  hour timestamptz not null,
  loads integer not null,
  total_seconds double precision not null,
  most_seconds double precision not null,
  primary key (feed, hour)
);

-- Each change, cut down to the time for which somebody was watching.
create view showfresh.observed as
select c.id, c.feed, c.show, c.status, c.cause, c.edition, c.status_since, c.days_to_open, c.window_seconds,
  c.last_event_at, c.error, c.from_at as change_from, c.until_at as change_until,
  greatest(c.from_at, s.from_at) as from_at, least(c.until_at, s.until_at) as until_at
from showfresh.changes c
join showfresh.sweeps s
  on s.feed = c.feed and c.from_at < s.until_at and (c.until_at is null or s.from_at < c.until_at);

create view showfresh.spells as
select feed, nullif(show, '') as show, edition, status,
  (array_agg(cause order by id) filter (where cause is not null))[1] as cause,
  status_since as started_at,
  case when bool_and(change_until is not null) then max(until_at) end as ended_at,
  max(until_at) as watched_until,
  round(extract(epoch from sum(until_at - from_at)))::double precision as seconds,
  (array_agg(days_to_open order by id))[1] as days_to_open,
  (array_agg(window_seconds order by id))[1] as window_seconds,
  (array_agg(last_event_at order by id))[1] as last_event_at,
  (array_agg(error order by id))[1] as error
from showfresh.observed
group by feed, show, edition, status, status_since;
