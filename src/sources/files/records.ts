import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline, type Readable, Writable } from 'node:stream';
import { pipeline as run } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { detect } from 'chardet';
import { parse } from 'csv-parse';
import { CSV_OPTIONS, findHeader, type Header } from '../../input/csv-header.js';

/** A file cannot be read. The message gives the cause and the line, and no row's contents. */
export class FileError extends Error {
  /** @param mayPass The fault is the system's, and may go with no change to the file. */
  constructor(
    message: string,
    readonly mayPass: boolean = false,
  ) {
    super(message);
  }
}

const HEAD_BYTES = 32 * 1024;
const MOST_LINE_BYTES = 1_000_000;
/** Real exports shrink ten- or twentyfold. */
const GZIP = { mostRatio: 150, freeBytes: 20_000_000 };

const REASONS: Record<string, string> = {
  CSV_MAX_RECORD_SIZE: 'has a line over the limit of 1 MB, or an unclosed quotation mark',
  CSV_QUOTE_NOT_CLOSED: 'has an unclosed quotation mark',
  Z_BUF_ERROR: 'is a gzip file that is cut short',
  Z_DATA_ERROR: 'is not a valid gzip file',
  EACCES: 'may not be read by this user',
};

async function* contentOf(path: string): AsyncGenerator<Buffer> {
  const file = createReadStream(path);
  const gunzip = /\.gz$/i.test(path) ? createGunzip({ chunkSize: 64 * 1024 }) : null;
  const stream: Readable = gunzip ? pipeline(file, gunzip, () => {}) : file;
  let bytes = 0;
  for await (const chunk of stream) {
    bytes += chunk.length;
    if (gunzip && bytes > GZIP.freeBytes + GZIP.mostRatio * gunzip.bytesWritten) {
      throw new FileError(`unpacks to over ${GZIP.mostRatio} times its size, which is the limit`);
    }
    yield chunk;
  }
}

export async function headOf(path: string): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of contentOf(path)) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes >= HEAD_BYTES) break;
  }
  const head = Buffer.concat(chunks).subarray(0, HEAD_BYTES);
  return new TextDecoder(detect(head) ?? 'utf-8').decode(head);
}

/** @param mayBeCut It ends the file without a line break, so the writer may be part way through it. */
export type RecordVisitor = (cells: string[], row: number, mayBeCut: boolean) => void;

/** Streams the records under a file's header, and gives the hash of its content. */
export async function readRecords(
  path: string,
  isWanted: (name: string) => boolean,
  visitorFor: (header: Header) => RecordVisitor,
): Promise<string> {
  try {
    const header = findHeader(await headOf(path), isWanted);
    if (!header) throw new FileError('is empty');
    const visit = visitorFor(header);
    const hash = createHash('sha1');
    let endsWithBreak = false;
    async function* watched(): AsyncGenerator<Buffer> {
      let sinceBreak = 0;
      for await (const chunk of contentOf(path)) {
        hash.update(chunk);
        const lastBreak = Math.max(chunk.lastIndexOf('\n'), chunk.lastIndexOf('\r'));
        sinceBreak = lastBreak < 0 ? sinceBreak + chunk.length : chunk.length - lastBreak - 1;
        // The parser's own limit counts the cells' text, so it misses a line of nothing but delimiters.
        if (sinceBreak > MOST_LINE_BYTES) throw new FileError('has a line over the limit of 1 MB');
        // In UTF-16 a zero byte follows the break.
        endsWithBreak = sinceBreak === 0 || (sinceBreak === 1 && chunk.at(-1) === 0);
        yield chunk;
      }
    }
    // One record is held back, since only the end of the file tells whether it is the last.
    let held: string[] | null = null;
    let row = 0;
    const sink = new Writable({
      objectMode: true,
      write(cells: string[], _, done) {
        try {
          if (held && row > header.record) visit(held, row, false);
          held = cells;
          row++;
          done();
        } catch (error) {
          done(error as Error);
        }
      },
    });
    const options = { ...CSV_OPTIONS, delimiter: header.delimiter, max_record_size: MOST_LINE_BYTES };
    await run(watched(), parse(options), sink);
    if (held && row > header.record) visit(held, row, !endsWithBreak);
    return hash.digest('hex');
  } catch (error) {
    const { code, lines, syscall } = error as { code?: string; lines?: number; syscall?: string };
    if (!code) throw error;
    throw new FileError(
      `${REASONS[code] ?? `cannot be read (${code})`}${lines ? `, by line ${lines}` : ''}`,
      syscall !== undefined,
    );
  }
}
