-- The last good calendar, in one row.
create table showfresh.calendar (
  only_row boolean primary key default true check (only_row),
  editions jsonb not null,
  -- Why it cannot be read at present.
  problem text
);

create table showfresh.calendar_changes (
  at timestamptz not null,
  show text not null,
  text text not null
);

-- Shows that the feed's last sweep found in the data and not in the calendar.
alter table showfresh.feeds add strangers jsonb not null default '[]';
