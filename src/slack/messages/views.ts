import type { HomeView, KnownBlock, ModalView } from '@slack/types';
import { lastReadAt, tallyText } from '../../freshness/result.js';
import { durationText } from '../../freshness/words.js';
import type { Overview, Standing } from '../../monitor/reports/status.js';
import { OUTCOMES, type Outcome } from '../../triage/incident.js';
import { QUIET } from '../../triage/paging.js';
import { stoppedWarning } from './answer.js';
import { ACTIONS, type Group, header, list, paginate, plain, section, smallPrint } from './blocks.js';
import { standingLine } from './facts.js';
import { incidentButtons, OUTCOME_NAMES, stateText } from './incident-state.js';
import { describeFault } from './page.js';
import { lines, placeText } from './text.js';

export const MOST_NOTE_LENGTH = 300;
/** Of Slack's 100 blocks and 250 kB, with room for the last line. */
const HOME_BUDGET = { blocks: 99, characters: 100_000 };
const MOST_HOME_INCIDENTS = 20;

const OUTCOME_HINTS: Record<Outcome, string> = {
  fixed: 'It was broken on our side',
  vendor: 'It was broken on theirs',
  expected: 'A normal silence; its pages count as strikes',
  false_alarm: 'Nothing was wrong; its pages count as strikes',
};

function textInput(id: string, label: string, optional: boolean): KnownBlock {
  const element = { type: 'plain_text_input', action_id: id, max_length: MOST_NOTE_LENGTH } as const;
  return { type: 'input', block_id: id, label: plain(label), optional, element };
}

function modal(callbackId: string, title: string, metadata: string, blocks: KnownBlock[]): ModalView {
  const labels = { title: plain(title), submit: plain('Save'), close: plain('Cancel') };
  return { type: 'modal', callback_id: callbackId, private_metadata: metadata, ...labels, blocks };
}

export function closeModal(incidentId: string): ModalView {
  const options = OUTCOMES.map((outcome) => ({
    value: outcome,
    text: plain(OUTCOME_NAMES[outcome]),
    description: plain(OUTCOME_HINTS[outcome]),
  }));
  const element = { type: 'radio_buttons', action_id: 'outcome', options } as const;
  return modal(ACTIONS.close, 'Close the incident', incidentId, [
    { type: 'input', block_id: 'outcome', label: plain('Outcome'), element },
    textInput('note', 'Note', true),
    ...smallPrint(
      `A check that is still stale goes on showing as stale, and pages again after ${durationText(QUIET)}.`,
    ),
  ]);
}

export function clearFlagModal(flagIds: string): ModalView {
  return modal(ACTIONS.clearFlag, 'Clear the flag', flagIds, [
    textInput('reason', 'Why is this check sound?', false),
    ...smallPrint('The reason is posted in the alert channel, and the count of strikes starts again.'),
  ]);
}

/** Nearest opening first. */
function showGroups(standings: readonly Standing[]): Group[] {
  const byShow = new Map<string | null, Standing[]>();
  const nearness = ({ result }: Standing): number => result.daysToOpen ?? Number.MAX_SAFE_INTEGER;
  for (const standing of standings.toSorted((a, b) => nearness(a) - nearness(b))) {
    byShow.set(standing.result.show, [...(byShow.get(standing.result.show) ?? []), standing]);
  }
  return [...byShow.values()].flatMap((own) => {
    const title = (own[0] && placeText(own[0].result)) || 'Whole tables';
    const items = own.map((standing) => standingLine(standing, standing.result.feed));
    return list(`*${title}*`, items);
  });
}

export function homeView(
  { standings, incidents, snoozes, at }: Overview,
  notice: string | null,
  command: string,
): HomeView {
  const results = standings.map(({ result }) => result);
  const oldest = Math.min(...results.map(lastReadAt));
  const open = incidents.slice(0, MOST_HOME_INCIDENTS).map((incident): Group => {
    const state = stateText(incident, snoozes) || ':bell: Nobody has answered';
    return [section(lines(describeFault(incident, command).title, state)), ...incidentButtons(incident)];
  });
  const unlisted = incidents.length - open.length;
  const groups: Group[] = [
    [
      section(lines(notice, stoppedWarning(standings), `*All checks: ${tallyText(results)}*`)),
      ...smallPrint(`Last checked ${durationText(at - oldest)} before this tab was opened`),
    ],
    [header('Open incidents'), ...(open.length === 0 ? [section('None.')] : [])],
    ...open,
    smallPrint(unlisted > 0 ? `And ${unlisted} more, in the alert channel.` : ''),
    [header('Shows')],
    ...showGroups(standings),
  ];
  const [first, more] = paginate('', groups, HOME_BUDGET);
  const overflow = smallPrint(more ? `Later shows do not fit here. \`${command}\` lists every check.` : '');
  return { type: 'home', blocks: [...(first?.blocks ?? []), ...overflow] };
}
