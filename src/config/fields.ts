import * as z from 'zod';
import type { Duration } from '../freshness/time.js';
import { suggest } from '../input/problems.js';
import { BadValue, readDuration, readZone } from '../input/values.js';

// YAML is read with every scalar as text, so that an edition such as 2027.10 keeps its spelling.
export const text: z.ZodString = z.string().trim().min(1, 'is empty. Give it a value or remove it.');

/** Text that a reader turns into a value, with the reader's own complaint as the error. Hints are for editors. */
export function readAs<T>(read: (text: string) => T, hints?: z.core.JSONSchema.BaseSchema): z.ZodType<T> {
  return (hints ? text.meta(hints) : text).transform((value, context) => {
    try {
      return read(value);
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      context.addIssue({ code: 'custom', message: error.message });
      return z.NEVER;
    }
  });
}

export function oneOf<const T extends string>(choices: readonly T[]): z.ZodType<T> {
  return readAs(
    (value) => {
      const choice = choices.find((candidate) => candidate === value.toLowerCase());
      if (!choice) throw new BadValue(`"${value}" is not allowed here. ${suggest(value, choices)}`);
      return choice;
    },
    { enum: [...choices] },
  );
}

/** A mapping that refuses unknown keys. The keys it knows travel in the issue, for a suggestion. */
export function mapping<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) => (issue.code === 'unrecognized_keys' ? Object.keys(shape).join(' ') : undefined),
  });
}

/** The two forms that each `either` stands for. */
export const FORMS: WeakMap<object, z.ZodType[]> = new WeakMap();

export function isMapping(input: unknown): input is Record<string, unknown> {
  return input !== null && typeof input === 'object' && !Array.isArray(input);
}

/** Picks a schema by the input's shape. A union would report the failure of every form instead of the one meant. */
export function either<A, B>(
  isFirst: (input: unknown) => boolean,
  first: z.ZodType<A>,
  second: z.ZodType<B>,
): z.ZodType<A | B> {
  const anything = z.unknown();
  FORMS.set(anything, [first, second]);
  return anything.transform((input, context) => {
    const parsed = (isFirst(input) ? first : second).safeParse(input, { reportInput: true });
    if (parsed.success) return parsed.data;
    context.issues.push(...(parsed.error.issues as z.core.$ZodRawIssue[]));
    return z.NEVER;
  });
}

/** A list, or a single item without its brackets. */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  const list = z.array(item).min(1, 'is an empty list. Add to it or remove it.');
  return either(
    Array.isArray,
    list,
    item.transform((only) => [only]),
  );
}

export function wholeNumber(least: number, most: number): z.ZodType<number> {
  return readAs((value) => {
    if (/^-?\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new BadValue(`"${value}" must be a whole number from ${least} to ${most}.`);
  });
}

export function slackId(pattern: RegExp, what: string): z.ZodType<string> {
  return readAs((value) => {
    if (pattern.test(value)) return value;
    throw new BadValue(`"${value}" is not the id of ${what}. Slack needs the id, not the name.`);
  });
}

export const duration: z.ZodType<Duration> = readAs(readDuration, { examples: ['30s', '15m', '12h', '7d'] });
export const zone: z.ZodType<string> = readAs(readZone);
export const channelId: z.ZodType<string> = slackId(/^[CGD][A-Z0-9_]+$/, 'a channel, such as C0123ABCD');
export const personId: z.ZodType<string> = slackId(/^[UWS][A-Z0-9_]+$/, 'a user (U0123ABCD) or a group (S0123ABCD)');

export const webAddress: z.ZodType<string> = readAs((value) => {
  if (/^https?:\/\//i.test(value) && URL.canParse(value) && value.length <= 1000) return new URL(value).href;
  throw new BadValue('is not a web address of up to 1,000 characters. Write it like https://example.com/page.');
});

/** A schema as a reader of one value, for options and answers. */
export function readBy<T>(schema: z.ZodType<T>): (value: unknown) => T {
  return (value) => {
    const parsed = schema.safeParse(value, { reportInput: true });
    if (parsed.success) return parsed.data;
    throw new BadValue(
      findingsOf(parsed.error)
        .map(({ path, message }) => [...path, message].join(' '))
        .join('\n'),
    );
  };
}

export type Path = readonly PropertyKey[];

/** A problem that has a place in the input but no line yet. */
export interface Finding {
  path: Path;
  message: string;
}

const SHAPE_NAMES: Record<string, string> = { string: 'a single value', array: 'a list' };

export function findingsOf(error: z.ZodError): Finding[] {
  return error.issues.flatMap((issue): Finding[] => {
    const { path } = issue;
    if (issue.code === 'unrecognized_keys') {
      const known = issue.message.split(' ');
      return issue.keys.map((key) => ({ path: [...path, key], message: `is not a known key. ${suggest(key, known)}` }));
    }
    if (issue.code === 'invalid_key') return [{ path, message: issue.issues[0]?.message ?? issue.message }];
    if (issue.code !== 'invalid_type') return [{ path, message: issue.message }];
    if (issue.input === undefined) return [{ path, message: 'is missing. Add it.' }];
    return [{ path, message: `must be ${SHAPE_NAMES[issue.expected] ?? 'a mapping of keys to values'}.` }];
  });
}
