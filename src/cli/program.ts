import { createRequire } from 'node:module';
import { Command, Option } from 'commander';
import { TIERS } from '../freshness/result.js';

// Each command loads its own code, so that `check` does not wait for Slack's libraries.

const IMPORT_EXAMPLE = 'import dbt target/manifest.json >> showfresh.yml';

function command(parent: Command, usage: string, summary: string, example: string): Command {
  return parent
    .command(usage)
    .description(summary)
    .option('--config <file>', 'the config file', 'showfresh.yml')
    .addHelpText('after', `\nExample:\n  showfresh ${example}`);
}

function addSettingUp(program: Command): void {
  command(program, 'demo', 'Try it all in the browser, on generated data and a stand-in for Slack', 'demo --port 4400')
    .option('--port <port>', 'where to serve the page (default: PORT, or any free port)')
    .action(async (options) => (await import('./demo.js')).demo(options));

  command(
    program,
    'init [source...]',
    'Write a config and a calendar from a database URL or a CSV export',
    'init exports/registrations.csv',
  )
    .option('--table <name...>', 'watch these tables (default: the likely ones)')
    .option('--show-column <name>', "the column that holds each row's show, or none")
    .option('--event-time <name>', 'the column that says when each row happened')
    .option('--load-time <name>', 'the column that says when it was loaded, or none')
    .option('--timezone <zone>', "yours (default: this computer's)")
    .option('--times-in <zone>', 'the zone of times that carry none (default: UTC in a database, and yours in a file)')
    .addOption(new Option('--date-order <order>', 'for dates such as 03/04/2027').choices(['day_first', 'month_first']))
    .option(
      '--calendar <file>',
      'a calendar to use, or to write if there is none (default: shows.csv beside the config)',
    )
    .option('--channel <id>', 'the Slack channel for pages')
    .option('--command <name>', 'the slash command', '/fresh')
    .option('--no-backtest', "do not read the tables' history")
    .option('-y, --yes', 'ask nothing, even in a terminal')
    .action(async (source, options) => (await import('./init/command.js')).init(source, options));

  const importer = command(program, 'import', "Print another tool's checks as feeds", IMPORT_EXAMPLE);
  command(importer, 'dbt <manifest>', "Print a dbt manifest's sources as feeds, in YAML", IMPORT_EXAMPLE)
    .option('--source <name>', 'the name under sources in the config', 'warehouse')
    .addOption(new Option('--tier <tier>', 'for every feed (default: page, or digest if it only warns)').choices(TIERS))
    .action(async (manifest, options) => (await import('./import-dbt.js')).importDbt(manifest, options));

  command(
    program,
    'doctor',
    'Try the config, the sources, the store and Slack, and say how to fix what fails',
    'doctor --send-test',
  )
    .option('--send-test', 'post a page that is marked as a test')
    .action(async (options) => (await import('./doctor.js')).doctor(options));
}

function addWatching(program: Command): void {
  command(program, 'start', 'Run the bot', 'start --config ops/showfresh.yml').action(async (options) =>
    (await import('./start.js')).start(options),
  );

  command(
    program,
    'check [names...]',
    'Evaluate once and print; name a feed, a show or both',
    'check registrations spring-expo',
  )
    .option('--at <instant>', 'as things stood then, such as 2027-03-01T07:00Z')
    .addOption(new Option('--json', 'print JSON').conflicts('format'))
    .addOption(new Option('--format <format>', "dbt gives dbt's sources.json").choices(['text', 'json', 'dbt']))
    .option('--record', 'keep the results in the store')
    .action(async (names, options) => (await import('./check/command.js')).check(names, options));

  command(
    program,
    'history [names...]',
    'Print stored results and incidents',
    'history registrations --late --csv > late.csv',
  )
    .option('--from <when>', 'a date, an instant, or a time ago such as 90d', '30d')
    .option('--to <when>', 'the same; a date is included whole (default: now)')
    .option('--late', 'only the spells in which a check was stale')
    .option('--incidents', 'only incidents')
    .addOption(new Option('--json', 'print JSON').conflicts('csv'))
    .option('--csv', 'print CSV: spells, or incidents with --incidents')
    .action(async (names, options) => (await import('./history.js')).history(names, options));
}

function addTuning(program: Command): void {
  command(
    program,
    'backtest <names...>',
    "Replay a feed's history: the pages it would have sent",
    'backtest registrations spring-expo --expect auto',
  )
    .option('--expect <rule>', 'try this in place of the config, such as auto, 6h or "[{ from: 14, within: 2h }]"')
    .option('--trace <file>', 'write each row and the deadline that followed it as CSV')
    .option('--json', 'print JSON')
    .action(async (names, options) => (await import('./tuning/backtest.js')).backtest(names, options));

  command(
    program,
    'learn <names...>',
    "Derive a feed's ladder from earlier editions, as YAML to paste",
    'learn registrations spring-expo',
  )
    .addOption(new Option('--budget <pages>', 'false pages to allow an edition').default('1').conflicts('percentile'))
    .option('--percentile <p>', 'instead, take this percentile of the gaps in each phase')
    .option('--json', 'print JSON')
    .action(async (names, options) => (await import('./tuning/learn.js')).learn(names, options));

  command(
    program,
    'plot <names...>',
    "Draw each day's longest gap against days to open, with the thresholds",
    'plot registrations --out gaps.html',
  )
    .option('--expect <rule>', 'draw this rule in place of the config')
    .option('-o, --out <file>', 'an .svg or .html file (default: FEED.svg)')
    .action(async (names, options) => (await import('./tuning/plot.js')).plot(names, options));
}

export function createProgram(): Command {
  const { version, description } = createRequire(import.meta.url)('showfresh/package.json');
  const program = new Command('showfresh').description(description).version(version).exitOverride();
  for (const add of [addSettingUp, addWatching, addTuning]) add(program);
  return program;
}
