import type { Block, Element } from './block-kit.js';
import type { StandIn } from './stand-in.js';
import { type Posted, TEAM } from './workspace.js';

/** Somebody using the stand-in. Each method resolves when the bot acks, which may be before it answers. */
export class Person {
  constructor(
    private readonly slack: StandIn,
    readonly id: string,
    private readonly team: string = TEAM,
  ) {}

  private get interaction(): Record<string, unknown> {
    const trigger = this.slack.workspace.issueTrigger(this.id);
    return { team: { id: TEAM }, user: { id: this.id, team_id: this.team }, trigger_id: trigger };
  }

  async type(channel: string, line: string): Promise<void> {
    const [, command = '', text = ''] = /^\s*(\S*)\s*(.*)$/s.exec(line) ?? [];
    if (command !== this.slack.command) throw new Error(`This stand-in knows one command: ${this.slack.command}`);
    await this.slack.deliver('slash_commands', {
      command,
      trigger_id: this.slack.workspace.issueTrigger(this.id),
      text: text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
      team_id: TEAM,
      channel_id: channel,
      user_id: this.id,
      response_url: this.slack.issueResponseUrl(this.id, channel),
    });
  }

  /**
   * @param message Null for the Home tab.
   * @param value A button's value, or that of an option in a menu.
   */
  async press(message: Posted | null, actionId: string, value: string): Promise<void> {
    const blocks: Block[] = message?.blocks ?? this.slack.workspace.homes.get(this.id) ?? [];
    const has = (each: Element): boolean =>
      each.type === 'static_select'
        ? each.options.some((option) => option.value === value)
        : 'value' in each && each.value === value;
    const element = blocks
      .flatMap((block) => (block.type === 'actions' ? block.elements : []))
      .find((each) => each.action_id === actionId && has(each));
    if (!element) throw new Error('That button is no longer there');
    const chosen = element.type === 'static_select' ? { selected_option: { value } } : { value };
    const surface = message
      ? {
          container: { type: 'message', message_ts: message.ts, is_ephemeral: message.visibleTo !== null },
          channel: { id: message.channel },
          message: { ts: message.ts, thread_ts: message.threadTs ?? undefined },
          response_url: this.slack.issueResponseUrl(this.id, message.channel),
        }
      : { container: { type: 'view' }, view: { type: 'home', blocks } };
    const actions = [{ type: element.type, action_id: actionId, block_id: 'actions', ...chosen }];
    await this.slack.deliver('interactive', { type: 'block_actions', ...this.interaction, ...surface, actions });
  }

  /** Submits the open form, with a value for each block id. Gives the errors shown, if it stays open. */
  async submit(typed: Record<string, string | undefined>): Promise<Record<string, string> | null> {
    const { modals } = this.slack.workspace;
    const modal = modals.get(this.id);
    if (!modal) throw new Error('No form is open');
    const values: Record<string, object> = {};
    for (const block of modal.blocks) {
      if (block.type !== 'input') continue;
      const { block_id: id = '', element, optional } = block;
      const value = typed[id] || null;
      if (!value && !optional) return { [id]: 'Please complete this required field.' };
      const state = element.type === 'radio_buttons' ? { selected_option: value && { value } } : { value };
      values[id] = { [element.action_id]: { type: element.type, ...state } };
    }
    const view = { ...modal, team_id: TEAM, state: { values } };
    const ack = await this.slack.deliver('interactive', { type: 'view_submission', ...this.interaction, view });
    const errors = (ack as { errors?: Record<string, string> } | null)?.errors ?? null;
    if (!errors) modals.delete(this.id);
    return errors;
  }

  async openHome(): Promise<void> {
    const event = { type: 'app_home_opened', user: this.id, channel: 'D0HOME', tab: 'home' };
    await this.slack.deliver('events_api', { type: 'event_callback', team_id: TEAM, event });
  }
}
