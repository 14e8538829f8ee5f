import * as z from 'zod';
import { type Block, type Modal, messageSchema, viewSchema } from './block-kit.js';

export interface Posted {
  channel: string;
  ts: string;
  /** By the injected clock. */
  at: number;
  text: string;
  blocks: Block[];
  threadTs: string | null;
  broadcast: boolean;
  metadata?: object;
  /** Set for an ephemeral message. */
  visibleTo: string | null;
}

/** What Slack answers with `ok: false`. */
export class Refused extends Error {}

export const TEAM = 'T0STANDIN';
export const TOKENS = { bot: 'xoxb-stand-in', app: 'xapp-stand-in', signingSecret: 'stand-in-secret' };
export const ACK_DEADLINE = 3000;
const HISTORY_PAGE = 15;

/** The state of a small Slack workspace, and the Web API methods that change it. */
export class Workspace {
  messages: Posted[] = [];
  readonly homes = new Map<string, Block[]>();
  readonly modals = new Map<string, Modal>();
  /** Everything the bot did that Slack would refuse or punish. */
  readonly violations: string[] = [];
  private readonly triggers = new Map<string, { user: string; issuedAt: number }>();
  private serial = 0;

  constructor(
    readonly channels: Set<string>,
    private readonly clock: () => number,
  ) {}

  private valid<T>(schema: z.ZodType<T>, payload: unknown): T {
    const parsed = schema.safeParse(payload);
    if (parsed.success) return parsed.data;
    this.violations.push(z.prettifyError(parsed.error));
    throw new Refused('invalid_blocks');
  }

  add(channel: string, payload: unknown, extras: Partial<Posted>): Posted {
    const at = this.clock();
    const ts = `${Math.floor(at / 1000)}.${String(++this.serial).padStart(6, '0')}`;
    const content = this.valid(messageSchema, payload);
    const message = { channel, ts, at, ...content, threadTs: null, broadcast: false, visibleTo: null, ...extras };
    this.messages.push(message);
    return message;
  }

  issueTrigger(user: string): string {
    const trigger = `trigger-${++this.serial}`;
    this.triggers.set(trigger, { user, issuedAt: performance.now() });
    return trigger;
  }

  private find(channel: string | undefined, ts: string | undefined): Posted | undefined {
    return this.messages.find((each) => each.channel === channel && each.ts === ts && each.visibleTo === null);
  }

  /** A channel's or a thread's messages, in pages as short as Slack's shortest. */
  private history({ channel, ts, oldest, cursor, include_all_metadata }: Record<string, string | undefined>): object {
    const inPlace = (each: Posted): boolean => (ts ? each.threadTs === ts : each.threadTs === null || each.broadcast);
    const all = this.messages.filter(
      (each) => each.channel === channel && !each.visibleTo && inPlace(each) && Number(each.ts) > Number(oldest ?? 0),
    );
    // Slack's cursors mark a message, not a position, so newer posts do not shift them.
    const rest = ts
      ? all.filter((each) => each.ts > (cursor ?? ''))
      : all.filter((each) => !cursor || each.ts < cursor).reverse();
    const messages = rest
      .slice(0, HISTORY_PAGE)
      .map((each) => ({ ...each, metadata: include_all_metadata ? each.metadata : undefined }));
    return { messages, response_metadata: { next_cursor: rest.length > HISTORY_PAGE ? messages.at(-1)?.ts : '' } };
  }

  call(method: string, args: Record<string, string | undefined>): object {
    const content = { text: args.text, blocks: args.blocks && JSON.parse(args.blocks) };
    const { channel = '' } = args;
    if (/^(chat|conversations)\./.test(method) && !this.channels.has(channel)) throw new Refused('channel_not_found');
    switch (method) {
      case 'auth.test':
        return { team_id: TEAM, user_id: 'U0BOT', bot_id: 'B0BOT' };
      case 'chat.postMessage': {
        if (args.thread_ts && !this.find(channel, args.thread_ts)) throw new Refused('cannot_reply_to_message');
        const thread = {
          threadTs: args.thread_ts ?? null,
          broadcast: args.reply_broadcast === 'true',
          metadata: args.metadata && JSON.parse(args.metadata),
        };
        return { channel, ts: this.add(channel, content, thread).ts };
      }
      case 'chat.update': {
        const message = this.find(channel, args.ts);
        if (!message) throw new Refused('message_not_found');
        Object.assign(message, this.valid(messageSchema, content));
        return { channel, ts: message.ts };
      }
      case 'conversations.history':
      case 'conversations.replies':
        return this.history(args);
      case 'blocks.validate':
        if (args.view) this.valid(viewSchema, JSON.parse(args.view));
        else this.valid(messageSchema.pick({ blocks: true }), args.message ? JSON.parse(args.message) : content);
        return {};
      case 'views.publish':
        this.homes.set(args.user_id ?? '', this.valid(viewSchema, JSON.parse(args.view ?? '{}')).blocks);
        return {};
      case 'views.open': {
        const trigger = this.triggers.get(args.trigger_id ?? '');
        this.triggers.delete(args.trigger_id ?? '');
        if (!trigger) throw new Refused('invalid_trigger_id');
        if (performance.now() - trigger.issuedAt > ACK_DEADLINE) throw new Refused('expired_trigger_id');
        const view = this.valid(viewSchema, JSON.parse(args.view ?? '{}'));
        if (view.type !== 'modal') throw new Refused('invalid_arguments');
        this.modals.set(trigger.user, view);
        return {};
      }
      default:
        this.violations.push(`Unknown method ${method}`);
        throw new Refused('unknown_method');
    }
  }
}
