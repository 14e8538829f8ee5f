import { setTimeout as sleep } from 'node:timers/promises';
import { BasicAuth, type QueryError, type QueryResult, Trino } from 'trino-client';
import type { SourceConfig } from '../../config/config.js';
import type { Duration } from '../../freshness/time.js';
import type { Driver, Field, Row } from '../sql/engine.js';
import type { Fault } from '../sql/failure.js';
import { limitsOf, rowOf } from '../sql/sessions.js';

/** By error name; the first that fits. */
const FAULTS: [RegExp, Fault['kind']][] = [
  [/^(SERVER_(STARTING_UP|SHUTTING_DOWN)|NO_NODES_AVAILABLE)$/, 'down'],
  [/^EXCEEDED_TIME_LIMIT$/, 'timeout'],
  [
    /^(SYNTAX_ERROR|TYPE_MISMATCH|PERMISSION_DENIED|AMBIGUOUS_NAME|MISSING_\w+_NAME|(CATALOG|SCHEMA|TABLE|COLUMN|FUNCTION)_NOT_FOUND)$/,
    'named',
  ],
  [/^(INVALID_(CAST|FUNCTION)_ARGUMENT|NUMERIC_VALUE_OUT_OF_RANGE)$/, 'conversion'],
];

class Refusal extends Error {
  constructor(readonly reason: Pick<QueryError, 'message' | 'errorName'>) {
    super(reason.message);
  }
}

/** The library has no setting for a request's timeout, and gives a query's id only with its first rows. */
interface Internals {
  client: { clientConfig: { timeout?: number } };
  iter: { queryResult: QueryResult };
}

function clientFor(config: SourceConfig): Trino {
  const url = new URL(config.url);
  const [catalog, schema] = url.pathname.slice(1).split('/').map(decodeURIComponent);
  // A password never travels in the clear.
  const secure = url.password !== '' || url.port === '443' || url.searchParams.get('ssl') === 'true';
  const trino = Trino.create({
    server: `${secure ? 'https' : 'http'}://${url.hostname}:${url.port || (secure ? 443 : 8080)}`,
    source: 'showfresh',
    catalog,
    schema,
    auth: new BasicAuth(decodeURIComponent(url.username) || 'showfresh', decodeURIComponent(url.password)),
    extraHeaders: { 'X-Trino-Time-Zone': 'UTC', 'X-Trino-Client-Capabilities': 'PARAMETRIC_DATETIME' },
  });
  (trino as unknown as Internals).client.clientConfig.timeout = limitsOf(config).silence;
  return trino;
}

/** The protocol has a client ask again when a gateway is busy, which the library does not. */
async function persistently<T>(request: () => Promise<T>, retries: number = 5): Promise<T> {
  try {
    return await request();
  } catch (error) {
    if (retries === 0 || ![502, 503, 504].includes((error as { status?: number }).status ?? 0)) throw error;
    await sleep(100);
    return persistently(request, retries - 1);
  }
}

/** Trino is told the limit, and the query is also cancelled from here, as a cluster may override what it is told. */
async function send(trino: Trino, sql: string, limit: Duration, visit: (row: Row) => void): Promise<Field[]> {
  const pages = await persistently(() => trino.query({ query: sql, session: { query_max_run_time: `${limit}ms` } }));
  const cancel = (): Promise<unknown> =>
    trino.cancel((pages as unknown as Internals).iter.queryResult.id).catch(() => {});
  let late = false;
  const timer = setTimeout(() => {
    late = true;
    void cancel();
  }, limit);
  try {
    let fields: Field[] = [];
    for (;;) {
      const { error, columns, data = [], nextUri } = (await persistently(() => pages.next())).value as QueryResult;
      if (late) throw new Refusal({ message: '', errorName: 'EXCEEDED_TIME_LIMIT' });
      if (error) throw new Refusal(error);
      fields = columns ?? fields;
      for (const values of data) visit(rowOf(fields, values));
      if (!nextUri) return fields;
    }
  } catch (error) {
    if (!(error instanceof Refusal)) void cancel();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

/** Each statement stands alone, and each is a select. */
export function trinoDriver(config: SourceConfig): Driver {
  const trino = clientFor(config);
  return {
    connect: async () => ({
      begin: async () => {},
      async query(sql) {
        const rows: Row[] = [];
        return { fields: await send(trino, sql, config.timeout, (row) => rows.push(row)), rows };
      },
      async stream(sql, visit, wholeHistory) {
        await send(trino, sql, wholeHistory ? limitsOf(config).history : config.timeout, visit);
      },
      release: async () => {},
    }),
    faultOf(error) {
      if (!(error instanceof Refusal)) return null;
      const code = error.reason.errorName;
      return { kind: FAULTS.find(([names]) => names.test(code))?.[1] ?? 'other', code };
    },
    close: async () => {},
  };
}
