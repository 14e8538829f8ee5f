import type { Feed } from '../../config/config.js';
import { type DateOrder, orderShownBy } from '../../input/dates.js';
import { filled, nameOf, wantedBy } from './columns.js';
import { headOf, readRecords } from './records.js';

/** Stops a reading that has found what it came for. */
class Settled extends Error {
  constructor(readonly order: DateOrder | null) {
    super();
  }
}

/** One date such as 25/06/2026 settles the order for the whole file. Other spellings settle at once that there is none. */
export async function orderOf(path: string, feed: Feed): Promise<DateOrder | null> {
  // A file that cannot be opened is reported by the reading proper.
  if (!/(?<![\d/.:-])\d\d?[/.-]\d\d?[/.-]\d\d/.test(await headOf(path).catch(() => ''))) return null;
  const timeNames = [feed.eventTime, feed.modifiedTime, feed.loadTime].map(nameOf);
  try {
    await readRecords(path, wantedBy(feed), ({ names }) => {
      const places = [...names.keys()].filter((at) => timeNames.includes(names[at] ?? ''));
      return (cells) => {
        const texts = places.flatMap((at) => filled(cells[at]) ?? []);
        const order = texts.map(orderShownBy).find(Boolean);
        if (order || (texts.length > 0 && !texts.some((text) => /^\d\d?[/.-]\d/.test(text))))
          throw new Settled(order ?? null);
      };
    });
    return null;
  } catch (error) {
    if (error instanceof Settled) return error.order;
    throw error;
  }
}
