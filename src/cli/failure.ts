import { redacted } from '../config/secrets.js';
import { Foreseen } from '../input/problems.js';

/** Reports an error. Only a fault in Showfresh itself gets a stack trace. */
export function exitCodeFor(error: unknown): number {
  const { message, stack, syscall } = error as NodeJS.ErrnoException;
  console.error(redacted((error instanceof Foreseen || syscall ? message : stack) ?? String(error)));
  return error instanceof Foreseen ? error.exitCode : 1;
}
