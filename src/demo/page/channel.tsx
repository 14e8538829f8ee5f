import { type ReactNode, useContext, useEffect, useRef, useState } from 'react';
import type { Posted } from '../slack/workspace.js';
import { Blocks, prettyTime, Time } from './blocks.js';
import { send } from './server.js';

const SUGGESTIONS = [
  '/fresh',
  '/fresh registrations spring-expo',
  '/fresh reg spring yesterday',
  '/fresh digest',
  '/fresh help',
];

function Post({ message, replies }: { message: Posted; replies: Posted[] }): ReactNode {
  const time = useContext(Time);
  return (
    <article className={message.visibleTo ? 'post private' : 'post'} data-ts={message.ts}>
      <header>
        <b>Showfresh</b> <span className="tag">APP</span> {prettyTime(message.at, time)}
        {message.visibleTo && ' · Only visible to you'}
      </header>
      <Blocks blocks={message.blocks} ts={message.ts} />
      {replies.length > 0 && (
        <section className="thread" aria-label="Thread">
          {replies.map((reply) => (
            <Post key={reply.ts} message={reply} replies={[]} />
          ))}
        </section>
      )}
    </article>
  );
}

function Composer(): ReactNode {
  const [line, setLine] = useState('');
  const [error, setError] = useState('');
  const type = async (text: string): Promise<void> => {
    setLine('');
    setError((await send({ do: 'type', line: text })).errors?.error ?? '');
  };
  return (
    <form
      className="composer"
      onSubmit={(event) => {
        event.preventDefault();
        void type(line);
      }}
    >
      <input
        aria-label="Message"
        placeholder="Type /fresh and press Enter"
        value={line}
        onChange={({ target }) => setLine(target.value)}
      />
      {error && <p role="alert">{error}</p>}
      <div className="suggestions">
        {SUGGESTIONS.map((text) => (
          <button type="button" key={text} onClick={() => type(text)}>
            {text}
          </button>
        ))}
      </div>
    </form>
  );
}

export function Channel({ messages }: { messages: Posted[] }): ReactNode {
  const list = useRef<HTMLDivElement>(null);
  const newest = messages.at(-1)?.ts;
  useEffect(() => {
    list.current?.querySelector(`[data-ts="${newest}"]`)?.scrollIntoView({ block: 'nearest' });
  }, [newest]);
  return (
    <>
      <div className="messages" ref={list}>
        {messages.length === 0 && <p className="empty">All quiet so far. A vendor's export died last night…</p>}
        {messages
          .filter(({ threadTs }) => threadTs === null)
          .map((message) => (
            <Post
              key={message.ts}
              message={message}
              replies={messages.filter(({ threadTs }) => threadTs === message.ts)}
            />
          ))}
      </div>
      <Composer />
    </>
  );
}
