import pg from 'pg';
import type { SourceConfig } from '../../config/config.js';
import { redacted } from '../../config/secrets.js';
import { durationText } from '../../freshness/words.js';
import { SourceError } from '../source.js';

/** SQLSTATE classes whose messages name objects and settings. Others, such as a failed cast, can quote a row. */
const QUOTABLE = /^(08|0A|25|28|3D|3F|40|42|53|54|55|57|58)/;
const SERVER_DOWN = /^(08(?!P01)|28|3D|53300|57P)/;
const MOST_CHARACTERS = 300;

const NETWORK_FAULTS: Record<string, string> = {
  ECONNREFUSED: 'it refused the connection',
  ECONNRESET: 'it dropped the connection',
  ENOTFOUND: 'its host name was not found',
  EAI_AGAIN: 'its host name could not be looked up',
  ERR_INVALID_URL: 'its url is malformed; percent-encode any special characters in the password',
};

/** Rewrites a driver's error so that it is safe to show in Slack and in a log. */
export function sourceError(error: unknown, { name, timeout }: SourceConfig, connected: boolean): unknown {
  if (error instanceof SourceError || !(error instanceof Error)) return error;
  const { code = '', message } = error as NodeJS.ErrnoException;
  const text = redacted(message).slice(0, MOST_CHARACTERS);
  if (!(error instanceof pg.DatabaseError) || SERVER_DOWN.test(code) || !connected) {
    return new SourceError(`Source ${name} is unreachable: ${NETWORK_FAULTS[code] ?? (text || code)}.`, true);
  }
  if (code === '55P03') return new SourceError('The table is locked by another session.');
  if (code === '57014') {
    const advice = "Index the table on (show, time), or raise the source's timeout.";
    return new SourceError(`The query was cancelled at its time limit of ${durationText(timeout)}. ${advice}`);
  }
  if (QUOTABLE.test(code)) return new SourceError(`Postgres says: ${text}.`);
  const what = code.startsWith('22')
    ? "A value in the table or in the feed's SQL cannot be converted"
    : 'The query failed';
  return new SourceError(`${what} (SQLSTATE ${code}). Postgres's own message is withheld, as it may quote a row.`);
}
