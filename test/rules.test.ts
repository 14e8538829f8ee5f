import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readEditions } from '../src/config/editions.js';
import { expectation } from '../src/config/expect-schema.js';
import { phaseAt, planOf } from '../src/freshness/plan.js';
import { DAY, HOUR, MINUTE } from '../src/freshness/time.js';
import { verdictOf } from '../src/freshness/verdict.js';
import { readTimeRange } from '../src/input/values.js';
import { at, EXPO } from './support/files.js';

fc.configureGlobal({ seed: 2, numRuns: 600 });

function plan(expected: unknown, rule: object = {}, show: object = {}) {
  const { editions } = readEditions([{ values: { ...EXPO, ...show }, locate: () => expect.unreachable() }], 'UTC');
  const base = { expect: expectation.parse(expected), hours: null, days: null, starts: 'on_sale' as const };
  return planOf({ ...base, ...rule }, editions[0], 'UTC');
}

function judge(
  laidOut: ReturnType<typeof plan>,
  last: string | number | null,
  now: string | number,
  { loads = [] as string[], log = false, every = null as number | null } = {},
) {
  const instant = (time: string | number) => (typeof time === 'string' ? at(time) : time);
  const reading = {
    lastEventAt: last === null ? null : instant(last),
    dateOnly: false,
    futureRows: 0,
    postdatedRows: 0,
  };
  return verdictOf(laidOut, reading, { times: loads.map(at), from: log ? 'log' : 'rows' }, every, instant(now));
}

describe('the standard ladder', () => {
  test.each([
    [181, 7 * DAY],
    [180, 48 * HOUR],
    [61, 48 * HOUR],
    [60, 12 * HOUR],
    [15, 12 * HOUR],
    [14, 2 * HOUR],
    [-2, 2 * HOUR],
  ])('%i days out', (days, window) => {
    const now = at('04-12 12:00') - days * DAY;
    expect(judge(plan('standard'), now, now)).toMatchObject({ status: 'fresh', window });
  });

  test('stale means strictly older than the window', () => {
    expect(judge(plan('standard'), '03-01 00:00', '03-01 12:00').status).toBe('fresh');
    expect(judge(plan('standard'), '03-01 00:00', '03-01 12:00:00.001').status).toBe('stale');
  });

  test('a new rung starts its own clock, at midnight in the venue', () => {
    const chicago = plan('standard', {}, { timezone: 'America/Chicago' });
    expect(judge(chicago, '03-29 01:00', '03-29 05:01')).toMatchObject({ status: 'fresh', dueAt: at('03-29 07:00') });
  });

  test("the earlier rung's deadline stands if it comes first", () => {
    const verdict = judge(plan('standard'), '03-28 13:00', '03-29 01:01');
    expect(verdict).toMatchObject({ status: 'stale', dueAt: at('03-29 01:00'), window: 12 * HOUR });
    expect(judge(plan('standard'), '03-28 13:00', '03-29 02:01').window).toBe(2 * HOUR);
  });

  test('a deadline after the close never comes', () => {
    expect(judge(plan('standard'), '04-14 23:00', '04-14 23:30')).toMatchObject({ status: 'fresh', dueAt: null });
  });
});

describe('when nothing is expected', () => {
  test('before sales open, and then the clock starts', () => {
    const selling = plan('6h', {}, { on_sale: '2027-02-01' });
    expect(judge(selling, '01-01 00:00', '01-31 23:00').idle).toEqual({
      reason: 'before_sale',
      until: at('02-01 00:00'),
    });
    expect(judge(selling, '01-01 00:00', '02-01 06:00').status).toBe('fresh');
    expect(judge(selling, null, '02-01 06:00').status).toBe('idle');
    expect(judge(selling, null, '02-01 06:01')).toMatchObject({ status: 'stale', cause: 'no_rows' });
  });

  test('starts: always ignores on_sale', () => {
    const always = plan('6h', { starts: 'always' }, { on_sale: '2027-02-01' });
    expect(judge(always, '01-01 00:00', '01-31 23:00').status).toBe('stale');
  });

  test("with no rows, a ladder's opening rung is idle and a flat window is stale", () => {
    expect(judge(plan('standard'), null, '2026-09-01 00:00').status).toBe('idle');
    expect(judge(plan('standard'), null, '03-01 00:00').status).toBe('stale');
    expect(judge(plan('7d'), null, '2026-09-01 00:00')).toMatchObject({ status: 'stale', cause: 'no_rows' });
  });

  test('a rung of none wipes the slate', () => {
    const ladder = plan([{ within: '1h' }, { from: '10', within: 'none' }, { from: '5', within: '3h' }]);
    expect(judge(ladder, '03-01 00:00', '04-01 23:00').status).toBe('stale');
    expect(judge(ladder, '03-01 00:00', '04-03 00:00').idle).toEqual({ reason: 'no_rung', until: at('04-07 00:00') });
    expect(judge(ladder, '03-01 00:00', '04-07 01:00')).toMatchObject({ status: 'fresh', dueAt: at('04-07 03:00') });
  });
});

test('warn comes before stale, and alone it never goes stale', () => {
  const both = plan([{ within: '12h', warn: '8h' }]);
  expect(['08:00', '08:01', '12:01'].map((time) => judge(both, '03-01 00:00', `03-01 ${time}`).status)).toEqual([
    'fresh',
    'warning',
    'stale',
  ]);
  expect(judge(plan([{ warn: '8h' }]), '01-01 00:00', '03-01 00:00')).toMatchObject({ status: 'warning', dueAt: null });
});

test('a dead feed does not turn fresh when a rung that only warns, or does not warn, begins', () => {
  const warnOnly = plan([{ within: '12h' }, { from: '14', warn: '2h' }]);
  expect(judge(warnOnly, '03-01 00:00', '03-29 01:00').status).toBe('warning');
  const noWarn = plan([
    { within: '9d', warn: '1d' },
    { from: '14', within: '2h' },
  ]);
  expect(judge(noWarn, '03-25 00:00', '03-29 01:00').status).toBe('warning');
});

test('an empty load log, or a dead loader under a rung that only warns, is stale', () => {
  const log = { log: true, every: 15 * MINUTE };
  expect(judge(plan('standard'), '2026-09-01 00:00', '2026-09-01 01:00', log).cause).toBe('loader');
  expect(judge(plan([{ warn: '2h' }]), '03-01 00:00', '03-01 00:40', { ...log, loads: ['03-01 00:00'] }).cause).toBe(
    'loader',
  );
});

test('doors that shut after midnight are watched on the last night too', () => {
  const gala = plan('15m', { hours: 'doors' }, { doors: '20:00-03:00' });
  expect(judge(gala, '04-14 23:50', '04-15 00:06').status).toBe('stale');
});

describe('open hours', () => {
  const scans = plan([{ from: '0', within: '15m' }], { hours: 'doors' }, { doors: '09:00-18:00' });

  test('no scans yet: idle a month out, not stale at 09:10, stale at 09:16', () => {
    expect(judge(scans, null, '03-12 12:00').status).toBe('idle');
    expect(judge(scans, null, '04-12 09:10').status).toBe('idle');
    expect(judge(scans, null, '04-12 09:16')).toMatchObject({ status: 'stale', cause: 'no_rows' });
  });

  test('a hall that has shut is not late at night', () => {
    const statuses = ['04-12 23:00', '04-13 09:05', '04-13 09:16'].map(
      (now) => judge(scans, '04-12 17:58', now).status,
    );
    expect(statuses).toEqual(['fresh', 'fresh', 'stale']);
    expect(judge(scans, '04-12 12:00', '04-12 23:00').status).toBe('stale');
  });

  test('each show day may have its own doors', () => {
    const late = plan('15m', { hours: 'doors' }, { doors: '09:00-18:00, 11:00-18:00, 09:00-12:00' });
    expect(judge(late, '04-12 18:00', '04-12 19:00').dueAt).toBe(at('04-13 11:15'));
  });

  test('Friday 16:00 plus eight working hours is Monday 16:00', () => {
    const office = plan('8h', { hours: readTimeRange('09:00-17:00'), days: [0, 1, 2, 3, 4] });
    expect(judge(office, '03-05 16:00', '03-06 12:00').dueAt).toBe(at('03-08 16:00'));
  });
});

describe('causes', () => {
  test.each([
    ['source', ['03-01 13:55']],
    ['loader', ['03-01 00:00']],
    [null, []],
  ])('%s', (cause, loads) => {
    expect(judge(plan('12h'), '03-01 00:00', '03-01 14:00', { loads })).toMatchObject({ status: 'stale', cause });
  });

  test('two missed loads in a log are stale while the window is open; without a log they are not', () => {
    const loads = { loads: ['03-01 01:00'], every: 15 * MINUTE };
    expect(judge(plan('12h'), '03-01 00:00', '03-01 01:30', { ...loads, log: true }).status).toBe('fresh');
    expect(judge(plan('12h'), '03-01 00:00', '03-01 01:31', { ...loads, log: true })).toMatchObject({
      status: 'stale',
      cause: 'loader',
    });
    expect(judge(plan('12h'), '03-01 00:00', '03-01 11:00', loads).status).toBe('fresh');
  });
});

test('phases begin at 60 and 14 days, at each tighter rung and on each show day', () => {
  const ladder = plan([{ within: '2d' }, { from: '30', within: '1d' }, { from: '20', within: '3d' }]);
  const starts = [at('01-01 00:00')];
  while (starts.length < 8) starts.push(phaseAt(ladder, starts.at(-1) as number).until);
  expect(starts.slice(1).map((start) => (at('04-12 00:00') - start) / DAY)).toEqual([60, 30, 14, 0, -1, -2, -3]);
});

describe('for any rule', () => {
  const window = fc.integer({ min: 1, max: 200 }).map((hours) => `${hours}h`);
  const rungs = fc.uniqueArray(
    fc.record({
      from: fc.integer({ min: -2, max: 30 }).map(String),
      within: fc.oneof(window, window, fc.constant('none')),
    }),
    { minLength: 1, maxLength: 4, selector: ({ from }) => from },
  );
  const plans = fc
    .tuple(
      fc.oneof(window, fc.constant('standard'), rungs),
      fc.constantFrom(
        {},
        { hours: readTimeRange('08:00-22:00') },
        { hours: readTimeRange('20:00-02:00'), days: [4, 5] },
      ),
      fc.constantFrom({}, { on_sale: '2027-03-20' }, { timezone: 'Europe/London' }, { timezone: 'America/New_York' }),
    )
    .map((parts) => plan(...parts));
  const times = fc
    .array(fc.integer({ min: at('03-05 00:00'), max: at('04-14 20:00') }), { minLength: 3, maxLength: 3 })
    .map((list) => list.sort((a, b) => a - b));

  test('dueAt is exactly when it turns stale', () => {
    fc.assert(
      fc.property(plans, times, (laidOut, [last, now]) => {
        const { dueAt, status } = judge(laidOut, last, now);
        if (dueAt === null) return void expect(status).not.toBe('stale');
        expect(judge(laidOut, last, dueAt).status).not.toBe('stale');
        expect(judge(laidOut, last, dueAt + 1).status).toBe('stale');
      }),
    );
  });

  test('a newer row never makes it stale, and no rows is never fresh', () => {
    fc.assert(
      fc.property(plans, times, (laidOut, [older, newer, now]) => {
        if (judge(laidOut, newer, now).status === 'stale') expect(judge(laidOut, older, now).status).toBe('stale');
        expect(judge(laidOut, null, now).status).not.toBe('fresh');
      }),
    );
  });

  test('adding open time and measuring it agree', () => {
    fc.assert(
      fc.property(plans, times, fc.integer({ min: 1, max: 5 * DAY }), ({ hours }, [from], duration) => {
        expect(hours.between(from, hours.add(from, duration))).toBe(duration);
      }),
    );
  });
});
