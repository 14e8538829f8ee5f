import { createInterface } from 'node:readline/promises';
import { InputError } from '../../input/problems.js';
import { BadValue } from '../../input/values.js';
import { readOption } from '../options.js';
import { printable } from '../table.js';

export interface Question<T> {
  text: string;
  /** The option that answers it, and what was given for that. */
  flag?: [name: string, value: string | undefined];
  proposed: string;
  read(answer: string): T;
}

/** Takes each answer from its option, or else from the person at the terminal, or else as proposed. */
export class Questions {
  private readonly lines: AsyncIterator<string> | undefined;
  private readonly terminal: ReturnType<typeof createInterface> | null;
  private ended = false;

  constructor(readonly interactive: boolean) {
    this.terminal = interactive ? createInterface({ input: process.stdin, output: process.stderr }) : null;
    // Made at once, so that it keeps what is typed or pasted ahead.
    this.lines = this.terminal?.[Symbol.asyncIterator]();
    this.terminal?.on('close', () => {
      this.ended = true;
    });
    this.terminal?.on('SIGINT', () => process.exit(130));
  }

  async ask<T>({ text, flag = [text, undefined], proposed, read }: Question<T>): Promise<T> {
    const [name, given] = flag;
    if (given !== undefined || !this.terminal) return readOption(name, given ?? proposed, read);
    for (;;) {
      this.terminal.setPrompt(printable(`${text}${proposed ? ` [${proposed}]` : ''}: `));
      // Input that was pasted ahead can end before its lines have been asked for.
      if (!this.ended) this.terminal.prompt();
      const line = await this.lines?.next();
      if (!line || line.done) throw new InputError('\nStopped. Nothing was written.');
      try {
        return read(line.value.trim() || proposed);
      } catch (error) {
        if (!(error instanceof BadValue)) throw error;
        console.error(error.message);
      }
    }
  }

  close(): void {
    if (!this.terminal) return;
    this.terminal.close();
    // After input that was typed ahead, the terminal can still be being read, which would keep the process alive.
    process.stdin.unref();
  }
}
