import type { SourceConfig } from '../../config/config.js';
import { redacted } from '../../config/secrets.js';
import { durationText } from '../../freshness/words.js';
import { SourceError } from '../source.js';

/** Why a server refused a statement. Only a `named` fault's message is sure to name objects, and not to quote a row. */
export interface Fault {
  kind: 'down' | 'locked' | 'timeout' | 'named' | 'conversion' | 'other';
  code: string;
}

const MOST_CHARACTERS = 300;

const NETWORK_FAULTS: Record<string, string> = {
  ECONNREFUSED: 'it refused the connection',
  ECONNRESET: 'it dropped the connection',
  ENOTFOUND: 'its host name was not found',
  EAI_AGAIN: 'its host name could not be looked up',
  ERR_INVALID_URL: 'its url is malformed; percent-encode any special characters in the password',
};

/** Rewrites a driver's error so that it is safe to show in Slack and in a log. */
export function sourceError(error: Error, fault: Fault | null, engine: string, source: SourceConfig): SourceError {
  const { code = '', message } = error as NodeJS.ErrnoException;
  const text = redacted(message).slice(0, MOST_CHARACTERS).replace(/\.$/, '');
  const withheld = (what: string): SourceError =>
    new SourceError(`${what} (${fault?.code}). ${engine}'s own message is withheld, as it may quote a row.`);
  switch (fault?.kind) {
    case 'locked':
      return new SourceError('The table is locked by another session.');
    case 'timeout': {
      const advice = "Index the table on (show, time), or raise the source's timeout.";
      return new SourceError(`The query was cancelled at its time limit of ${durationText(source.timeout)}. ${advice}`);
    }
    case 'named':
      return new SourceError(`${engine} says: ${text}.`);
    case 'conversion':
      return withheld("A value in the table or in the feed's SQL cannot be converted");
    case 'other':
      return withheld('The query failed');
    default:
      return new SourceError(`Source ${source.name} is unreachable: ${NETWORK_FAULTS[code] ?? (text || code)}.`, true);
  }
}
