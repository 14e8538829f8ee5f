// Checks a generated export, of a gigabyte unless told otherwise, beside the CSV library parsing it and nothing else.
import { appendFileSync, createReadStream, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { parse } from 'csv-parse';
import { node } from './process.mjs';

const bytes = Number(process.argv[2] ?? 1000) * 1e6;
const folder = mkdtempSync(join(tmpdir(), 'showfresh-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true }));
const file = join(folder, 'export.csv');

writeFileSync(file, 'id,show,created_at,ticket,country,amount\n');
const newest = Date.now();
for (let row = 0; statSync(file).size < bytes; row += 100_000) {
  const line = (n) =>
    `${n},show-${n % 9},${new Date(newest - n * 1500).toISOString()},Visitor day pass,GB,${n % 400}.50\n`;
  appendFileSync(file, Array.from({ length: 100_000 }, (_, n) => line(row + n)).join(''));
}
const shows = Array.from({ length: 9 }, (_, n) => ({ show: `show-${n}`, opens: '2099-01-01', closes: '2099-01-01' }));
const feed = { source: 'export', show_column: 'show', event_time: 'created_at', expect: '1d', tier: 'page' };
const config = join(folder, 'showfresh.yml');
writeFileSync(config, JSON.stringify({ sources: { export: { files: file } }, calendar: { shows }, feeds: { feed } }));

const began = performance.now();
await finished(createReadStream(file).pipe(parse()).resume());
const parsed = performance.now();
const peak = node('dist/cli/main.js', 'check', '--config', config);
const [library, ours] = [parsed - began, performance.now() - parsed];
console.log(
  `check, ${bytes / 1e6} MB export: ${(ours / 1000).toFixed(1)} s, ${(ours / library).toFixed(2)}x csv-parse alone (${(library / 1000).toFixed(1)} s), ${peak} MB`,
);
