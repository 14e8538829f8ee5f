import { keyOf, type Result } from '../freshness/result.js';
import { type Duration, type Instant, MINUTE } from '../freshness/time.js';
import { type Ending, eventsOf, type Incident, isOpen, type Member } from './incident.js';
import { holdOf } from './paging.js';
import { type Snooze, snoozedUntil } from './snooze.js';

export const REOPEN_WITHIN: Duration = 30 * MINUTE;
/** A dropped connection or a nightly rebuild should pass without a page. */
const UNKNOWN_SWEEPS = 3;
/** This many shows going stale in one sweep are taken for one fault. */
const GROUP_FROM = 3;
export const SOURCE = 'source ';

export interface Observation {
  result: Result;
  /** How many sweeps in a row it has been unknown. */
  unknownSweeps: number;
  channel: string;
  /** From another feed's last sweep, which has had its effect already. */
  secondhand: boolean;
}

export type Move =
  | { move: 'end'; incident: Incident; endings: { member: Member; ending: Ending }[] }
  | { move: 'reopen' | 'join' | 'blind'; incident: Incident; results: Result[] }
  | { move: 'open'; kind: Incident['kind']; subject: string; channel: string; results: Result[] };

function endingOf({ kind, subject }: Incident, { result: before }: Member, result: Result): Ending | null {
  if (result.tier !== 'page') return 'not_watched';
  // A source that is back ends its incident, even for a feed that now fails in a way of its own.
  if (result.status === 'unknown') return subject.startsWith(SOURCE) && !result.sourceDown ? 'readable' : null;
  if (kind === 'unknown') return result.idle?.reason === 'no_edition' ? 'not_expected' : 'readable';
  // Another edition's rows are no sign that this one's came back, and its silence is another fault.
  if (result.edition !== before.edition) return 'not_expected';
  if (result.status === 'stale') return null;
  if (result.status === 'idle' || result.window === null) return 'not_expected';
  return result.ruleId !== before.ruleId && result.lastEventAt === before.lastEventAt ? 'reconfigured' : 'recovered';
}

function faultOf({ result, unknownSweeps }: Observation, sourceIsDown: boolean): Incident['kind'] | null {
  if (result.tier !== 'page') return null;
  if (result.status === 'stale') return 'stale';
  const persists = unknownSweeps >= UNKNOWN_SWEEPS || (sourceIsDown && result.sourceDown);
  return result.status === 'unknown' && persists && !result.paused ? 'unknown' : null;
}

/** A check may join a page that has only just gone out. Later, or once it is answered, joining would be silent. */
function isNews(incident: Incident, now: Instant): boolean {
  const lastPage = eventsOf(incident, 'page').at(-1)?.at ?? -Infinity;
  return isOpen(incident) && holdOf(incident) === null && now - lastPage <= REOPEN_WITHIN;
}

function subjectOf(result: Result): string {
  return result.sourceDown ? `${SOURCE}${result.source}` : `feed ${result.feed}`;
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
      const ending = endingOf(open.incident, open.member, result);
      if (!ending) {
        const wentBlind =
          open.incident.kind === 'stale' && observation.unknownSweeps === UNKNOWN_SWEEPS && !observation.secondhand;
        if (wentBlind)
          start(`blind ${open.incident.id}`, { move: 'blind', incident: open.incident, results: [result] });
        continue;
      }
      const end = ends.get(open.incident) ?? { move: 'end', incident: open.incident, endings: [] };
      end.endings.push({ member: open.member, ending });
      ends.set(open.incident, end);
    }
    const kind = faultOf(observation, sourceIsDown);
    const snoozeEnds = snoozedUntil(snoozes, result);
    // What went stale under a snooze waits for open hours, as a repeat would.
    if (!kind || now < snoozeEnds || (result.paused && snoozeEnds > (result.dueAt ?? -Infinity))) continue;

    const subject = subjectOf(result);
    const same = (incident: Incident): boolean =>
      incident.kind === kind && incident.subject === subject && incident.channel === channel;
    const ongoing = kind === 'unknown' && incidents.findLast((incident) => same(incident) && isNews(incident, now));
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
  // Going blind is a page of its own only if nobody has the incident and no other page tells of the same fault.
  const told = new Set([
    ...incidents.filter((incident) => incident.kind === 'unknown' && isOpen(incident)).map(({ subject }) => subject),
    ...opens.flatMap((move) => (move.move === 'open' && move.kind === 'unknown' ? move.subject : [])),
  ]);
  const quieted = opens.map((move): Move => {
    if (move.move !== 'blind') return move;
    const held = now < (holdOf(move.incident)?.until ?? -Infinity);
    const untold = move.results.filter(
      (each) => !held && !each.paused && now >= snoozedUntil(snoozes, each) && !told.has(subjectOf(each)),
    );
    for (const each of untold) told.add(subjectOf(each));
    return { ...move, results: untold };
  });
  return [...ends.values(), ...quieted];
}
