-- What became of each click from the inbox, so that none is judged twice. A click that was applied has no refusal.
create table showfresh.settled_clicks (
  id text primary key,
  at timestamptz not null,
  refusal jsonb
);
