import * as z from 'zod';
import { AUTO, type Expectation, flat, type Rung, STANDARD } from '../freshness/expectation.js';
import { BadValue, readDuration } from '../input/values.js';
import { duration, either, isMapping, mapping, oneOf, readAs, wholeNumber } from './fields.js';

const FORMS = 'Write standard, auto, a window such as 6h, or a list of rungs such as [{ from: 14, within: 2h }].';

const named: z.ZodType<Expectation> = readAs(
  (value) => {
    if (value.toLowerCase() === 'standard') return STANDARD;
    if (value.toLowerCase() === 'auto') return AUTO;
    if (/^\d/.test(value)) return flat(readDuration(value));
    throw new BadValue(`"${value}" is not an expectation. ${FORMS}`);
  },
  { examples: ['auto', 'standard', '6h'] },
);

const rung: z.ZodType<Rung> = mapping({
  from: wholeNumber(-366, 3660).optional(),
  within: readAs((value) => (value.toLowerCase() === 'none' ? null : readDuration(value))).optional(),
  warn: duration.optional(),
}).transform(({ from, within, warn }, context) => {
  const complain = (message: string): void => context.addIssue({ code: 'custom', message });
  // A misspelt key has its own message.
  if (within === undefined && !warn && context.issues.length === 0)
    complain('needs within or warn. To expect nothing, write within: none.');
  if (within === null && warn) complain('expects nothing, so it cannot warn. To only warn, remove within.');
  if (within && warn && warn >= within) complain('would be stale before it warned. Make warn shorter than within.');
  return { from: from ?? null, within: within ?? null, warn: warn ?? null };
});

const ladder: z.ZodType<Expectation> = z
  .array(rung)
  .min(1, `has no rungs. ${FORMS}`)
  .transform((rungs, context) => {
    rungs.forEach(({ from }, index) => {
      const complain = (message: string): void => context.addIssue({ code: 'custom', path: [index], message });
      if (from === null && index > 0) complain('needs from: only the first rung may leave it out.');
      else if (rungs.findIndex((other) => other.from === from) < index) complain(`repeats from: ${from}. Remove one.`);
    });
    return { kind: 'ladder', rungs: rungs.toSorted((a, b) => (b.from ?? Infinity) - (a.from ?? Infinity)) };
  });

const onceAnEdition: z.ZodType<Expectation> = mapping({ due: duration, after: oneOf(['close']) }).transform(
  ({ due }) => ({ ...flat(due), kind: 'once' }),
);

export const expectation: z.ZodType<Expectation> = either(
  Array.isArray,
  ladder,
  either(isMapping, onceAnEdition, named),
);
