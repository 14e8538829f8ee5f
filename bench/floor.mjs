// The least that could answer: a bare process that sends the given statements on four connections.
import pg from 'pg';

const pool = new pg.Pool({ connectionString: process.env.TEST_DATABASE_URL, max: 4 });
await Promise.all(process.argv.slice(2).map((sql) => pool.query(sql)));
await pool.end();
