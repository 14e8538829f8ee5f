import { type Selection, selectAmong } from '../../checks/names.js';
import type { Config } from '../../config/config.js';
import type { Span } from '../../freshness/time.js';
import { checksInHistory, type IncidentLine, incidentLinesIn, type Spell, spellsIn } from '../../store/history.js';
import type { Sql } from '../../store/store.js';

export interface History {
  spells: Spell[];
  incidents: IncidentLine[];
}

/** History outlives the config, so names are also those in the store. No source is needed to read it. */
export async function selectInHistory(sql: Sql, config: Config, words: readonly string[]): Promise<Selection> {
  const stored = await checksInHistory(sql);
  const feeds = [...config.feeds.map(({ name }) => name), ...stored.map(({ feed }) => feed)];
  const editions = 'editions' in config.calendar ? config.calendar.editions : [];
  const shows = stored.flatMap(({ show }) => (show === null ? [] : { show, name: show }));
  return selectAmong(feeds, [...editions, ...shows], words);
}

export async function historyOf(sql: Sql, span: Span, selection: Selection): Promise<History> {
  return { spells: await spellsIn(sql, span, selection), incidents: await incidentLinesIn(sql, span, selection) };
}
