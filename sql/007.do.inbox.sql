-- Answers to pages that Slack has been told were received, until they have been applied.
create table showfresh.inbox (
  id uuid primary key,
  click jsonb not null
);
