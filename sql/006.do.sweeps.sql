alter table showfresh.feeds
  -- What the source last said, while it is being asked less often than the feed is swept.
  add kept jsonb,
  -- What the latest results of all its checks have in common. A row of `checks` holds the rest, and wins.
  add common jsonb not null default '{}';
insert into showfresh.feeds (feed) select distinct feed from showfresh.checks on conflict do nothing;

create view showfresh.latest as
select feed, show, common || result as result, unknown_sweeps from showfresh.checks join showfresh.feeds using (feed);
