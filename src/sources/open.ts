import type { Config, SourceConfig } from '../config/config.js';
import { FileSource } from './files/source.js';
import type { Source } from './source.js';
import type { Engine } from './sql/engine.js';
import { SqlSource } from './sql/source.js';

export interface Sources {
  named(name: string): Source;
  close(): Promise<void>;
}

const ENGINES: Record<SourceConfig['engine'], () => Promise<{ engine: Engine }>> = {
  postgres: () => import('./postgres/engine.js'),
  mysql: () => import('./mysql/engine.js'),
  trino: () => import('./trino/engine.js'),
};

/** Nothing connects, and no driver is loaded, until it is first read. */
export function openSources(config: Pick<Config, 'sources'>): Sources {
  const sources = new Map<string, Source>();
  for (const [name, source] of config.sources) {
    sources.set(
      name,
      'files' in source
        ? new FileSource(source)
        : new SqlSource(source, async () => (await ENGINES[source.engine]()).engine),
    );
  }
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
