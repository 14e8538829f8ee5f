import * as z from 'zod';
import { closesAt, type Edition } from '../freshness/calendar.js';
import { isoDay } from '../freshness/time.js';
import { plainEdition } from '../input/csv-header.js';
import { type DateOrder, dayIn, instantOf, orderShownBy, type Stamp, StampReader } from '../input/dates.js';
import type { Problem } from '../input/problems.js';
import { readTimeRange } from '../input/values.js';
import { either, type Finding, findingsOf, mapping, readAs, text, zone } from './fields.js';

/** One line of a calendar as written, wherever it came from. */
export interface CalendarRow {
  values: unknown;
  locate(finding: Finding): Problem;
}

export interface ReadEditions {
  editions: Edition[];
  problems: Problem[];
}

const label = text.max(100, 'is over 100 characters. Shorten it.');
const doorRange = readAs(readTimeRange);

const doorRanges = readAs((value) => value.split(/\s*[,;|/]\s*|(?<=\d)\s+(?=\d)/).map(readTimeRange));

export const editionSchema = (date: z.ZodType<Stamp>) =>
  mapping({
    show: label,
    edition: label.optional(),
    opens: date,
    closes: date,
    timezone: zone.optional(),
    name: label.optional(),
    on_sale: date.optional(),
    doors: either(Array.isArray, z.array(doorRange), doorRanges).optional(),
    key: text.optional(),
  });

export const CALENDAR_COLUMNS: readonly string[] = Object.keys(editionSchema(z.never()).shape);
const MOST_SHOW_DAYS = 366;
export const MOST_EDITIONS = 20_000;

function toEdition(row: z.output<ReturnType<typeof editionSchema>>, homeZone: string, findings: Finding[]): Edition {
  const complain = (key: string, message: string): void => {
    findings.push({ path: [key], message });
  };
  const { show, doors, timezone: venueZone = homeZone } = row;
  const [opens, closes] = [dayIn(row.opens, venueZone), dayIn(row.closes, venueZone)];
  const length = closes - opens + 1;
  const edition: Edition = {
    show,
    edition: plainEdition(row.edition ?? isoDay(opens).slice(0, 4)),
    name: row.name ?? show,
    opens,
    closes,
    zone: venueZone,
    onSale: row.on_sale ? instantOf(row.on_sale, venueZone) : null,
    doors: null,
    key: row.key ?? show,
  };
  if (length < 1) complain('closes', `${isoDay(closes)} is before it opens on ${isoDay(opens)}. Check both dates.`);
  else if (length > MOST_SHOW_DAYS) complain('closes', 'is over a year after it opens. Check both dates.');
  else if (doors?.length === length) edition.doors = doors;
  else if (doors?.length === 1) edition.doors = Array(length).fill(doors[0]);
  else if (doors) complain('doors', `has ${doors.length} ranges for ${length} show days. Give one, or one a day.`);
  if (length > 0 && edition.onSale !== null && edition.onSale >= closesAt(edition)) {
    complain('on_sale', 'is after the show closes. Check the year.');
  }
  return edition;
}

export function readEditions(
  rows: readonly CalendarRow[],
  homeZone: string,
  order: DateOrder | null = null,
): ReadEditions {
  // One date such as 25/06/2026 settles the order for them all.
  const cells = rows.flatMap(({ values }) => Object.values(values ?? {}));
  const stamps = new StampReader(order ?? cells.map((cell) => orderShownBy(String(cell))).find(Boolean));
  const fields = editionSchema(readAs((value) => stamps.read(value)));
  const editions = new Map<string, Edition>();
  const showsByKey = new Map<string, string>();
  const openings = new Set<string>();
  const problems: Problem[] = [];
  for (const { values, locate } of rows) {
    const parsed = fields.safeParse(values, { reportInput: true });
    const findings = parsed.success ? [] : findingsOf(parsed.error);
    if (parsed.success) {
      const edition = toEdition(parsed.data, homeZone, findings);
      const name = `${edition.show} ${edition.edition}`;
      if (editions.has(name)) {
        findings.push({ path: ['edition'], message: `${name} is listed twice. Remove one, or name them apart.` });
      } else if (openings.has(`${edition.show} ${edition.opens}`)) {
        findings.push({
          path: ['opens'],
          message: `another edition of ${edition.show} opens that day. Check the dates.`,
        });
      }
      const owner = showsByKey.get(edition.key) ?? edition.show;
      if (owner !== edition.show)
        findings.push({ path: ['key'], message: `"${edition.key}" belongs to ${owner}. Give each show its own.` });
      showsByKey.set(edition.key, owner);
      openings.add(`${edition.show} ${edition.opens}`);
      editions.set(name, edition);
    }
    problems.push(...findings.map(locate));
  }
  return { editions: [...editions.values()], problems };
}
