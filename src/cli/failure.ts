import { InputError } from '../config/problems.js';
import { redacted } from '../config/secrets.js';
import { BadValue } from '../config/values.js';
import { NameError } from '../monitor/names.js';
import { SourceError } from '../sources/source.js';
import { StoreError } from '../store/store.js';

/** Reports an error. Only a fault in Showfresh itself gets a stack trace. */
export function exitCodeFor(error: unknown): number {
  const badInput = error instanceof InputError || error instanceof NameError || error instanceof BadValue;
  const foreseen = badInput || error instanceof SourceError || error instanceof StoreError;
  const { name, message, stack, syscall } = error as NodeJS.ErrnoException;
  console.error(redacted((foreseen || name === 'SlackSetupError' || syscall ? message : stack) ?? String(error)));
  return badInput ? 2 : 1;
}
