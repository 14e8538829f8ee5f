import type { Span } from '../../freshness/time.js';
import { durationText } from '../../freshness/words.js';
import { type Message, say } from './blocks.js';
import { ICONS, when } from './text.js';

export function blindMessage({ from, until }: Span, zone: string): Message {
  const period = `from ${when(from, zone)} to ${when(until, zone)}`;
  return say(
    `${ICONS.warning} *Showfresh is watching again, after being blind for ${durationText(until - from)}*, ${period}. ` +
      'Whatever is stale now will page; what broke and recovered in between went unseen.',
  );
}

export const STORE_DOWN: Message = say(
  `${ICONS.stale} *Showfresh cannot reach its own store.* Until it is back, nothing is checked or paged, and buttons ` +
    'do not work. It will carry on by itself.',
);

export const STORE_BACK: Message = say(`${ICONS.fresh} Showfresh can reach its store again.`);
