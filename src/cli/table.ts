import Table from 'cli-table3';

const BORDERS = ['top', 'top-mid', 'top-left', 'top-right', 'bottom', 'bottom-mid', 'bottom-left', 'bottom-right'];
const RULES = ['left', 'left-mid', 'mid', 'mid-mid', 'right', 'right-mid'];
const CHARS = { ...Object.fromEntries([...BORDERS, ...RULES].map((part) => [part, ''])), middle: '  ' };

/** Names come from calendars and tables, and must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}+/gu, ' ');
}

/** Aligned columns without borders, which survive a pipe and a paste. */
export function tableText(head: string[], rows: readonly (string | number | null)[][]): string {
  const table = new Table({
    head,
    chars: CHARS,
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
  });
  for (const row of rows) table.push(row.map((cell) => printable(String(cell ?? '-'))));
  return table.toString().replace(/ +$/gm, '');
}
