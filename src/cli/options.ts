import { InputError } from '../config/problems.js';
import { BadValue } from '../config/values.js';

/** Reads an option's value, naming the option if it cannot. */
export function readOption<T>(flag: string, text: string, read: (text: string) => T): T {
  try {
    return read(text);
  } catch (error) {
    throw error instanceof BadValue ? new InputError(`${flag}: ${error.message}`) : error;
  }
}
