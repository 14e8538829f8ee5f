import { headerName } from './csv-header.js';

/** What a time column's name says that it holds. `other` is a time that says nothing of arrival, such as a birth date. */
export type TimeRole = 'event' | 'modified' | 'load' | 'unclear' | 'other';

/** A comment for a column whose name does not say. */
export const IN_DOUBT = 'if this is when a row was loaded, make it load_time, and add measure: load_time';

const LOADERS =
  'fivetran|airbyte|sdc|stitch|hevo|dlt|rivery|peerdb|meltano|singer|matillion|datastream|dbt|etl|elt|dw|dwh|edw|cdc|dms|ab';
const LOADING =
  'load(ed|ing)?|loadtime|sync(ed|hed)?|ingest(ed|ion)?|import(ed)?|export(ed)?|extract(ed|ion)?|emitted|batch(ed)?|replicat(ed|ion)|inserted|insert|landed|fetched|pulled|snapshot|refreshed|processed|received|partition(time|date)|uploaded|upload|staged|crawled|scraped|uuid_ts|as_?of|file|report|(row|record|sys)_(created|added)';

/** The first that fits a word of the name. */
const ROLES: [RegExp, TimeRole][] = [
  [words(`${LOADERS}|${LOADING}`), 'load'],
  [
    words(
      'birth(day|date)?|dob|born|expir\\w*|due|deadline|valid|until|starts?|ends?|opens|closes|arrival|departure|deleted|cancell?ed|refunded|archived|viewed|referenced|scheduled|(show|event)_date',
    ),
    'other',
  ],
  [words('modified|modification|updated?|changed|edited|lastmodified(date)?|(system)?modstamp|last'), 'modified'],
  [
    words(
      'registered|registration|scanned|scan|occurred|happened|event|paid|payment|purchased?|order(ed)?|booked|booking|sold|signed|signup|submitted|checked|checkin|captured|placed|donated|transaction|visited',
    ),
    'event',
  ],
];

/** Also where a database has folded LoadedAt into loadedat. */
function words(choices: string): RegExp {
  return new RegExp(`(^|_)(last|date)?(${choices})(at|on|date|time|ts|timestamp|dt|utc)*(_|$)`);
}

/** In lower case, with underscores between its words however they were joined. */
export function wordsOfName(name: string): string {
  return headerName(name.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2'));
}

export function roleOf(column: string): TimeRole {
  // Loaders mark their own columns with a leading underscore.
  if (column.startsWith('_')) return 'load';
  return ROLES.find(([pattern]) => pattern.test(wordsOfName(column)))?.[1] ?? 'unclear';
}

/** Of a column that an expression or a query is built on. One load time among them is enough to make it one. */
export function roleOfSql(sql: string): TimeRole {
  const roles = (sql.replace(/'[^']*'/g, '').match(/[\p{L}_][\p{L}\p{N}_]*/gu) ?? []).map(roleOf);
  return (['load', 'event', 'modified'] as const).find((role) => roles.includes(role)) ?? 'unclear';
}
