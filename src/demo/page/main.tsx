import 'slack-blocks-to-jsx/dist/style.css';
import './style.css';
import { type ReactNode, useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { Blocks, Time } from './blocks.js';
import { Channel } from './channel.js';
import { Form } from './form.js';
import { Panel } from './panel.js';
import { send, useDemoState } from './server.js';

function Demo(): ReactNode {
  const state = useDemoState();
  const [atHome, setAtHome] = useState(false);
  const restingAt = state?.busy === false && state.now;
  useEffect(() => {
    if (atHome && restingAt) void send({ do: 'home' });
  }, [atHome, restingAt]);
  if (!state) return <p className="empty">Waiting for the demo. If it has stopped, run it again.</p>;
  return (
    <Time value={state}>
      <Panel state={state} />
      <main>
        <div role="tablist">
          <button type="button" role="tab" aria-selected={!atHome} onClick={() => setAtHome(false)}>
            # data-alerts
          </button>
          <button type="button" role="tab" aria-selected={atHome} onClick={() => setAtHome(true)}>
            Showfresh home
          </button>
        </div>
        {atHome ? (
          <div className="messages home">
            <Blocks blocks={state.home} ts={null} />
          </div>
        ) : (
          <Channel messages={state.messages} />
        )}
      </main>
      {state.modal && <Form modal={state.modal} />}
    </Time>
  );
}

createRoot(document.getElementById('root') as HTMLElement).render(<Demo />);
