import { keyOf, type Result } from '../freshness/result.js';
import { type Duration, type Instant, MINUTE } from '../freshness/time.js';
import { type Ending, type Incident, isOpen, type Member } from './incident.js';
import { type Snooze, snoozedUntil } from './snooze.js';

export const REOPEN_WITHIN: Duration = 30 * MINUTE;
/** A dropped connection or a nightly rebuild should pass without a page. */
export const UNKNOWN_SWEEPS = 3;
/** This many shows going stale in one sweep are taken for one fault. */
const GROUP_FROM = 3;

export interface Observation {
  result: Result;
  /** How many sweeps in a row it has been unknown. */
  unknownSweeps: number;
  channel: string;
}

export type Move =
  | { move: 'end'; incident: Incident; endings: { member: Member; ending: Ending }[] }
  | { move: 'reopen' | 'join'; incident: Incident; results: Result[] }
  | { move: 'open'; kind: Incident['kind']; subject: string; channel: string; results: Result[] };

function endingOf(kind: Incident['kind'], member: Member, result: Result): Ending | null {
  if (result.tier !== 'page') return 'not_watched';
  if (result.status === 'unknown') return null;
  if (kind === 'unknown') return result.idle?.reason === 'no_edition' ? 'not_expected' : 'readable';
  if (result.status === 'stale') return null;
  // Another edition's rows are no sign that this one's came back, and nor is a rung that has no window.
  const excused = result.status === 'idle' || result.window === null || result.edition !== member.result.edition;
  return excused ? 'not_expected' : 'recovered';
}

function faultOf({ result, unknownSweeps }: Observation, sourceIsDown: boolean): Incident['kind'] | null {
  if (result.tier !== 'page') return null;
  if (result.status === 'stale') return 'stale';
  const persists = unknownSweeps >= UNKNOWN_SWEEPS || (sourceIsDown && result.sourceDown);
  return result.status === 'unknown' && persists && !result.paused ? 'unknown' : null;
}

function subjectOf(result: Result): string {
  return result.sourceDown ? `source ${result.source}` : `feed ${result.feed}`;
}

/**
 * What a sweep does to incidents. Endings come first, since a check is in one open incident at most.
 * @param incidents Those that are open or ended lately, oldest first.
 */
export function movesFor(
  observations: readonly Observation[],
  incidents: readonly Incident[],
  snoozes: readonly Snooze[],
  now: Instant,
): Move[] {
  const parts = new Map<string, { incident: Incident; member: Member }[]>();
  for (const incident of incidents) {
    for (const member of incident.members) {
      parts.set(keyOf(member), [...(parts.get(keyOf(member)) ?? []), { incident, member }]);
    }
  }
  const ends = new Map<Incident, Extract<Move, { move: 'end' }>>();
  const starts = new Map<string, Exclude<Move, { move: 'end' }>>();
  const start = (key: string, move: Exclude<Move, { move: 'end' }>): void => {
    if (starts.has(key)) starts.get(key)?.results.push(...move.results);
    else starts.set(key, move);
  };
  const sourceIsDown = observations.some((each) => each.result.sourceDown && each.unknownSweeps >= UNKNOWN_SWEEPS);

  for (const observation of observations) {
    const { result, channel } = observation;
    const own = parts.get(keyOf(result)) ?? [];
    const open = own.find(({ member }) => member.endedAt === null);
    if (open) {
      const ending = endingOf(open.incident.kind, open.member, result);
      if (!ending) continue;
      const end = ends.get(open.incident) ?? { move: 'end', incident: open.incident, endings: [] };
      end.endings.push({ member: open.member, ending });
      ends.set(open.incident, end);
    }
    const kind = faultOf(observation, sourceIsDown);
    if (!kind || now < snoozedUntil(snoozes, result)) continue;

    const subject = subjectOf(result);
    const same = (incident: Incident): boolean =>
      incident.kind === kind && incident.subject === subject && incident.channel === channel;
    const ongoing = kind === 'unknown' && incidents.find((incident) => same(incident) && isOpen(incident));
    const flapped = own.findLast(
      ({ incident, member }) =>
        same(incident) && member.ending !== 'not_expected' && now - (member.endedAt ?? -Infinity) <= REOPEN_WITHIN,
    )?.incident;
    const results = [result];
    if (ongoing) start(`join ${ongoing.id}`, { move: 'join', incident: ongoing, results });
    else if (flapped) start(`reopen ${flapped.id}`, { move: 'reopen', incident: flapped, results });
    else start(`open ${kind} ${subject} ${channel}`, { move: 'open', kind, subject, channel, results });
  }

  const opens = [...starts.values()].flatMap((move): Move[] =>
    move.move === 'open' && move.kind === 'stale' && move.results.length < GROUP_FROM
      ? move.results.map((result) => ({ ...move, results: [result] }))
      : [move],
  );
  return [...ends.values(), ...opens];
}
