-- What the source last said, while it is being asked less often than the feed is swept.
alter table showfresh.feeds add kept jsonb;
