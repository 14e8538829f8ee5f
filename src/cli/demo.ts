import { createLog } from '../bot/log.js';
import { serveDemo } from '../demo/server.js';
import { Simulation } from '../demo/simulation.js';
import { InputError } from '../input/problems.js';
import { stopRequested } from './signals.js';

export async function demo(options: { port?: string }): Promise<void> {
  const port = options.port ?? (process.env.PORT || '0');
  if (!/^\d+$/.test(port) || Number(port) > 65535) throw new InputError(`--port: "${port}" is not a port number.`);
  console.error('Generating a company of nine shows and starting the bot…');
  const simulation = await Simulation.start(createLog('warn'));
  try {
    const server = await serveDemo(simulation, Number(port));
    console.log(`Open ${server.url} in a browser. Ctrl-C stops the demo.`);
    await stopRequested();
    server.stop();
  } finally {
    await simulation.stop();
  }
}
