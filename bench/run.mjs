// Prints ratios measured in one run, on generated data. docs/performance.md says what each one is.
import { check } from './check.mjs';
import { commands, files } from './commands.mjs';
import { pool } from './data.mjs';
import { engines } from './engines.mjs';
import { memory, slack } from './slack.mjs';
import { sweep } from './sweep.mjs';

const PARTS = { check, sweep, slack, memory, commands, files, engines };
const named = process.argv.slice(2);
if (named.some((name) => !PARTS[name])) throw new Error(`The parts are ${Object.keys(PARTS).join(', ')}.`);
for (const name of named.length > 0 ? named : Object.keys(PARTS)) await PARTS[name]();
await pool.end();
