import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'dotenv';
import { readTextFile } from '../input/text-file.js';

/** So that a reload can replace what the file gave, and never what the process was started with. */
const fromFile = new Set<string>();

export function dotenvFile(configFile: string): string {
  return join(dirname(configFile), '.env');
}

/** Fills in what the environment lacks from the .env beside the config. Drivers read it too, as for PGPASSWORD. */
export function loadDotenv(configFile: string): void {
  const file = dotenvFile(configFile);
  for (const [name, value] of Object.entries(existsSync(file) ? parse(readTextFile(file)) : {})) {
    if (process.env[name] && !fromFile.has(name)) continue;
    process.env[name] = value;
    fromFile.add(name);
  }
}
