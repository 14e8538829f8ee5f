import { spawnSync } from 'node:child_process';

const REPORT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

/** Runs a whole Node process, and gives its peak memory in MB. */
export function node(...args) {
  const { status, stderr } = spawnSync(process.execPath, ['--import', REPORT_PEAK, ...args], {
    encoding: 'utf8',
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  if (status > 1 || /\n\s+at /.test(stderr)) throw new Error(stderr);
  return Math.round(Number(/peak (\d+)/.exec(stderr)[1]) / 1024);
}
