import { RequestError, selectChecks } from '../checks/names.js';
import { needsAttention } from '../freshness/result.js';
import { DAY, SECOND } from '../freshness/time.js';
import { countText } from '../freshness/words.js';
import { calendarStanding } from '../monitor/calendar-watch.js';
import { buggyChecks } from '../monitor/flags.js';
import type { Monitor } from '../monitor/monitor.js';
import { digestOf } from '../monitor/reports/digest.js';
import { pastDaysOf } from '../monitor/reports/past-day.js';
import { reportOf } from '../monitor/reports/report.js';
import { overviewOf } from '../monitor/reports/status.js';
import { listSnoozes, snoozeChecks, unsnoozeChecks } from '../monitor/snoozes.js';
import { helpAnswer, statusAnswer } from './messages/answer.js';
import { ACTIONS, actions, button, type Message, say, smallPrint } from './messages/blocks.js';
import { calendarAnswer } from './messages/calendar.js';
import { digestMessages } from './messages/digest.js';
import { buggyAnswer } from './messages/flags.js';
import { pastDayAnswer } from './messages/past-day.js';
import { reportMessages } from './messages/report.js';
import { snoozedAnswer, snoozesAnswer } from './messages/snoozes.js';
import { code, escaped, mention } from './messages/text.js';
import { type Request, readRequest } from './request.js';

/** A page of the answer to a command. It travels in the answer's buttons, which ask again. */
export interface Asked {
  text: string;
  page: number;
}

/** Somebody is waiting, so a slow source's row counts are left out. */
const TRICKLE_WAIT = 2 * SECOND;

type Audience = 'private' | 'channel';

export function readAsked(value: string): Asked {
  const [page = '0', ...words] = value.split(' ');
  return { text: words.join(' '), page: Number(page) };
}

async function pagesFor(monitor: Monitor, request: Request, user: string, audience: Audience): Promise<Message[]> {
  const [zone, command] = [monitor.config.timezone, monitor.slack.command];
  switch (request.ask) {
    case 'help':
      return [helpAnswer(command)];
    case 'status': {
      const overview = await overviewOf(monitor, request.selection);
      // In a channel a mention notifies, and nobody should be called to good news.
      for (const { result } of overview.standings)
        if (audience === 'channel' && !needsAttention(result)) result.owner = null;
      return statusAnswer(overview, request.selection, command);
    }
    case 'day':
      return pastDayAnswer(await pastDaysOf(monitor, request.selection, request.day));
    case 'calendar':
      return calendarAnswer(await calendarStanding(monitor), monitor.calendar.size);
    case 'buggy':
      return buggyAnswer(await buggyChecks(monitor));
    case 'digest':
      return digestMessages(await digestOf(monitor, monitor.clock() - DAY, TRICKLE_WAIT));
    case 'report':
      return reportMessages(await reportOf(monitor), command);
    case 'snoozes':
      return snoozesAnswer(await listSnoozes(monitor), zone);
    case 'snooze': {
      const snoozes = await snoozeChecks(monitor, selectChecks(monitor, request.selection), { ...request, by: user });
      return snoozedAnswer(snoozes, request.length, zone, command);
    }
    case 'unsnooze': {
      const ended = await unsnoozeChecks(monitor, selectChecks(monitor, request.selection), user);
      return [
        say(ended.length > 0 ? `Ended the snooze on ${countText(ended.length, 'check')}.` : 'None of that is snoozed.'),
      ];
    }
  }
}

export async function answer(monitor: Monitor, asked: Asked, user: string, audience: Audience): Promise<Message> {
  const { command } = monitor.slack;
  try {
    const request = readRequest(monitor, asked.text);
    const pages = await pagesFor(monitor, request, user, audience);
    const page = Math.min(asked.page, pages.length - 1);
    const message = pages[page] ?? say('There is nothing to show.');
    // A reply gets no second try, so it takes the form that every workspace accepts.
    const { text, plainer: blocks = message.blocks } = message;
    // A button must never snooze a second time, so it asks for the list instead.
    const changed = request.ask === 'snooze' || request.ask === 'unsnooze';
    const again = (to: number): string => (changed ? '0 snoozes' : `${to} ${asked.text}`);
    const position = pages.length > 1 ? `Part ${page + 1} of ${pages.length}. ` : '';
    if (audience === 'channel') {
      const credit = `${position}Shared by ${mention(user)} from ${code(`${command} ${asked.text}`.trim())}`;
      return { text, blocks: [...blocks, ...smallPrint(credit)] };
    }
    const buttons = [
      ...(page + 1 < pages.length ? [button('Show more', ACTIONS.more, again(page + 1))] : []),
      ...(request.ask === 'help' ? [] : [button('Share in channel', ACTIONS.share, again(page))]),
    ];
    return { text, blocks: [...blocks, ...smallPrint(position), ...actions(buttons)] };
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    return say(`${escaped(error.message)}\n\`${command} help\` shows what you can ask.`);
  }
}
