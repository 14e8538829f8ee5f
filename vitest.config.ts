import { defineConfig } from 'vitest/config';

export default defineConfig({
  // PGlite takes seconds to start, and some timelines run for simulated weeks.
  test: {
    include: [process.env.SOAK ? `test/soak/${process.env.SOAK}.ts` : 'test/*.test.ts'],
    globalSetup: 'test/support/blank-pglite.ts',
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 3,
  },
});
