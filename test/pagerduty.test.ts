import { expect, test } from 'vitest';
import { z } from 'zod';
import { iso } from '../src/freshness/time.js';
import { service } from './support/service.js';
import { read, useWorld } from './support/world.js';

const start = useWorld();

const base = { routing_key: z.literal('routing-key'), dedup_key: z.string().min(1).max(255) };
const eventSchema = z.discriminatedUnion('event_action', [
  z.object({
    ...base,
    event_action: z.literal('trigger'),
    payload: z.object({
      summary: z.string().min(1).max(1024),
      source: z.string().min(1),
      severity: z.literal('critical'),
    }),
  }),
  z.strictObject({ ...base, event_action: z.enum(['acknowledge', 'resolve']) }),
]);

/** The bot beside a small stand-in for PagerDuty, which keeps an incident for each time a key is triggered anew. */
async function withPagerDuty() {
  const pager = {
    events: [] as z.infer<typeof eventSchema>[],
    incidents: [] as Record<string, unknown>[],
    down: false,
  };
  const url = await service((request, body) => {
    if (pager.down) return [503];
    if (request.method === 'GET') {
      if (request.headers.authorization !== 'Token token=api-token') return [401];
      const key = new URL(request.url as string, url).searchParams.get('incident_key');
      return [200, { incidents: pager.incidents.filter((incident) => incident.key === key) }];
    }
    const event = eventSchema.safeParse(JSON.parse(body)).data;
    if (!event) return [400];
    pager.events.push(event);
    const open = pager.incidents.find(({ key, status }) => key === event.dedup_key && status !== 'resolved');
    if (event.event_action === 'trigger' && !open) pager.incidents.push({ key: event.dedup_key, status: 'triggered' });
    if (event.event_action !== 'trigger' && open) {
      const status = event.event_action === 'resolve' ? 'resolved' : 'acknowledged';
      Object.assign(open, { status, acknowledgements: [], last_status_change_by: { type: 'service_reference' } });
    }
    return [202];
  });
  const pagerduty = {
    routing_key: 'routing-key',
    events_url: `${url}/v2/enqueue`,
    api_token: 'api-token',
    api_url: url,
  };
  const world = await start('03-01 08:00', {
    config: { pagerduty, paging: { escalate_to: 'S0ONCALL' }, check_every: '30m' },
  });
  return { world, pager, actions: () => pager.events.splice(0).map((event) => event.event_action) };
}

const PERSON = { type: 'user_reference', summary: 'On-call <phone>' };

test('a page, its acknowledgement and its recovery are forwarded under one key', async () => {
  const { world, pager, actions } = await withPagerDuty();
  await world.step();
  expect(pager.events).toMatchObject([
    { payload: { summary: expect.stringContaining('Spring Expo 2027, 42 days to open') } },
  ]);
  await world.press(world.pages[0], 'Acknowledge');
  await world.row();
  await world.run('30m');
  expect(new Set(pager.events.map((event) => event.dedup_key)).size).toBe(1);
  expect(actions()).toEqual(['trigger', 'acknowledge', 'resolve']);
});

test('an acknowledgement there comes back: no escalation, no strike, and it rings again when that lapses', async () => {
  const { world, pager, actions } = await withPagerDuty();
  await world.step();
  Object.assign(pager.incidents[0], {
    status: 'acknowledged',
    acknowledgements: [{ at: iso(world.now), acknowledger: PERSON }],
  });
  await world.run('23h');
  expect(read(world.pages[0])).toContain('Acknowledged by On-call &lt;phone&gt; in PagerDuty');
  expect([world.news().length, actions()]).toEqual([1, ['trigger']]);
  await world.run('2h');
  expect(actions()).toEqual(['resolve', 'trigger']);
  expect(pager.incidents.map(({ status }) => status)).toEqual(['resolved', 'triggered']);
  expect(read(world.pages[0])).toContain('Acknowledge\n');
});

test('resolving it by hand there is an answer, but only to the page that it followed', async () => {
  const { world, pager } = await withPagerDuty();
  await world.step();
  Object.assign(pager.incidents[0], {
    status: 'resolved',
    last_status_change_at: iso(world.now),
    last_status_change_by: PERSON,
  });
  await world.run('26h');
  expect(world.news().map((line) => /Stale|lapsed|Escalated/.exec(line)?.[0])).toEqual([
    'Stale',
    'lapsed',
    'Escalated',
  ]);
});

test('after an outage the pager rings once for a check that flapped, and planned work quiets it', async () => {
  const { world, pager, actions } = await withPagerDuty();
  pager.down = true;
  await world.step();
  for (const _ of [1, 2, 3]) {
    await world.row('expo', world.now - 11.25 * 3_600_000);
    await world.run('1h');
  }
  pager.down = false;
  world.logged.length = 0;
  await world.run('30m');
  await world.ask('snooze expo 4h vendor upgrade');
  expect(actions()).toEqual(['resolve', 'trigger', 'acknowledge']);
});

test('either service may be down without holding up the other', async () => {
  const { world, pager, actions } = await withPagerDuty();
  pager.down = true;
  await world.run('1h');
  expect(world.pages).toHaveLength(1);
  expect((await world.fetch('/healthz')).body).toContain('PagerDuty answered 503');
  world.logged.length = 0;
  pager.down = false;
  world.slack.interfere = () => ({ status: 503 });
  await world.run('30m');
  await world.row();
  await world.run('30m');
  expect(actions()).toEqual(['trigger', 'resolve']);
});
