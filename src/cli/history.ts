import { stringify } from 'csv-stringify/sync';
import type { Config } from '../config/config.js';
import { readDatabaseUrl } from '../config/environment.js';
import { loadConfig } from '../config/load.js';
import { type Instant, iso, SECOND, type Span, startOfDay, toWall } from '../freshness/time.js';
import { countText, durationText } from '../freshness/words.js';
import { readDay, readInstant } from '../input/dates.js';
import { InputError } from '../input/problems.js';
import { readDuration } from '../input/values.js';
import { type History, historyOf, selectInHistory } from '../monitor/reports/history.js';
import { hasStore, openStore } from '../store/open.js';
import { readOption } from './options.js';
import { tableText } from './table.js';

interface Options {
  config: string;
  from: string;
  to?: string;
  late?: boolean;
  incidents?: boolean;
  json?: boolean;
  csv?: boolean;
}

const SPELL_COLUMNS =
  'feed show edition status cause startedAt endedAt seconds daysToOpen windowSeconds lastEventAt error';
const INCIDENT_COLUMNS =
  'incident feed show edition status cause openedAt endedAt ending pages acknowledgedAt acknowledgedBy outcome note';

function readPeriod({ from, to }: Options, { timezone: zone, dateOrder }: Config, now: Instant): Span {
  const read = (text: string, daysLater: number): Instant => {
    if (/^\d+ ?[a-z]+$/i.test(text)) return now - readDuration(text);
    return text.includes(':')
      ? readInstant(text, zone, dateOrder)
      : startOfDay(readDay(text, dateOrder) + daysLater, zone);
  };
  const span = {
    from: readOption('--from', from, (text) => read(text, 0)),
    until: to === undefined ? now : readOption('--to', to, (text) => read(text, 1)),
  };
  if (span.from >= span.until)
    throw new InputError(`--from (${iso(span.from)}) must be before --to (${iso(span.until)}).`);
  return span;
}

function withIsoTimes(row: object): object {
  return Object.fromEntries(
    Object.entries(row).map(([key, value]) => [key, key.endsWith('At') && value ? iso(value) : value]),
  );
}

/** The header has the SQL views' names. Text that a spreadsheet would run as a formula is made inert. */
function csvText(rows: readonly object[], keys: string): string {
  const columns = keys.split(' ').map((key) => ({ key, header: key.replace(/[A-Z]/g, '_$&').toLowerCase() }));
  const cast = { string: (value: string) => ({ value, escape_formulas: true }) };
  return stringify(rows.map(withIsoTimes), { header: true, columns, cast }).trimEnd();
}

function historyText({ spells, incidents }: History, { incidents: onlyIncidents }: Options, zone: string): string {
  const time = (at: Instant | null): string | null =>
    at === null ? null : iso(toWall(at, zone)).slice(0, 16).replace('T', ' ');
  const late = spells.filter(({ status }) => status === 'stale');
  const lateFor = durationText(late.reduce((sum, { seconds }) => sum + seconds * SECOND, 0));
  const spellTable = tableText(
    ['Feed', 'Show', 'Edition', 'Status', 'Cause', 'From', 'Until', 'Length'],
    spells.map((spell) => [
      spell.feed,
      spell.show,
      spell.edition,
      spell.status,
      spell.cause,
      time(spell.startedAt),
      time(spell.endedAt),
      durationText(spell.seconds * SECOND),
    ]),
  );
  const incidentTable = tableText(
    ['Incident', 'Feed', 'Show', 'Status', 'Opened', 'Ended', 'Pages', 'Acknowledged', 'Outcome', 'Note'],
    incidents.map((line) => [
      line.incident,
      line.feed,
      line.show,
      line.status,
      time(line.openedAt),
      time(line.endedAt),
      line.pages,
      time(line.acknowledgedAt),
      line.outcome,
      line.note,
    ]),
  );
  const lateText = onlyIncidents ? '' : `${countText(late.length, 'late spell')}, ${lateFor} in all; `;
  const incidentCount = countText(new Set(incidents.map(({ incident }) => incident)).size, 'incident');
  return [
    ...(spells.length > 0 && !onlyIncidents ? [spellTable] : []),
    ...(incidents.length > 0 ? [incidentTable] : []),
    spells.length + incidents.length > 0
      ? `${lateText}${incidentCount}. Times are in ${zone}; lengths count only the time that was observed.`
      : 'Nothing of the kind was recorded in that period.',
  ].join('\n\n');
}

export async function history(names: string[], options: Options): Promise<void> {
  const config = loadConfig(options.config, process.env);
  const span = readPeriod(options, config, Date.now());
  const url = readDatabaseUrl(process.env);
  if (!hasStore(url, config.file)) {
    throw new InputError('Nothing is stored here yet. Run showfresh start or check --record, or set DATABASE_URL.');
  }
  const store = await openStore(url, config.file);
  try {
    const found = await historyOf(store, span, await selectInHistory(store, config, names));
    if (options.late) found.spells = found.spells.filter(({ status }) => status === 'stale');
    const { spells, incidents } = found;
    if (options.csv)
      console.log(options.incidents ? csvText(incidents, INCIDENT_COLUMNS) : csvText(spells, SPELL_COLUMNS));
    else if (options.json) {
      const lists = {
        spells: options.incidents ? undefined : spells.map(withIsoTimes),
        incidents: incidents.map(withIsoTimes),
      };
      console.log(JSON.stringify({ from: iso(span.from), to: iso(span.until), ...lists }, null, 2));
    } else console.log(historyText(found, options, config.timezone));
  } finally {
    await store.close();
  }
}
