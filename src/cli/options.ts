import { InputError } from '../input/problems.js';
import { BadValue } from '../input/values.js';

/** Reads an option's value, naming the option if it cannot. */
export function readOption<T>(flag: string, text: string, read: (text: string) => T): T {
  try {
    return read(text);
  } catch (error) {
    throw error instanceof BadValue ? new InputError(`${flag}: ${error.message}`) : error;
  }
}
