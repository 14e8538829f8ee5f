import { setTimeout as sleep } from 'node:timers/promises';
import type { App, BlockAction, RespondFn, SlackViewAction } from '@slack/bolt';
import type { Logger } from 'pino';
import { type Duration, SECOND } from '../freshness/time.js';
import { clearFlagsByHand } from '../monitor/flags.js';
import type { Monitor } from '../monitor/monitor.js';
import { overviewOf } from '../monitor/reports/status.js';
import { OUTCOMES } from '../triage/incident.js';
import { answer, readAsked } from './answers.js';
import { OUTSIDER, pressAction, pressCheckNow } from './clicks.js';
import { ACTIONS, type Message, say } from './messages/blocks.js';
import { clearFlagModal, closeModal, homeView } from './messages/views.js';

export interface Listening {
  monitor: Monitor;
  log: Logger;
  /** The workspace in which the bot is installed. */
  teamId: string;
  /** Called when the outbox may have something new. */
  deliver(): void;
}

interface Click {
  value: string;
  user: string;
  triggerId: string;
  fromHome: boolean;
  /** On a repeat in the thread, which is never edited. */
  fromReply: boolean;
  respond: RespondFn;
  ack(): Promise<void>;
}

/** Marks a form opened from the Home tab, which must be redrawn afterwards. */
const FROM_HOME = ' home';
/** Slack gives up on a form after three seconds. */
const FORM_WAITS: Duration = 1.5 * SECOND;
const FAILED =
  'Showfresh could not do that, so assume that nothing is known or changed. Try again; its log has the reason.';
const DELAYED = 'Your answer is saved, and will show as soon as Showfresh can apply it.';

function privately(respond: RespondFn, message: Message): Promise<unknown> {
  return respond({ ...message, response_type: 'ephemeral', replace_original: false });
}

export function listen(app: App, { monitor, log, teamId, deliver }: Listening): void {
  // In a shared channel, `team` is the installing workspace for everyone; only the user's own tells outsiders apart.
  const isOutsider = ({ user }: BlockAction | SlackViewAction): boolean =>
    ![teamId, ...monitor.slack.teams].includes(user.team_id ?? '');
  const failed = (error: unknown, notice: string = FAILED): string => {
    log.error({ err: error }, 'A Slack request failed');
    return notice;
  };
  const publishHome = async (user: string, notice: string | null): Promise<void> => {
    const view = homeView(await overviewOf(monitor, { feed: null, show: null }), notice, monitor.slack.command);
    await app.client.views.publish({ user_id: user, view });
  };

  /** @param ackWhen An answer to a page is acked by its handler, once it is stored. If it is not, Slack shows the presser an error. */
  function onClick(
    actionId: string,
    ackWhen: 'first' | 'stored',
    handle: (click: Click) => Promise<string | null>,
  ): void {
    app.action<BlockAction>(actionId, async ({ ack, body, action, respond }) => {
      let stored = false;
      if (ackWhen === 'first' || isOutsider(body)) await ack();
      const value =
        (action.type === 'static_select' ? action.selected_option.value : action.type === 'button' && action.value) ||
        '';
      const click = {
        value,
        user: body.user.id,
        triggerId: body.trigger_id,
        fromHome: body.view?.type === 'home',
        fromReply: Boolean(body.message?.thread_ts && body.message.thread_ts !== body.message.ts),
        respond,
        ack: () => {
          stored = true;
          return ack();
        },
      };
      const notice = isOutsider(body)
        ? OUTSIDER
        : await handle(click).catch((error) => failed(error, stored ? DELAYED : FAILED));
      deliver();
      if (click.fromHome) await publishHome(click.user, notice);
      else if (notice) await privately(respond, say(notice));
    });
  }

  /**
   * What went wrong is shown in the form, under the named field.
   * @param handle Calls `stored` once the answer cannot be lost. The form then closes in time, even if the store is busy.
   */
  function onSubmit(
    callbackId: string,
    field: string,
    handle: (body: SlackViewAction, stored: () => Promise<void>) => Promise<string | null>,
  ): void {
    app.view(callbackId, async ({ ack, body }) => {
      let isStored = false;
      const stored = async (): Promise<void> => {
        isStored = true;
      };
      const handled = isOutsider(body)
        ? OUTSIDER
        : handle(body, stored).catch((error) => failed(error, isStored ? DELAYED : FAILED));
      const outOfTime = sleep(FORM_WAITS, null, { ref: false }).then(() => (isStored ? null : handled));
      const problem = await Promise.race([handled, outOfTime]);
      // A form shows plain text, so Slack's tokens give way to their labels.
      const shown = problem?.replace(/ by <@\w+>/g, '').replace(/<[^<>|]*\|([^<>]*)>/g, '$1');
      await (shown ? ack({ response_action: 'errors', errors: { [field]: shown } }) : ack());
      await handled;
      deliver();
      if (body.view.private_metadata.endsWith(FROM_HOME)) await publishHome(body.user.id, null);
    });
  }

  // Slack sends only this app's own command, whatever the manifest calls it.
  app.command(/^\//, async ({ ack, command, respond }) => {
    await ack();
    const asked = { text: command.text, page: 0 };
    await privately(
      respond,
      await answer(monitor, asked, command.user_id, 'private').catch((error) => say(failed(error))),
    );
    deliver();
  });
  onClick(ACTIONS.more, 'first', async ({ value, user, respond }) => {
    await privately(respond, await answer(monitor, readAsked(value), user, 'private'));
    return null;
  });
  onClick(ACTIONS.share, 'first', async ({ value, user, respond }) => {
    const message = await answer(monitor, readAsked(value), user, 'channel');
    await respond({ ...message, response_type: 'in_channel', replace_original: false });
    return null;
  });

  onClick(ACTIONS.acknowledge, 'stored', async ({ value, user, fromReply, ack }) => {
    const refusal = await pressAction(monitor, Number(value), { kind: 'acknowledge' }, user, ack);
    return refusal ?? (fromReply ? 'Acknowledged. The first message of the thread shows it.' : null);
  });
  onClick(ACTIONS.snooze, 'stored', async ({ value, user, fromReply, ack }) => {
    const [id = 0, length = 0] = value.split(' ').map(Number);
    const refusal = await pressAction(monitor, id, { kind: 'snooze', length }, user, ack);
    return refusal ?? (fromReply ? 'Snoozed. The first message of the thread says until when.' : null);
  });
  onClick(ACTIONS.checkNow, 'first', ({ value, user }) => pressCheckNow(monitor, Number(value), user));
  onClick(ACTIONS.close, 'first', async ({ value, triggerId, fromHome }) => {
    await app.client.views.open({ trigger_id: triggerId, view: closeModal(fromHome ? value + FROM_HOME : value) });
    return null;
  });
  onSubmit(ACTIONS.close, 'outcome', async ({ view, user }, stored) => {
    const { outcome: picked, note: typed } = view.state.values;
    const outcome = OUTCOMES.find((each) => each === picked?.outcome?.selected_option?.value);
    if (!outcome) return 'Choose an outcome.';
    const note = typed?.note?.value?.trim() ?? '';
    return pressAction(
      monitor,
      Number.parseInt(view.private_metadata, 10),
      { kind: 'close', outcome, note },
      user.id,
      stored,
    );
  });

  onClick(ACTIONS.clearFlag, 'first', async ({ value, triggerId }) => {
    await app.client.views.open({ trigger_id: triggerId, view: clearFlagModal(value) });
    return null;
  });
  onSubmit(ACTIONS.clearFlag, 'reason', async ({ view, user }) => {
    const reason = view.state.values.reason?.reason?.value?.trim();
    if (!reason) return 'Give a reason.';
    const cleared = await clearFlagsByHand(monitor, view.private_metadata.split(' ').map(Number), user.id, reason);
    return cleared.length > 0 ? null : 'That flag has already been cleared.';
  });

  app.event('app_home_opened', async ({ event }) => {
    if (event.tab === 'home') await publishHome(event.user, null);
  });
  app.error(async (error) => void failed(error));
}
