-- Planned work. A snooze pressed on a page is an event of its incident instead.
create table showfresh.snoozes (
  id bigint generated always as identity primary key,
  feed text not null,
  show text not null,
  from_at timestamptz not null,
  until_at timestamptz not null,
  set_by text not null,
  reason text not null,
  end_announced boolean not null default false
);
create index on showfresh.snoozes (feed, show, until_at);

-- Each time a check was called buggy. Strikes themselves are derived from incident_events.
create table showfresh.flags (
  id bigint generated always as identity primary key,
  feed text not null,
  show text not null,
  raised_at timestamptz not null,
  strikes jsonb not null,
  proposal jsonb not null,
  result jsonb not null,
  cleared_at timestamptz,
  cleared_by text,
  reason text
);
create unique index on showfresh.flags (feed, show) where cleared_at is null;
create index on showfresh.flags (feed, show);

-- The digest and the report: when each last went out, or when this store began.
create table showfresh.schedules (
  name text primary key,
  covered_until timestamptz not null
);

create view showfresh.incident_history as
select i.id as incident, c.feed, nullif(c.show, '') as show, c.result ->> 'edition' as edition,
  i.kind as status, c.result ->> 'cause' as cause, i.opened_at, c.ended_at, c.ending,
  (select count(*) from showfresh.incident_events e
    where e.incident_id = i.id and e.kind = 'page' and e.delivered_at is not null) as pages,
  ack.at as acknowledged_at, ack.detail ->> 'by' as acknowledged_by,
  closed.detail ->> 'outcome' as outcome, nullif(closed.detail ->> 'note', '') as note
from showfresh.incidents i
join showfresh.incident_checks c on c.incident_id = i.id
left join lateral (
  select * from showfresh.incident_events e where e.incident_id = i.id and e.kind = 'acknowledged' order by id limit 1
) ack on true
left join lateral (
  select * from showfresh.incident_events e where e.incident_id = i.id and e.kind = 'closed' order by id desc limit 1
) closed on true;
