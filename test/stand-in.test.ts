import { once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { messageSchema } from '../src/demo/slack/block-kit.js';
import { Person } from '../src/demo/slack/person.js';
import { StandIn } from '../src/demo/slack/stand-in.js';

const section = (text: string, verbatim = true) => ({ type: 'section', text: { type: 'mrkdwn', text, verbatim } });
const button = { type: 'button', action_id: 'a', text: { type: 'plain_text', text: 'Go' } };

test.each([
  ['51 blocks', Array(51).fill({ type: 'divider' })],
  ['3,001 characters', [section('x'.repeat(3001))]],
  ['empty text', [section('')]],
  ['text that Slack would search for mentions', [section('@here', false)]],
  ['a repeated action id', [{ type: 'actions', elements: [button, button] }]],
  ['an unknown block', [{ type: 'marquee' }]],
  ['too much in all', Array(4).fill(section('x'.repeat(3000)))],
])('the stand-in refuses %s', (_, blocks) => {
  expect(messageSchema.safeParse({ text: 'x', blocks: [section('x')] }).success).toBe(true);
  expect(messageSchema.safeParse({ text: 'x', blocks }).success).toBe(false);
});

test('the stand-in fails a command that is not acked in three seconds', async () => {
  const slack = await new StandIn(['C1'], Date.now).start();
  onTestFinished(() => slack.stop());
  await once(new WebSocket(slack.apiUrl.replace('http', 'ws')), 'message');
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  const typed = new Person(slack, 'U1').type('C1', '/fresh');
  vi.advanceTimersByTime(3000).useRealTimers();
  await expect(typed).rejects.toThrow('operation_timeout');
});
