-- Names a message or an incident outside this store: in Slack's history, and as PagerDuty's dedup key.
alter table showfresh.incidents add key uuid not null default gen_random_uuid();

alter table showfresh.outbox
  add key uuid not null default gen_random_uuid(),
  -- 'post', 'update' or 'pagerduty': each has a rate limit of its own.
  add method text not null default 'post',
  add channel text not null default '',
  -- A sender has it until next_attempt_at. `attempts` tells one sender's lease from the next.
  add leased boolean not null default false,
  add failures integer not null default 0,
  add last_error text,
  -- Where and since when a post may have landed without our hearing of it.
  add unsure jsonb;

-- A method, or a method and a channel, that must not be used before its time.
create table showfresh.pauses (
  name text primary key,
  until_at timestamptz not null
);

create table showfresh.dead_channels (
  channel text primary key,
  refused_at timestamptz not null
);

alter table showfresh.feeds add swept_at timestamptz;
