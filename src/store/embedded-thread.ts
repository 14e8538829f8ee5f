import { parentPort, workerData } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import { openDurably, sessionOf } from './pglite.js';

// PGlite blocks its thread for the length of each statement, so it has one of its own.

const session = sessionOf(await openDurably(workerData));
createBirpc(session, {
  post: (message) => parentPort?.postMessage(message),
  on: (listener) => parentPort?.on('message', listener),
});
