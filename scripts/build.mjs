// Builds the command and the demo's page into dist/.
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

// Loading these file by file took longer than all the rest of `check`. Drivers and servers stay packages of their own.
const BUNDLED =
  'chardet commander cron-parser csv-parse dotenv fastest-levenshtein luxon p-limit parse-duration text-table tinyglobby yaml zod'.split(
    ' ',
  );
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const common = { bundle: true, metafile: true, logLevel: 'warning', legalComments: 'none' };

rmSync('dist', { recursive: true, force: true });
const built = await Promise.all([
  build({
    ...common,
    entryPoints: { main: 'src/cli/main.ts', 'embedded-thread': 'src/store/embedded-thread.ts' },
    outdir: 'dist/cli',
    platform: 'node',
    format: 'esm',
    splitting: true,
    mainFields: ['module', 'main'],
    // cron-parser would bring in a second copy.
    alias: { luxon: fileURLToPath(import.meta.resolve('luxon')) },
    minifyWhitespace: true,
    lineLimit: 200,
    external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module';\nconst require = requireFrom(import.meta.url);",
    },
  }),
  build({ ...common, entryPoints: ['src/demo/page/main.tsx'], outdir: 'dist/demo/page', minify: true }),
]);
chmodSync('dist/cli/main.js', 0o755);

const inputs = built.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
const notices = [...packages].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(`${folder}/${file}`, 'utf8'))].join(
    '\n\n',
  );
});
writeFileSync('dist/LICENCES.txt', `The packages that are bundled here.\n\n${notices.join('\n\n')}`);
