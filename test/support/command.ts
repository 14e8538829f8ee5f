import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** Starts the built command, with none of this process's settings. */
export function launch(args: string[], env: Record<string, string> = {}, cwd?: string, main = MAIN) {
  const child = spawn(process.execPath, [main, ...args], { env, cwd });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await ended;
  });
  return { child, output, ended };
}

export function run(args: string[], env?: Record<string, string>, cwd?: string) {
  return launch(args, env, cwd).ended;
}
