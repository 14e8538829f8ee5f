import type { Config } from '../../config/config.js';
import { readDatabaseUrl } from '../../config/environment.js';
import type { Result } from '../../freshness/result.js';
import type { Instant } from '../../freshness/time.js';
import { recordResults } from '../../monitor/sweep/record.js';
import { openStore } from '../../store/open.js';
import { writeInTurn } from '../../store/store.js';

/** @param present The real time, where the results are a replay of another instant. */
export async function record(config: Config, sweeps: readonly Result[][], present: Instant | null): Promise<void> {
  const store = await openStore(readDatabaseUrl(process.env), config.file);
  try {
    await writeInTurn(store, async (sql) => {
      for (const results of sweeps) await recordResults(sql, config, results, present);
    });
    await store.tidy();
  } finally {
    await store.close();
  }
}
