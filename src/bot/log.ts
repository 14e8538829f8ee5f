import { type Logger, pino } from 'pino';
import { redacted } from '../config/secrets.js';

/** JSON lines on stderr. Of an error, only its message and stack: a driver's other fields can hold rows or secrets. */
export function createLog(level: string): Logger {
  const err = (error: Error): object => ({ message: error.message, stack: error.stack });
  return pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err },
      hooks: { streamWrite: redacted },
    },
    process.stderr,
  );
}
