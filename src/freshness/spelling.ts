import { type Expectation, type Rule, type Rung, STANDARD } from './expectation.js';
import { DAY, type Duration, HOUR, iso, MINUTE, SECOND, WEEKDAYS } from './time.js';

// Rules as they are written in the config, for people to paste.

function spellDuration(duration: Duration): string {
  if (duration % DAY === 0 && duration > 2 * DAY) return `${duration / DAY}d`;
  const parts = { h: duration / HOUR, m: (duration % HOUR) / MINUTE, s: (duration % MINUTE) / SECOND };
  return Object.entries(parts)
    .flatMap(([unit, count]) => (count >= 1 ? `${Math.floor(count)}${unit}` : []))
    .join('');
}

export function spellRung({ from, within, warn }: Rung): string {
  const keys = [
    from !== null && `from: ${from}`,
    (within !== null || warn === null) && `within: ${within === null ? 'none' : spellDuration(within)}`,
    warn !== null && `warn: ${spellDuration(warn)}`,
  ];
  return `{ ${keys.filter(Boolean).join(', ')} }`;
}

export function spellExpectation(expect: Expectation): string {
  if (expect.kind === 'auto') return 'auto';
  if (expect.kind === 'once') return `{ due: ${spellDuration(expect.rungs[0]?.within ?? 0)}, after: close }`;
  if (expect.kind === 'flat') return spellDuration(expect.rungs[0]?.within ?? 0);
  return expect === STANDARD ? 'standard' : `[${expect.rungs.map(spellRung).join(', ')}]`;
}

export function spellHours(hours: NonNullable<Rule['hours']>): string {
  return hours === 'doors' ? hours : `"${iso(hours.opens).slice(11, 16)}-${iso(hours.closes).slice(11, 16)}"`;
}

export function spellDays(days: readonly number[]): string {
  return `[${days.map((day) => WEEKDAYS[day]?.slice(0, 3)).join(', ')}]`;
}
