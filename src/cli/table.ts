import textTable from 'text-table';

/** Names come from calendars and tables, and must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}+/gu, ' ');
}

/** Aligned columns without borders, which survive a pipe and a paste. */
export function tableText(head: string[], rows: readonly (string | number | null)[][]): string {
  return textTable([head, ...rows.map((row) => row.map((cell) => printable(String(cell ?? '-'))))]);
}
