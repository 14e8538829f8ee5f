import mysql from 'mysql2/promise';
import { Trino } from 'trino-client';
import { generate, six, writeConfig } from './data.mjs';
import { MAIN, node, report, timed } from './measure.mjs';

/** Beside six grouped statements from a client that is already running. */
async function beside(name, url, table, send, grouped) {
  const file = writeConfig(100, six(table), { source: { url } });
  const [ours, least] = await timed(
    5,
    () => node(MAIN, 'check', '--config', file),
    () => Promise.all(six(grouped).map(send)),
  );
  report(`check on ${name}, 600 checks`, ours, { 'the bare statements': least });
}

async function onMysql(url) {
  const pool = mysql.createPool({ uri: url, connectionLimit: 4, multipleStatements: true });
  await pool.query(`drop database if exists bench; create database bench; use bench;
    create table t (\`show\` varchar(20), at timestamp(3) null, loaded timestamp null)
    select concat('show-', seq % 100) as \`show\`, at, at + interval 1 minute as loaded
    from (select seq, now() - interval 60 + (1000000 - seq) * 10 + (seq % 20 = 0) * 172800 second as at from seq_1_to_1000000) as n`);
  const grouped = 'select `show`, max(at) from bench.t group by `show`';
  await beside('MariaDB, no index', url, 'bench.t', (sql) => pool.query(sql), grouped);
  await pool.query('create index newest on bench.t (`show`, at); analyze table bench.t');
  await beside('MariaDB, indexed', url, 'bench.t', (sql) => pool.query(sql), grouped);
  await pool.end();
}

async function onTrino(url) {
  await generate('t0', 1e6, 100, true);
  const trino = Trino.create({ server: url.replace('trino', 'http'), extraHeaders: { 'X-Trino-User': 'bench' } });
  const send = async (sql) => {
    for await (const { error } of await trino.query(sql)) if (error) throw new Error(error.message);
  };
  await send('create table if not exists memory.default.bench as select * from postgresql.public.t0');
  for (const table of ['memory.default.bench', 'postgresql.public.t0'])
    await beside(
      `Trino's ${table.split('.')[0]} connector`,
      url,
      table,
      send,
      `select show, max(at) from ${table} group by show`,
    );
}

export async function engines() {
  const { TEST_MYSQL_URL, TEST_TRINO_URL } = process.env;
  if (TEST_MYSQL_URL) await onMysql(TEST_MYSQL_URL);
  if (TEST_TRINO_URL) await onTrino(TEST_TRINO_URL);
}
