import type { Block, Modal } from './slack/block-kit.js';
import type { Posted } from './slack/workspace.js';

// What the demo's server and its page say to each other.

export const VISITOR = 'U0YOU';
export const CHANNEL = 'C0ALERTS';

export interface DemoState {
  now: number;
  zone: string;
  /** The clock is being moved. */
  busy: boolean;
  feeds: readonly string[];
  shows: { show: string; name: string; daysToOpen: number | null; running: Record<string, boolean> }[];
  messages: Posted[];
  home: Block[];
  modal: Modal | null;
}

export type DemoCommand =
  | { do: 'type'; line: string }
  | { do: 'press'; ts: string | null; actionId: string; value: string }
  | { do: 'submit'; values: Record<string, string> }
  | { do: 'cancel' }
  | { do: 'home' }
  | { do: 'resend' }
  | { do: 'postpone' }
  | { do: 'feed'; feed: string; shows: string[]; running: boolean }
  | { do: 'advance'; minutes: number }
  | { do: 'skip'; to: 'digest' | 'report' };

export interface DemoReply {
  /** By block id, for a form; under `error` otherwise. */
  errors: Record<string, string> | null;
}
