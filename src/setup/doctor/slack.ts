import type { BlocksValidateResponse, WebAPIPlatformError, WebClient } from '@slack/web-api';
import type { Config } from '../../config/config.js';
import type { SlackAccess } from '../../config/environment.js';
import type { Instant } from '../../freshness/time.js';
import { clientFor, type Grant, grantOf, lackText, NO_HISTORY } from '../../slack/client.js';
import { codeOf, isBadChannel, isBadPayload, reasonOf, SlackSetupError, setupError } from '../../slack/errors.js';
import type { Message } from '../../slack/messages/blocks.js';
import { about, type Diagnosis } from './diagnosis.js';
import { type Sample, samplesAt, testPage } from './samples.js';

export interface SlackTrial {
  config: Config;
  access: SlackAccess;
  sendTest: boolean;
  now: Instant;
}

const CHANNEL_FIXES: Record<string, string> = {
  not_in_channel: 'The bot is not in it. Type /invite @Showfresh there.',
  channel_not_found: "Slack does not know it. Copy the id from the channel's details, and /invite @Showfresh there.",
  is_archived: 'It is archived. Restore it, or name another.',
};

async function diagnoseAppToken({ transport, apiUrl }: SlackAccess): Promise<Diagnosis> {
  const say = about('Slack');
  if (!('appToken' in transport))
    return say.advice('SLACK_SIGNING_SECRET can be tried only by a command in Slack, with the bot running.');
  try {
    await clientFor(transport.appToken, apiUrl).apps.connections.open();
    return say.ok('SLACK_APP_TOKEN can open a socket');
  } catch (error) {
    return say.failed(`${setupError('SLACK_APP_TOKEN', error).message} It needs the scope connections:write.`);
  }
}

/** Reading one message shows whether the bot is in a channel, with no scope beyond the manifest's. */
async function diagnoseChannel(client: WebClient, channel: string, test: Message | null): Promise<Diagnosis> {
  const say = about(`channel ${channel}`);
  try {
    if (test) await client.chat.postMessage({ channel, ...test, unfurl_links: false });
    else await client.conversations.history({ channel, limit: 1 });
    return say.ok(test ? 'A test page is posted' : 'The bot is in it');
  } catch (error) {
    if (!test && codeOf(error) === 'missing_scope')
      return say.advice(
        'Without the history scopes, only a post can try it. --send-test posts in the channels for pages.',
      );
    return say.failed(
      CHANNEL_FIXES[codeOf(error)] ??
        `${isBadChannel(error) ? 'It refuses the bot' : 'Slack answered'}: ${reasonOf(error)}.`,
    );
  }
}

/** Null if Slack takes it. */
async function objectionTo(client: WebClient, { payload }: Sample): Promise<string | null> {
  const answer: BlocksValidateResponse = await client.blocks.validate(payload).catch((error: WebAPIPlatformError) => {
    if (isBadPayload(error) || 'errors' in (error.data ?? {})) return error.data;
    throw error;
  });
  const details = (answer.errors ?? []).map(({ message, pointer }) => `${message} at ${pointer}`);
  return answer.ok && details.length === 0
    ? null
    : details.slice(0, 3).join('; ') || (answer.error ?? 'no reason given');
}

async function diagnoseMessages(client: WebClient, samples: readonly Sample[]): Promise<Diagnosis[]> {
  const say = about('messages');
  const diagnoses: Diagnosis[] = [];
  try {
    for (const sample of samples) {
      const objection = await objectionTo(client, sample);
      if (objection && sample.optional)
        diagnoses.push(say.advice(`Slack refuses ${sample.name}, so a plainer form will be sent.`));
      else if (objection)
        diagnoses.push(
          say.failed(
            `Slack refuses ${sample.name} (${objection}). That is a fault in Showfresh: upgrade it, or report this line.`,
          ),
        );
    }
  } catch (error) {
    return [
      ...diagnoses,
      say.advice(`Slack would not validate them (${reasonOf(error)}). --send-test tries a page for real.`),
    ];
  }
  return [say.ok(`Slack accepts ${samples.length - diagnoses.length} of ${samples.length} kinds`), ...diagnoses];
}

function scopeDiagnoses({ workspace, missing, readsHistory }: Grant): Diagnosis[] {
  const say = about('Slack');
  return [
    say.ok(`SLACK_BOT_TOKEN is good for ${workspace}`),
    ...(missing.length > 0 ? [say.failed(lackText(missing))] : []),
    ...(readsHistory ? [] : [say.advice(`${NO_HISTORY}. Add it, and reinstall the app.`)]),
  ];
}

export async function diagnoseSlack({ config, access, sendTest, now }: SlackTrial): Promise<Diagnosis[]> {
  const { slack } = config;
  const client = clientFor(access.botToken, access.apiUrl);
  const grant = await grantOf(client).catch((error: unknown) => {
    if (error instanceof SlackSetupError) return about('Slack').failed(error.message);
    throw error;
  });
  if ('level' in grant) return [grant];
  const diagnoses = [...scopeDiagnoses(grant), await diagnoseAppToken(access)];
  if (!slack) return diagnoses;
  const paged = new Set([slack.alerts, ...config.feeds.flatMap(({ channel }) => channel ?? [])]);
  for (const channel of new Set([...paged, slack.digest, slack.report, slack.fallback ?? slack.alerts])) {
    diagnoses.push(
      await diagnoseChannel(client, channel, sendTest && paged.has(channel) ? testPage(now, config.timezone) : null),
    );
  }
  // Slack is asked many times in a row here, and nothing is posted, so a rate limit is waited out.
  const patient = clientFor(access.botToken, access.apiUrl, {
    rejectRateLimitedCalls: false,
    retryConfig: { retries: 2 },
  });
  return [...diagnoses, ...(await diagnoseMessages(patient, samplesAt(now, config, slack.command)))];
}
