const PART = String.raw`[\p{L}_][\p{L}\p{N}_$]*|"(?:[^"]|"")+"|\x60(?:[^\x60]|\x60\x60)+\x60`;

/** Up to three parts. Either kind of quotation mark serves on any database. */
export const TABLE_NAME: RegExp = new RegExp(`^(?:${PART})(?:\\.(?:${PART})){0,2}$`, 'u');

export function tableNameParts(table: string): { name: string; quoted: boolean }[] {
  return [...table.matchAll(new RegExp(PART, 'gu'))].map(([part]) => {
    const mark = /^["`]/.exec(part)?.[0];
    return { name: mark ? part.slice(1, -1).replaceAll(mark + mark, mark) : part, quoted: mark !== undefined };
  });
}

/** Quotes the parts that would not otherwise keep their spelling. */
export function spellTableName(parts: readonly string[]): string {
  return parts.map((part) => (/^[a-z_][a-z0-9_]*$/.test(part) ? part : `"${part.replaceAll('"', '""')}"`)).join('.');
}
