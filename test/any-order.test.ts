import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../src/freshness/time.js';
import { incidentsSince } from '../src/store/incidents.js';
import { eventsOf, type Incident } from '../src/triage/incident.js';
import type { Flag } from '../src/triage/strikes.js';
import { onRealPostgres } from './support/database.js';
import { at, manyShows } from './support/files.js';
import { controls, useWorld, type World } from './support/world.js';

const start = useWorld();
const PHASE_BEGINS = at('03-29 00:00');

const step = fc.oneof(
  { weight: 8, arbitrary: fc.record({ sweepAfter: fc.constantFrom(10, 10, 30, 70, 250, 250, 1500) }) },
  { weight: 3, arbitrary: fc.record({ rows: fc.subarray([0, 1, 2], { minLength: 1 }), ago: fc.constantFrom(0, 45) }) },
  {
    weight: 3,
    arbitrary: fc.record({
      message: fc.nat(30),
      control: fc.nat(30),
      outcome: fc.constantFrom('fixed', 'false_alarm'),
    }),
  },
  { weight: 3, arbitrary: fc.record({ upset: fc.constantFrom('restart', 'slack', 'table') }) },
);

async function perform(world: World, action: typeof step extends fc.Arbitrary<infer T> ? T : never, down: Set<string>) {
  if ('sweepAfter' in action) {
    world.now += action.sweepAfter * MINUTE;
    await world.step();
  } else if ('rows' in action) {
    if (!down.has('table'))
      for (const show of action.rows) await world.row(`show-${show}`, world.now - action.ago * MINUTE);
  } else if ('message' in action) {
    // Messages in threads are never edited, so their buttons make late clicks.
    const pages = world.messages.filter((each) => controls(each).some(({ label }) => label === 'Check now'));
    const message = pages[action.message % pages.length];
    const label = message && controls(message)[action.control % controls(message).length].label;
    if (label === 'Close') await world.fill(message, label, { outcome: action.outcome });
    else if (label) await world.press(message, label);
  } else if (action.upset === 'restart') await world.restart();
  else {
    if (!down.delete(action.upset)) down.add(action.upset);
    if (action.upset === 'table') {
      await world.database.run(`alter table raw.${down.has('table') ? 'rows rename to away' : 'away rename to rows'}`);
    }
  }
}

/** The rules of paging, said again from the outside. */
function expectPagesAllowed(incident: Incident) {
  const inPhase = [0, 0];
  let previous = eventsOf(incident, 'page')[0];
  expect(previous.reason).toBe('opened');
  for (const page of eventsOf(incident, 'page')) {
    const between = incident.events.filter(({ id }) => id > previous.id && id < page.id);
    const answer = between.findLast(({ kind }) => ['acknowledged', 'snoozed', 'closed'].includes(kind));
    const phase = Number(page.at >= PHASE_BEGINS);
    if (page === previous) inPhase[phase]++;
    else if (page.reason === 'reopened') {
      const recoveries = eventsOf(incident, 'ended').filter(({ id }) => id < page.id);
      expect(page.at - Number(recoveries.at(-1)?.at)).toBeLessThanOrEqual(30 * MINUTE);
      inPhase[phase]++;
    } else if (page.reason === 'blind' && !answer) expect(incident.kind).toBe('stale');
    else if (answer) expect(page.at).toBeGreaterThanOrEqual(answer.kind === 'snoozed' ? answer.until : answer.at + DAY);
    else {
      expect(page.at - (previous.deliveredAt ?? Infinity)).toBeGreaterThanOrEqual(4 * HOUR);
      expect(++inPhase[phase]).toBeLessThanOrEqual(3);
    }
    previous = page;
  }
  expect(eventsOf(incident, 'escalated').length).toBeLessThanOrEqual(1);
}

test.each(onRealPostgres ? [1, 2, 3, 4, 5, 6, 7, 8] : [1, 2])(
  'no order of sweeps, clicks and restarts breaks the rules (seed %i)',
  async (seed) => {
    const config = { paging: { escalate_to: 'S0ONCALL' } };
    const world = await start('03-26 08:00', { shows: manyShows(3), feed: { expect: '1h' }, config });
    const down = new Set<string>();
    world.slack.interfere = (method) => (down.has('slack') && method.startsWith('chat.') ? { status: 503 } : null);
    for (const action of fc.sample(step, { seed, numRuns: 90 })) {
      await perform(world, action, down);
      const open = await world.store.query('select show from showfresh.incident_checks where ended_at is null');
      expect(new Set(open.map(({ show }) => show)).size).toBe(open.length);
    }
    await world.database.run('drop table if exists raw.away');
    down.delete('slack');
    await world.run('10m');

    const incidents = await incidentsSince(world.store, 0, null);
    expect(incidents).not.toEqual([]);
    incidents.forEach(expectPagesAllowed);
    expect(world.pages.filter(({ text }) => !text.startsWith('Buggy'))).toHaveLength(incidents.length);

    const delivered = incidents
      .flatMap((each) => eventsOf(each, 'page'))
      .filter(({ deliveredAt }) => deliveredAt !== null);
    const repeats = world.messages.filter(
      ({ threadTs, blocks }) => threadTs && JSON.stringify(blocks).includes(':bell:'),
    );
    expect(repeats).toHaveLength(delivered.filter(({ reason }) => reason !== 'opened').length);
    for (const { show, strikes } of await world.store.query<Flag>('select show, strikes from showfresh.flags')) {
      const own = delivered.filter(({ checks }) => checks.some((check) => check.show === show)).map((page) => page.at);
      expect(own).toEqual(expect.arrayContaining(strikes.map((strike) => strike.at)));
    }
  },
);
