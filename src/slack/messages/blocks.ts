import type { ActionsBlock, Button, KnownBlock, MrkdwnElement, PlainTextElement, SectionBlock } from '@slack/types';
import { clipped } from './text.js';

export interface Message {
  /** What a notification shows and a screen reader reads. */
  text: string;
  blocks: KnownBlock[];
  /** The same without Slack's newer blocks, which some workspaces refuse. */
  plainer?: KnownBlock[];
}

/** Blocks that belong together, and are never split between messages. */
export type Group = KnownBlock[];

export const ACTIONS = {
  acknowledge: 'acknowledge',
  snooze: 'snooze',
  close: 'close',
  checkNow: 'check_now',
  clearFlag: 'clear_flag',
  share: 'share',
  more: 'more',
} as const;

const MOST_TEXT = 3000;
/** Slack's limit on a message's size is unpublished. Refusals have been reported from about 11,000 characters. */
const BUDGET = { blocks: 46, characters: 9000 };

/** Verbatim, or Slack would turn a bare @here in somebody's text into a ping. */
function mrkdwn(text: string, most: number = MOST_TEXT): MrkdwnElement {
  return { type: 'mrkdwn', text: clipped(text, most), verbatim: true };
}

export function plain(text: string): PlainTextElement {
  return { type: 'plain_text', text };
}

export function header(text: string): KnownBlock {
  return { type: 'header', text: plain(text) };
}

export function section(text: string): SectionBlock {
  return { type: 'section', text: mrkdwn(text) };
}

export function fields(texts: readonly string[]): KnownBlock {
  return { type: 'section', fields: texts.map((text) => mrkdwn(text, 2000)) };
}

/** Small print; nothing if there is none. */
export function smallPrint(text: string): KnownBlock[] {
  return text ? [{ type: 'context', elements: [mrkdwn(text)] }] : [];
}

export function button(label: string, actionId: string, value: string, style?: 'primary'): Button {
  return { type: 'button', text: plain(label), action_id: actionId, value, ...(style && { style }) };
}

export function actions(elements: ActionsBlock['elements']): KnownBlock[] {
  return elements.length > 0 ? [{ type: 'actions', elements }] : [];
}

export function say(text: string): Message {
  return { text: clipped(text, MOST_TEXT), blocks: [section(text)] };
}

/** A titled list in as many sections as it takes; nothing if it is empty. */
export function list(title: string | null, items: readonly string[]): Group[] {
  if (items.length === 0) return [];
  const texts: string[] = [];
  let text = title ?? '';
  for (const item of items) {
    if (text && text.length + item.length >= MOST_TEXT - 200) {
      texts.push(text);
      text = '';
    }
    text = text ? `${text}\n${item}` : item;
  }
  return [...texts, text].map((each) => [section(each)]);
}

/** Packs groups into as many messages as Slack's limits call for, losing none. */
export function paginate(text: string, groups: readonly Group[], budget: typeof BUDGET = BUDGET): Message[] {
  const pages: KnownBlock[][] = [];
  let size = 0;
  for (const group of groups) {
    const [page, groupSize] = [pages.at(-1), JSON.stringify(group).length];
    if (page && page.length + group.length <= budget.blocks && size + groupSize <= budget.characters) {
      page.push(...group);
      size += groupSize;
    } else {
      pages.push([...group]);
      size = groupSize;
    }
  }
  return pages.map((blocks, index) => ({
    text: clipped(index === 0 ? text : `Continued, part ${index + 1} of ${pages.length}`, MOST_TEXT),
    blocks,
  }));
}
