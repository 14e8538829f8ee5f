import { CronExpressionParser } from 'cron-parser';
import * as z from 'zod';
import { DAY, HOUR, MINUTE, SECOND } from '../freshness/time.js';
import type { DateOrder } from '../input/dates.js';
import { BadValue } from '../input/values.js';
import type { SourceConfig } from './config.js';
import {
  channelId,
  duration,
  either,
  isMapping,
  listOf,
  mapping,
  oneOf,
  personId,
  readAs,
  slackId,
  text,
  webAddress,
  wholeNumber,
  zone,
} from './fields.js';
import { secret, urlWithSecrets } from './secrets.js';

const ENGINES = new Map<string, SourceConfig['engine']>([
  ['postgres', 'postgres'],
  ['postgresql', 'postgres'],
  ['mysql', 'mysql'],
  ['mariadb', 'mysql'],
  ['trino', 'trino'],
]);

export function engineOf(url: string): SourceConfig['engine'] | undefined {
  return ENGINES.get(/^(\w+):\/\//.exec(url)?.[1] ?? '');
}

export const DEFAULT_COMMAND = '/fresh';

export const slashCommand = readAs((value) => {
  if (/^\/?[\p{L}\p{N}_-]{1,31}$/u.test(value)) return value.toLowerCase().replace(/^\/?/, '/');
  throw new BadValue(`"${value}" is not a slash command. Write it like /fresh, in 32 characters at most.`);
});

const cron = readAs((value) => {
  try {
    if (value.split(/\s+/).length < 5) throw new RangeError();
    CronExpressionParser.parse(value).next();
    return value;
  } catch {
    throw new BadValue(`"${value}" is not a cron schedule. Write it like "0 7 * * 1": minute hour day month weekday.`);
  }
});

export const dateOrder = oneOf<DateOrder>(['day_first', 'month_first']).optional();
const filesSource = mapping({ files: text, date_order: dateOrder });

const serverSource = mapping({
  // The message leaves the value out, since it holds a password. An unset variable has its own message.
  url: text
    .refine(
      (url) => engineOf(url) || /\$\{\w+\}/.test(url),
      'must start with postgres://, mysql:// or trino://. For files, write files: in place of url:.',
    )
    .transform(urlWithSecrets),
  timeout: duration.default(30 * SECOND),
  connections: wholeNumber(1, 64).default(4),
});

export const sourceSchema = either((input) => isMapping(input) && 'files' in input, filesSource, serverSource);

export const calendarSchema = mapping({
  file: text.optional(),
  source: text.optional(),
  query: text.optional(),
  shows: z.array(z.unknown()).optional(),
}).refine(
  ({ file, source, query, shows }) => [file, query, shows].filter(Boolean).length === 1 && !source === !query,
  'needs exactly one of: file; source with query; shows.',
);

export const settingsSchema = mapping({
  timezone: zone.default('UTC'),
  date_order: dateOrder,
  check_every: duration.default(MINUTE),
  keep_history: duration.default(800 * DAY),
  slack: mapping({
    alerts: channelId,
    command: slashCommand.default(DEFAULT_COMMAND),
    digest: channelId.optional(),
    report: channelId.optional(),
    fallback: channelId.optional(),
    teams: listOf(slackId(/^[TE][A-Z0-9_]+$/, 'a workspace, such as T0123ABCD')).default([]),
  }).optional(),
  schedule: mapping({ digest: cron.default('0 7 * * *'), report: cron.default('0 7 * * 1') }).prefault({}),
  paging: mapping({
    repeat_every: duration.default(4 * HOUR),
    escalate_after: duration.default(30 * MINUTE),
    escalate_to: personId.optional(),
  }).prefault({}),
  pagerduty: mapping({
    routing_key: text.transform(secret),
    events_url: webAddress.default('https://events.pagerduty.com/v2/enqueue'),
    api_token: text.transform(secret).optional(),
    api_url: webAddress.default('https://api.pagerduty.com'),
  }).optional(),
  heartbeat: webAddress
    .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), 'cannot hold a user name. Put its secret in the path.')
    .transform(secret)
    .optional(),
  sources: z.record(z.string(), sourceSchema),
  // These are read one by one by the loader, so that a problem in one part hides none in another.
  calendar: z.unknown().optional(),
  feeds: z.record(z.string(), z.unknown()).refine((feeds) => Object.keys(feeds).length > 0, 'is empty. Add a feed.'),
});
