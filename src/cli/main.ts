#!/usr/bin/env node
import nodeModule from 'node:module';
import { CommanderError } from 'commander';
import { loadDotenv } from '../config/dotenv.js';
import { exitCodeFor } from './failure.js';
import { createProgram } from './program.js';

// From Node 22, this spares each run compiling the command's code again.
(nodeModule as { enableCompileCache?(): void }).enableCompileCache?.();

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await createProgram()
    .hook('preAction', (_, command) => loadDotenv(command.opts().config))
    .parseAsync();
} catch (error) {
  process.exitCode = error instanceof CommanderError ? error.exitCode && 2 : exitCodeFor(error);
}
