import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** A file that ships with Showfresh, wherever the build has put the code that asks. */
export function packageFile(path: string): string {
  return join(dirname(createRequire(import.meta.url).resolve('showfresh/package.json')), path);
}
