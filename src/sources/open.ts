import type { Config } from '../config/config.js';
import { FileSource } from './files/source.js';
import { PostgresSource } from './postgres/source.js';
import type { Source } from './source.js';

export interface Sources {
  named(name: string): Source;
  close(): Promise<void>;
}

/** Nothing connects until it is first read. */
export function openSources(config: Config): Sources {
  const sources = new Map<string, Source>();
  for (const [name, source] of config.sources)
    sources.set(name, 'files' in source ? new FileSource(source) : new PostgresSource(source));
  return {
    named(name) {
      const source = sources.get(name);
      if (!source) throw new Error(`No source is named ${name}`);
      return source;
    },
    async close() {
      await Promise.all([...sources.values()].map((source) => source.close()));
    },
  };
}
