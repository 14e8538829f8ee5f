import { stat } from 'node:fs/promises';
import { dirname, relative, resolve } from 'node:path';
import type { FilesConfig } from '../../config/config.js';
import type { Note } from '../../freshness/reading.js';
import { CLOCK_SKEW } from '../../freshness/reading.js';
import { type Duration, HOUR, type Instant, MINUTE } from '../../freshness/time.js';
import { countText } from '../../freshness/words.js';
import { type Moment, SourceError } from '../source.js';
import { FileError } from './records.js';
import type { DropFile, RowReading } from './rows.js';
import { type Summary, summarise } from './summary.js';

const MOST_FILES = 20_000;
/** A file touched this lately may still be being written. */
const SETTLING: Duration = 2 * MINUTE;
/** Rows from the future come due one by one, which must not mean reading their file at every sweep. */
const REREAD_AT_MOST_EVERY: Duration = HOUR / 4;
export const MOST_NOTES = 5;

/** Only in a folder of drops does a file's time say when its rows came. An export holds all of history. */
export function isDropFolder({ files }: FilesConfig): boolean {
  return /[*?[{]/.test(files);
}

/** Oldest first. */
export async function listFiles(source: FilesConfig, { horizon, replay }: Moment): Promise<DropFile[]> {
  const { files: pattern, folder } = source;
  const { glob } = await import('tinyglobby');
  const paths = isDropFolder(source)
    ? await glob(pattern.replace(/[()]/g, '\\$&'), { cwd: folder, absolute: true, expandDirectories: false })
    : [resolve(folder, pattern)];
  if (paths.length > MOST_FILES) throw new SourceError(`${pattern} matches over 20,000 files. Move older ones away.`);
  // Names are told from the folder in which the pattern begins.
  const base = dirname(resolve(folder, pattern.replace(/[*?[{].*/, '_')));
  const files: DropFile[] = [];
  for (const path of paths) {
    const stats = await stat(path).catch(() => null);
    if (stats?.isFile())
      files.push({ path, name: relative(base, path), size: stats.size, modifiedAt: Math.round(stats.mtimeMs) });
  }
  const seen = files.filter(({ modifiedAt }) => !(replay && isDropFolder(source) && modifiedAt > horizon));
  return seen.sort((a, b) => a.modifiedAt - b.modifiedAt || (a.path < b.path ? -1 : 1));
}

interface Entry {
  file: DropFile;
  readAt: Instant;
  summary: Summary | null;
  problem: string | null;
  mayPass?: boolean;
  /** What the same path held when it was last left alone. */
  before: Summary | null;
}

export interface Contents {
  /** Oldest first. */
  summaries: Summary[];
  /** Of files that are being rewritten: their rows still count until the new ones are all there. */
  replaced: Summary[];
  faults: Map<Summary, Note>;
  notes: Note[];
}

/** One feed's view of its files. A file that has not changed is not read again. */
export class Drop {
  private entries = new Map<string, Entry>();
  /** The first file to have had each content, kept after it is deleted or overwritten. */
  private readonly firstSeen = new Map<string, DropFile>();

  constructor(readonly reading: RowReading) {}

  private async entryFor(file: DropFile, moment: Moment): Promise<Entry> {
    const known = this.entries.get(file.path);
    const same = known?.file.size === file.size && known.file.modifiedAt === file.modifiedAt;
    const dueAgain = Math.max(known?.summary?.goodUntil ?? Infinity, (known?.readAt ?? 0) + REREAD_AT_MOST_EVERY);
    if (same && !known.mayPass && moment.horizon < dueAgain) return known;
    const entry = { file, readAt: moment.horizon, before: known?.before ?? known?.summary ?? null };
    try {
      return { ...entry, summary: await summarise(file, this.reading, moment), problem: null };
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      return {
        ...entry,
        summary: null,
        mayPass: error.mayPass,
        problem: `${file.name} ${error.message}${/\?$/.test(error.message) ? '' : '.'}`,
      };
    }
  }

  async contents(moment: Moment): Promise<Contents> {
    const entries: Entry[] = [];
    for (const file of await listFiles(this.reading.source, moment)) entries.push(await this.entryFor(file, moment));
    this.entries = new Map(entries.map((entry) => [entry.file.path, entry]));

    const now = moment.replay ? moment.horizon : moment.horizon - CLOCK_SKEW;
    const settling = ({ file }: Entry): boolean => Math.abs(now - file.modifiedAt) < SETTLING;
    for (const entry of entries) if (!settling(entry) && entry.summary) entry.before = entry.summary;
    const summaries = entries.flatMap(({ summary }) => summary ?? []);
    const replaced = entries
      .filter(settling)
      .flatMap(({ before, summary }) => (before === summary ? [] : (before ?? [])));
    const broken = entries.filter((entry) => entry.problem && !settling(entry));
    const newest = entries.at(-1);
    // Whatever the other files say, the answer is in the one that cannot be read.
    if (newest?.problem && (broken.includes(newest) || summaries.length + replaced.length === 0))
      throw new SourceError(newest.problem);

    const notes = [
      ...broken
        .map(({ problem }): Note => ({ kind: 'unreadable_file', text: `${problem} It was left out.` }))
        .reverse(),
      ...summaries.slice(-1).flatMap(({ file, bad }): Note[] =>
        bad.count > 0
          ? [
              {
                kind: 'unreadable_rows',
                text: `${file.name} has ${countText(bad.count, 'row')} that cannot be read, from row ${bad.firstRow}.`,
              },
            ]
          : [],
      ),
    ];
    return {
      summaries,
      replaced,
      faults: this.faultsOf(summaries),
      notes: notes.slice(0, MOST_NOTES),
    };
  }

  /** The earlier file that this one is a copy of. Files with no rows are all alike, and are no copies. */
  private original({ file, hash, rows }: Summary): DropFile | null {
    const first = this.firstSeen.get(hash);
    // A file that is touched again as its upload ends is still the same load.
    const same = first?.path === file.path && file.modifiedAt - first.modifiedAt < SETTLING;
    return first && rows > 0 && !same && first.modifiedAt <= file.modifiedAt ? first : null;
  }

  /** What is amiss with each file as a load: it is a copy, or it takes none of its shows any further. */
  private faultsOf(summaries: readonly Summary[]): Map<Summary, Note> {
    const faults = new Map<Summary, Note>();
    const newestByShow = new Map<string | null, Instant>();
    for (const summary of summaries) {
      const { file, hash, groups } = summary;
      if (!this.firstSeen.has(hash)) this.firstSeen.set(hash, file);
      const original = this.original(summary);
      const earlier = original?.path === file.path ? 'it had before' : original?.name;
      const stalled =
        groups.length > 0 &&
        groups.every(({ key, newest }) => newest !== null && newest <= (newestByShow.get(key) ?? -Infinity));
      if (original)
        faults.set(summary, { kind: 'repeated_file', text: `${file.name} has the same content as ${earlier}.` });
      else if (stalled)
        faults.set(summary, { kind: 'no_advance', text: `${file.name} has no row newer than the files before it.` });
      for (const { key, newest } of groups)
        newestByShow.set(key, Math.max(newest ?? -Infinity, newestByShow.get(key) ?? -Infinity));
    }
    for (const hash of this.firstSeen.keys()) {
      if (this.firstSeen.size <= 2 * MOST_FILES) break;
      this.firstSeen.delete(hash);
    }
    return faults;
  }
}
