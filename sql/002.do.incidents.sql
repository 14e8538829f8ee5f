create table showfresh.incidents (
  id bigint generated always as identity primary key,
  kind text not null,
  subject text not null,
  channel text not null,
  opened_at timestamptz not null,
  -- Its top-level message, once Slack has taken it.
  message_channel text,
  message_ts text
);

create table showfresh.incident_checks (
  incident_id bigint not null references showfresh.incidents on delete cascade,
  feed text not null,
  show text not null,
  since timestamptz not null,
  ended_at timestamptz,
  ending text,
  result jsonb not null,
  primary key (incident_id, feed, show)
);
create unique index one_open_incident_a_check on showfresh.incident_checks (feed, show) where ended_at is null;
create index on showfresh.incident_checks (feed, show);
create index on showfresh.incident_checks (ended_at);

create table showfresh.incident_events (
  id bigint generated always as identity primary key,
  incident_id bigint not null references showfresh.incidents on delete cascade,
  at timestamptz not null,
  kind text not null,
  detail jsonb not null,
  delivered_at timestamptz,
  -- For a page: its checks' strikes were counted after its time to answer ran out.
  judged boolean not null default false
);
create index on showfresh.incident_events (incident_id);
create index on showfresh.incident_events (delivered_at) where kind = 'page' and not judged;

-- Messages owed to Slack. A row is written with the change that it tells of, and deleted once it is sent.
create table showfresh.outbox (
  id bigint generated always as identity primary key,
  -- Rows of one thread go out in order.
  thread text not null,
  priority integer not null,
  notice jsonb not null,
  created_at timestamptz not null,
  next_attempt_at timestamptz not null,
  attempts integer not null default 0,
  -- For a notice of several messages: how many are out, and the first one's place.
  progress jsonb
);
create index on showfresh.outbox (thread, id);
