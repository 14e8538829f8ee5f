import { useEffect, useState } from 'react';
import type { DemoCommand, DemoReply, DemoState } from '../protocol.js';

export async function send(command: DemoCommand): Promise<DemoReply> {
  const headers = { 'content-type': 'application/json' };
  return fetch('/do', { method: 'POST', headers, body: JSON.stringify(command) }).then(
    (response) => response.json(),
    () => ({ errors: { error: 'The demo has stopped.' } }),
  );
}

/** Null until the first state comes, and again if the demo stops. */
export function useDemoState(): DemoState | null {
  const [state, setState] = useState<DemoState | null>(null);
  useEffect(() => {
    const stream = new EventSource('/state');
    stream.onmessage = ({ data }) => setState(JSON.parse(data));
    stream.onerror = () => setState(null);
    return () => stream.close();
  }, []);
  return state;
}
