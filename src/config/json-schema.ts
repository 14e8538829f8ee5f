import * as z from 'zod';
import { editionSchema } from './editions.js';
import { feedSchema } from './feed-schema.js';
import { FORMS, text } from './fields.js';
import { calendarSchema, settingsSchema } from './settings-schema.js';

type JsonSchema = z.core.JSONSchema.BaseSchema;

function convert(schema: z.ZodType): JsonSchema {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, {
    io: 'input',
    target: 'draft-7',
    override({ zodSchema, jsonSchema }) {
      const forms = FORMS.get(zodSchema);
      if (forms) jsonSchema.anyOf = forms.map(convert);
      // Defaults are values as read, such as milliseconds, not as written.
      delete jsonSchema.default;
      delete jsonSchema.propertyNames;
      // The config reads every scalar as text, where an editor sees numbers, and null leaves a key out.
      if (jsonSchema.type === 'string') Object.assign(jsonSchema, { type: ['string', 'number', 'boolean', 'null'] });
    },
  });
  return converted;
}

/** The config's shape, for completion in editors. The rules between keys are the loader's alone. */
export function configJsonSchema(): JsonSchema {
  const whole = settingsSchema.extend({
    calendar: calendarSchema.safeExtend({ shows: z.array(editionSchema(text as never)).optional() }).optional(),
    feeds: z.record(z.string(), feedSchema),
  });
  return { $schema: 'http://json-schema.org/draft-07/schema#', title: 'Showfresh config', ...convert(whole) };
}
