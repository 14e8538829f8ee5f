import { createContext, type ReactNode, useContext } from 'react';
import { type Block as DrawnBlock, Message } from 'slack-blocks-to-jsx';
import { VISITOR } from '../protocol.js';
import type { Block, Element } from '../slack/block-kit.js';
import { send } from './server.js';

export const Time = createContext({ now: 0, zone: 'UTC' });

const NAMES = {
  users: [{ id: VISITOR, name: 'you' }],
  user_groups: [
    { id: 'S0REG', name: 'registration-team' },
    { id: 'S0FLOOR', name: 'show-floor' },
    { id: 'S0ONCALL', name: 'on-call' },
  ],
};

/** As Slack writes a date token. */
export function prettyTime(at: number, { now, zone: timeZone }: { now: number; zone: string }): string {
  const dayOf = (time: number): string =>
    new Date(time).toLocaleDateString('en-GB', { timeZone, day: 'numeric', month: 'short' });
  const near = [-1, 0, 1].findIndex((days) => dayOf(now + days * 86_400_000) === dayOf(at) && Math.abs(at - now) < 2e8);
  const clock = new Date(at).toLocaleTimeString('en-GB', { timeZone, timeStyle: 'short' });
  return `${['yesterday', 'today', 'tomorrow'][near] ?? dayOf(at)} ${clock}`;
}

function Control({ element, ts }: { element: Element; ts: string | null }): ReactNode {
  const press = (value: string): void => void send({ do: 'press', ts, actionId: element.action_id, value });
  if (element.type === 'button') {
    return (
      <button type="button" className={element.style} onClick={() => press(element.value ?? '')}>
        {element.text.text}
      </button>
    );
  }
  if (element.type !== 'static_select') return null;
  return (
    <select aria-label={element.placeholder?.text} value="" onChange={({ target }) => press(target.value)}>
      <option value="" hidden>
        {element.placeholder?.text}
      </option>
      {element.options.map(({ text, value }) => (
        <option key={value} value={value}>
          {text.text}
        </option>
      ))}
    </select>
  );
}

/** The library draws a likeness of each block, but its controls do nothing; those are drawn here. */
export function Blocks({ blocks, ts }: { blocks: Block[]; ts: string | null }): ReactNode {
  const time = useContext(Time);
  const hooks = { date: ({ timestamp }: { timestamp: string }) => prettyTime(Number(timestamp) * 1000, time) };
  return blocks.map((block, position) => {
    // Given verbatim, the library shows raw mrkdwn, which Slack does not.
    const json = JSON.stringify(block, (key, value) => (key === 'verbatim' ? undefined : value));
    const key = `${position} ${json}`;
    return block.type === 'actions' ? (
      <div className="controls" key={key}>
        {block.elements.map((element) => (
          <Control key={element.action_id} element={element} ts={ts} />
        ))}
      </div>
    ) : (
      <Message
        key={key}
        blocks={[JSON.parse(json) as DrawnBlock]}
        name=""
        logo=""
        theme="light"
        data={NAMES}
        hooks={hooks}
        withoutWrapper
      />
    );
  });
}
