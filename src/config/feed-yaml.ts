import { stringify } from 'yaml';

/** A key to write, its value, and perhaps a comment. `yaml` is a value that is spelt already. */
export type WrittenKey = [key: string, value: string | { sql: string } | { yaml: string }, comment?: string];

/** On one line, and quoted only where YAML needs it. */
export function scalar(text: string): string {
  return /[\n\r]/.test(text) ? JSON.stringify(text) : stringify(text, { lineWidth: 0 }).trimEnd();
}

export function commentLine(text: string): string {
  return `# ${text.replace(/\p{Cc}+/gu, ' ')}`;
}

/** Keeps a name that looks like a variable from being read as one. */
export function verbatim(text: string): string {
  return text.replace(/\$\{\w+\}/g, '$$$&');
}

function keyLine([key, value, comment]: WrittenKey): string {
  const spelt =
    typeof value === 'string' ? scalar(value) : 'sql' in value ? `{ sql: ${JSON.stringify(value.sql)} }` : value.yaml;
  return `${key}: ${verbatim(spelt)}${comment ? ` ${commentLine(comment)}` : ''}`;
}

export function feedsYaml(feeds: ReadonlyMap<string, readonly WrittenKey[]>): string {
  const entries = [...feeds].flatMap(([name, keys]) => [
    `  ${scalar(name)}:`,
    ...keys.map((key) => `    ${keyLine(key)}`),
  ]);
  return ['feeds:', ...entries].join('\n');
}

/** The nearest name that a feed may have and that none has yet. */
export function feedNameFrom(wanted: string, taken: { has(name: string): boolean }): string {
  const plain =
    wanted
      .replace(/[^\p{L}\p{N}_.-]+/gu, '-')
      .replace(/^[_.-]+|[_.-]+$/g, '')
      .slice(0, 90) || 'feed';
  let name = plain;
  for (let count = 2; taken.has(name); count++) name = `${plain}-${count}`;
  return name;
}
