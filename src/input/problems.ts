import { closest, distance } from 'fastest-levenshtein';

export interface Problem {
  /** A file, or whatever else the input came from. */
  file: string;
  line: number | null;
  message: string;
}

/** A failure that is no fault in Showfresh. Its message says what to do, and is shown without a stack. */
export class Foreseen extends Error {
  readonly exitCode: number = 1;
}

/** Bad usage, config or calendar. */
export class InputError extends Foreseen {
  override readonly exitCode: number = 2;
}

const MOST_SHOWN = 50;

export function refuse(problems: readonly Problem[]): never {
  const files = [...new Set(problems.map(({ file }) => file))];
  const lines = problems
    .toSorted((a, b) => files.indexOf(a.file) - files.indexOf(b.file) || (a.line ?? 0) - (b.line ?? 0))
    .map(({ file, line, message }) => `${file}${line === null ? '' : `:${line}`}: ${message}`);
  const distinct = [...new Set(lines)];
  const more = distinct.length > MOST_SHOWN ? [`and ${distinct.length - MOST_SHOWN} more`] : [];
  throw new InputError([...distinct.slice(0, MOST_SHOWN), ...more].join('\n'));
}

/** The choice that a typo most likely meant, if any is near enough. */
export function nearest(typed: string, choices: readonly string[]): string | null {
  if (choices.length === 0) return null;
  const lower = choices.map((choice) => choice.toLowerCase());
  const best = closest(typed.toLowerCase(), lower);
  const near = distance(typed.toLowerCase(), best) <= Math.max(2, Math.floor(typed.length / 3));
  return near ? (choices[lower.indexOf(best)] ?? null) : null;
}

const MOST_CHOICES = 30;

export function suggest(typed: string, choices: readonly string[]): string {
  const near = nearest(typed, choices);
  if (near) return `Did you mean "${near}"?`;
  if (choices.length === 0) return 'There are none to choose from.';
  return `Choose from: ${choices.slice(0, MOST_CHOICES).join(', ')}${choices.length > MOST_CHOICES ? ', …' : '.'}`;
}
