import * as z from 'zod';
import { refuse } from '../input/problems.js';
import { findingsOf, oneOf, text, wholeNumber } from './fields.js';
import { secret, urlWithSecrets } from './secrets.js';
import type { Environment } from './yaml-file.js';

type Transport = { appToken: string } | { signingSecret: string };

export interface Listen {
  port: number;
  host: string | undefined;
}

export interface SlackAccess {
  botToken: string;
  apiUrl: string | undefined;
  transport: Transport;
  /** Needed over HTTP. In Socket Mode it serves health and metrics alone. */
  listen?: Listen;
}

function read<T>(schema: z.ZodType<T>, env: Environment): T {
  // Deployment tools often set a variable to nothing instead of leaving it out.
  const set = Object.fromEntries(Object.entries(env).filter(([, value]) => value?.trim()));
  const parsed = schema.safeParse(set, { reportInput: true });
  if (parsed.success) return parsed.data;
  return refuse(
    findingsOf(parsed.error).map(({ path, message }) => ({
      file: 'environment',
      line: null,
      message: `${String(path[0])}: ${message}`,
    })),
  );
}

export function readDatabaseUrl(env: Environment): string | null {
  const url = text.regex(/^postgres(ql)?:\/\//, 'must start with postgres://. Unset it to use the embedded store.');
  return read(z.object({ DATABASE_URL: url.transform(urlWithSecrets).optional() }), env).DATABASE_URL ?? null;
}

export function readLogLevel(env: Environment): string {
  const level = oneOf(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent']);
  return read(z.object({ LOG_LEVEL: level.default('info') }), env).LOG_LEVEL;
}

export function readSlackAccess(env: Environment): SlackAccess {
  const schema = z
    .object({
      SLACK_BOT_TOKEN: text.transform(secret),
      SLACK_APP_TOKEN: text.transform(secret).optional(),
      SLACK_SIGNING_SECRET: text.transform(secret).optional(),
      SLACK_API_URL: z.url('is not a web address. Unset it to use Slack itself.').optional(),
      PORT: wholeNumber(0, 65535).optional(),
      HOST: text.optional(),
    })
    .refine((set) => set.SLACK_APP_TOKEN || set.SLACK_SIGNING_SECRET, {
      path: ['SLACK_APP_TOKEN'],
      error: 'is missing. Set it for Socket Mode, or set SLACK_SIGNING_SECRET for HTTP.',
      when: () => true,
    });
  const set = read(schema, env);
  return {
    botToken: set.SLACK_BOT_TOKEN,
    apiUrl: set.SLACK_API_URL?.replace(/\/?$/, '/'),
    transport: set.SLACK_APP_TOKEN
      ? { appToken: set.SLACK_APP_TOKEN }
      : { signingSecret: set.SLACK_SIGNING_SECRET ?? '' },
    listen: set.SLACK_APP_TOKEN && set.PORT === undefined ? undefined : { port: set.PORT ?? 3000, host: set.HOST },
  };
}
