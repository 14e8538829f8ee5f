import { type CheckSettings, type Config, type Feed, settingsFor, showsOf } from '../config/config.js';
import { type Calendar, type Edition, ownsRowsFrom, ownsRowsUntil, watchedEdition } from '../freshness/calendar.js';
import type { Rule } from '../freshness/expectation.js';
import { type Plan, planOf } from '../freshness/plan.js';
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

export function targetOf({ feed, editions, settings, homeZone }: Check, edition: Edition | null): Target {
  // Without a show column, keys tell nothing apart.
  const peers = feed.showColumn ? editions : editions.map((each) => ({ ...each, key: each.show }));
  const self = edition && peers[editions.indexOf(edition)];
  const owns = self
    ? { from: ownsRowsFrom(self, peers), until: ownsRowsUntil(self, peers) }
    : { from: -Infinity, until: Infinity };
  const plan = planOf(settings.rule, edition, homeZone, feed.editionColumn ? -Infinity : owns.from);
  const key = feed.showColumn ? (edition?.key ?? null) : null;
  return { plan, watch: { key, edition: edition?.edition ?? null, zone: plan.zone, owns } };
}

/** Null once the show's last edition has closed. */
export function targetAt(check: Check, now: Instant): Target | null {
  const edition = watchedEdition(check.editions, now);
  return edition || check.show === null ? targetOf(check, edition) : null;
}
