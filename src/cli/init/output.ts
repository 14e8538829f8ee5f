import { dotenvFile } from '../../config/dotenv.js';
import type { Candidate } from '../../freshness/hindsight/choose.js';
import { spellExpectation } from '../../freshness/spelling.js';
import { durationText, listText } from '../../freshness/words.js';
import type { Draft } from '../../setup/init/draft.js';
import { appLink, type Starter } from '../../setup/init/starter.js';
import { printable, tableText } from '../table.js';

export interface Initialised {
  starter: Starter;
  tried: ReadonlyMap<Draft, Candidate[]>;
  doubts: string[];
  written: string[];
  /** The calendar has yet to be filled in. */
  undated: boolean;
  urlIsSet: boolean;
}

function trialText({ tried, undated }: Initialised): string[] {
  const rows = [...tried].flatMap(([{ name }, candidates]) =>
    candidates.map(({ expect, pages, pagesAtNight, rate, toPage }, place) => [
      place === 0 ? name : '',
      `${spellExpectation(expect)}${place === 0 ? ' (chosen)' : ''}`,
      pages,
      pagesAtNight,
      rate.toFixed(1),
      durationText(toPage),
    ]),
  );
  if (rows.length === 0) return [];
  const head = ['Feed', 'Expect', 'Pages', 'At night', 'Per edition', 'To notice a dead feed'];
  const caveat = undated
    ? "\nThat is without the shows' dates, taking a year as an edition. Once they are in, showfresh backtest tells more."
    : '';
  return [`Pages to expect, going by history:\n${tableText(head, rows)}${caveat}`];
}

function stepsText({ starter: { file, calendar, channel, command }, undated, urlIsSet }: Initialised): string {
  const dotenv = dotenvFile(file);
  const run = (words: string): string => `showfresh ${words}${file === 'showfresh.yml' ? '' : ` --config ${file}`}`;
  const steps = [
    !urlIsSet && `Set WAREHOUSE_URL to the database's URL in ${dotenv}, which was left as it is.`,
    undated && `Fill in opens and closes in ${calendar}, with a line for each edition, past and coming.`,
    `See how the data stands: ${run('check')}`,
    'Create the Slack app with the link below. Under Basic Information, generate an app-level token with\n' +
      `   connections:write, and under Install App, install it. Put both tokens in ${dotenv}.`,
    `Type /invite @Showfresh in the channel for pages${channel ? '' : `, and put its id on the slack line of ${file}`}.`,
    `Try everything: ${run('doctor --send-test')}`,
    `Run it: ${run('start')}`,
  ];
  const numbered = steps.filter(Boolean).map((step, index) => `${index + 1}. ${step}`);
  return ['Next:', ...numbered, '', appLink(command)].join('\n');
}

export function initReport(done: Initialised): string {
  const feeds = done.starter.feeds.map(({ draft: { name, outline, columns }, best }) => [
    name,
    outline.table,
    columns.show,
    columns.event ?? columns.modified,
    columns.load,
    best ? spellExpectation(best.expect) : 'auto',
  ]);
  return [
    tableText(['Feed', 'From', 'Show', 'Timed by', 'Loaded', 'Expect'], feeds),
    ...trialText(done),
    ...(done.doubts.length > 0
      ? [
          [
            'Check these, since a wrong guess can make dead data look fresh:',
            ...done.doubts.map((doubt) => `- ${printable(doubt)}`),
          ].join('\n'),
        ]
      : []),
    `Wrote ${listText(done.written.toReversed())}.`,
    stepsText(done),
  ].join('\n\n');
}
