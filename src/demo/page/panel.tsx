import type { ReactNode } from 'react';
import type { DemoCommand, DemoState } from '../protocol.js';
import { send } from './server.js';

const MOVES: [string, DemoCommand][] = [
  ['+30 min', { do: 'advance', minutes: 30 }],
  ['+4 hours', { do: 'advance', minutes: 240 }],
  ['+1 day', { do: 'advance', minutes: 1440 }],
  ['Next digest', { do: 'skip', to: 'digest' }],
  ['Next weekly report', { do: 'skip', to: 'report' }],
];

const MISHAPS: [string, DemoCommand][] = [
  ["Resend yesterday's hotel file", { do: 'resend' }],
  ['Move the next show, and tell nobody', { do: 'postpone' }],
];

function Feeds({ feeds, shows, busy }: DemoState): ReactNode {
  const toggle = (feed: string, label: string, own: DemoState['shows']): ReactNode => {
    const running = own.some((show) => show.running[feed]);
    return (
      <td key={feed}>
        <button
          type="button"
          className={running ? 'running' : 'stopped'}
          aria-label={`${running ? 'Stop' : 'Restart'} ${feed} for ${label}`}
          disabled={busy}
          onClick={() => send({ do: 'feed', feed, shows: own.map(({ show }) => show), running: !running })}
        >
          {running ? 'Stop' : 'Restart'}
        </button>
      </td>
    );
  };
  return (
    <table>
      <thead>
        <tr>
          <th>Show</th>
          <th>Opens</th>
          {feeds.map((feed) => (
            <th key={feed}>{feed}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {shows.map((show) => (
          <tr key={show.show}>
            <th>{show.name}</th>
            <td>{show.daysToOpen === null ? 'over' : show.daysToOpen > 0 ? `${show.daysToOpen} d` : 'on now'}</td>
            {feeds.map((feed) => toggle(feed, show.name, [show]))}
          </tr>
        ))}
        <tr>
          <th colSpan={2}>Every show</th>
          {feeds.map((feed) => toggle(feed, 'every show', shows))}
        </tr>
      </tbody>
    </table>
  );
}

export function Panel({ state }: { state: DemoState }): ReactNode {
  const now = new Date(state.now).toLocaleString('en-GB', {
    timeZone: state.zone,
    dateStyle: 'full',
    timeStyle: 'short',
  });
  const buttons = (commands: typeof MOVES): ReactNode => (
    <div className="controls">
      {commands.map(([label, command]) => (
        <button type="button" key={label} disabled={state.busy} onClick={() => send(command)}>
          {label}
        </button>
      ))}
    </div>
  );
  return (
    <aside>
      <h1>Showfresh demo</h1>
      <p>The real bot, on generated data, talking to a stand-in for Slack. Nothing leaves this computer.</p>
      <h2>Move the clock</h2>
      <p className="clock" aria-busy={state.busy}>
        {now}
        {state.busy && <small> running…</small>}
      </p>
      {buttons(MOVES)}
      <h2>Try this</h2>
      <ol>
        <li>Acknowledge the page, then press the red Restart below and watch it recover.</li>
        <li>Or ignore it: after +4 hours three times, the check is flagged as buggy.</li>
        <li>
          Stop the scans at Craft Fair, which is on now, and move on 30 minutes. That feed learns its own threshold.
        </li>
      </ol>
      <h2>Stop or restart a feed</h2>
      <p>A stopped feed pages when its window runs out, so move the clock afterwards.</p>
      <Feeds {...state} />
      <h2>Jump to a mishap</h2>
      {buttons(MISHAPS)}
    </aside>
  );
}
