import { spawnSync } from 'node:child_process';

export const MAIN = 'dist/cli/main.js';

// From Linux's own record, since getrusage counts what the parent had when it forked.
const REPORT_PEAK =
  'data:text/javascript,import fs from "node:fs";process.on("exit",()=>console.error(fs.readFileSync("/proc/self/status","utf8")))';

function run(args) {
  const { status, stderr } = spawnSync(process.execPath, args, {
    encoding: 'utf8',
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  if (status > 1 || /\n\s+at /.test(stderr)) throw new Error(stderr);
  return stderr;
}

/** Runs a whole Node process. */
export function node(...args) {
  run(args);
}

/** The same, giving its peak memory in MB. */
export function peakOf(...args) {
  return Math.round(Number(/VmHWM:\s+(\d+)/.exec(run(['--import', REPORT_PEAK, ...args]))[1]) / 1024);
}

export function percentile(values, percent) {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1];
}

export async function once(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** The median of each piece of work, in milliseconds. They take turns, so that a busy moment costs them alike. */
export async function timed(runs, ...works) {
  const times = works.map(() => []);
  for (let run = 0; run < runs; run++) for (const [at, work] of works.entries()) times[at].push(await once(work));
  return times.map((each) => percentile(each, 50));
}

export const ms = (time) => `${time.toFixed(time < 10 ? 1 : 0)} ms`;

/** @param baselines Times by name. */
export function report(work, time, baselines = {}, more = '') {
  const ratios = Object.entries(baselines).map(
    ([name, other]) => `, ${(time / other).toFixed(2)}x ${name} (${ms(other)})`,
  );
  console.log(`${work}: ${ms(time)}${ratios.join('')}${more && `; ${more}`}`);
}
