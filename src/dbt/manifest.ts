import * as z from 'zod';
import { DAY, type Duration, HOUR, MINUTE } from '../freshness/time.js';
import { InputError, refuse } from '../input/problems.js';
import { readBytes, readTextFile } from '../input/text-file.js';

export const PERIODS = { day: DAY, hour: HOUR, minute: MINUTE } as const;

/** About the longest text that Node can hold. */
const MOST_MEGABYTES = 500;

const HINT = 'Give target/manifest.json, which dbt parse writes.';

const threshold = z
  .object({ count: z.number().nonnegative().nullish(), period: z.enum(['minute', 'hour', 'day']).nullish() })
  .nullish()
  .transform((given): Duration | null =>
    given?.period && typeof given.count === 'number' ? given.count * PERIODS[given.period] : null,
  );

const source = z.object({
  unique_id: z.string(),
  source_name: z.string(),
  name: z.string(),
  relation_name: z.string().nullish(),
  loaded_at_field: z.string().nullish(),
  loaded_at_query: z.string().nullish(),
  freshness: z.object({ warn_after: threshold, error_after: threshold, filter: z.string().nullish() }).nullish(),
  config: z.object({ event_time: z.string().nullish() }).nullish(),
});

const manifest = z.object({
  metadata: z.object({ dbt_schema_version: z.string().includes('/manifest/'), adapter_type: z.string().nullish() }),
  sources: z.record(z.string(), source),
  disabled: z.record(z.string(), z.unknown()).nullish(),
});

export type Manifest = z.output<typeof manifest>;
export type DbtSource = z.output<typeof source>;

export function readManifest(file: string): Manifest {
  const fail = (message: string): never => refuse([{ file, line: null, message: `${message} ${HINT}` }]);
  let data: unknown;
  try {
    data = JSON.parse(readTextFile(file, readBytes(file, MOST_MEGABYTES)));
  } catch (error) {
    if (error instanceof InputError) throw new InputError(`${error.message} ${HINT}`);
    fail('Is not JSON.');
  }
  const parsed = manifest.safeParse(data);
  const [issue] = parsed.error?.issues ?? [];
  return parsed.data ?? fail(`Is not a dbt manifest (${issue?.path.join('.') || 'top level'}: ${issue?.message}).`);
}
