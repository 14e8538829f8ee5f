-- `spells` with each check keyed as the tables key it, so that a period's can be had without working out all.
drop index showfresh.changes_feed_show_from_at_idx;
create index on showfresh.changes (feed, show, status_since);

create view showfresh.spells_by_key as
select feed, show, edition, status,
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

create or replace view showfresh.spells as
select feed, nullif(show, '') as show, edition, status, cause, started_at, ended_at, watched_until, seconds,
  days_to_open, window_seconds, last_event_at, error
from showfresh.spells_by_key;
