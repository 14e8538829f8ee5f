import { type CheckSettings, type Config, type Feed, settingsFor, showsOf } from '../config/config.js';
import {
  type Calendar,
  closesAt,
  type Edition,
  opensAt,
  ownsRowsFrom,
  ownsRowsUntil,
  watchedEdition,
} from '../freshness/calendar.js';
import { onlyAtShow, type Rule } from '../freshness/expectation.js';
import { type Plan, planAfterClose, planOf } from '../freshness/plan.js';
import type { CheckId } from '../freshness/result.js';
import type { Instant } from '../freshness/time.js';
import type { Watch } from '../sources/source.js';

/** What is being watched. */
export interface Portfolio {
  config: Config;
  calendar: Calendar;
}

/** One feed for one show, or a whole table. */
export interface Check {
  feed: Feed;
  show: string | null;
  editions: readonly Edition[];
  settings: CheckSettings;
  homeZone: string;
}

/** A check applied to one edition: the rule on its dates, and which rows are its own. */
export interface Target {
  plan: Plan;
  watch: Watch;
}

export function checksOf({ config, calendar }: Portfolio, feeds: readonly Feed[] = config.feeds): Check[] {
  return feeds.flatMap((feed) =>
    showsOf(feed, calendar.keys()).map((show) => ({
      feed,
      show,
      editions: (show !== null && calendar.get(show)) || [],
      settings: settingsFor(feed, show),
      homeZone: config.timezone,
    })),
  );
}

export function idOf({ feed, show }: Check): CheckId {
  return { feed: feed.name, show };
}

export function underRule(check: Check, rule: Rule): Check {
  return { ...check, settings: { ...check.settings, rule } };
}

export function targetOf({ feed, show, editions, settings, homeZone }: Check, edition: Edition | null): Target {
  const key = feed.showColumn ? (edition?.key ?? show) : null;
  if (edition && settings.rule.expect.kind === 'once') {
    const next = editions[editions.indexOf(edition) + 1];
    const owns = { from: opensAt(edition), until: next ? opensAt(next) : Infinity };
    return {
      plan: planAfterClose(settings.rule, edition, owns.until),
      watch: { key, edition: edition.edition, zone: edition.zone, owns },
    };
  }
  // Without a show column, keys tell nothing apart.
  const peers = feed.showColumn ? editions : editions.map((each) => ({ ...each, key: each.show }));
  const self = edition && peers[editions.indexOf(edition)];
  const owns = self
    ? { from: ownsRowsFrom(self, peers), until: ownsRowsUntil(self, peers) }
    : { from: -Infinity, until: Infinity };
  const plan = planOf(settings.rule, edition, homeZone, feed.editionColumn ? -Infinity : owns.from);
  return { plan, watch: { key, edition: edition?.edition ?? null, zone: plan.zone, owns } };
}

/** Null once the show's last edition has closed. */
export function targetAt(check: Check, now: Instant): Target | null {
  const { editions, settings } = check;
  const lastOpened = editions.findLast((each) => opensAt(each) <= now) ?? editions[0] ?? null;
  const edition = settings.rule.expect.kind === 'once' ? lastOpened : watchedEdition(editions, now);
  return edition || check.show === null ? targetOf(check, edition) : null;
}

/** For a feed that has rows only at the show: the rows of the edition that closed last, however late they are. */
export function strayWatch(check: Check, now: Instant): Watch | null {
  const closed = onlyAtShow(check.settings.rule) && check.editions.findLast((each) => closesAt(each) <= now);
  return closed ? targetOf(check, closed).watch : null;
}
