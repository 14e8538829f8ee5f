import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { type Problem, refuse } from '../input/problems.js';
import { readTextFile } from '../input/text-file.js';
import type { Finding, Path } from './fields.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface YamlFile {
  /** Every scalar is text, with `${NAME}` filled in from the environment. */
  data: unknown;
  problems: Problem[];
  locate(finding: Finding): Problem;
}

const MOST_ALIASES = 5000;

function pathText(path: Path): string {
  return path.map((part, at) => (typeof part === 'number' ? `[${part}]` : `${at ? '.' : ''}${String(part)}`)).join('');
}

export function readYamlFile(file: string, env: Environment): YamlFile {
  const lineCounter = new LineCounter();
  const options = { lineCounter, schema: 'failsafe', merge: true, prettyErrors: false, logLevel: 'error' } as const;
  const document = parseDocument(readTextFile(file).replace(/\r\n?/g, '\n'), options);
  const problemAt = (offset: number, message: string): Problem => ({
    file,
    line: lineCounter.linePos(offset).line,
    message,
  });
  if (document.errors.length > 0) {
    const advice = 'Check the indentation, and quote values that hold { } [ ] : # or *.';
    refuse(document.errors.map(({ pos, message }) => problemAt(pos[0], `${message}. ${advice}`)));
  }

  const problems: Problem[] = [];
  visit(document, {
    // A key set to null is a key left out.
    Pair: (_, { value }) =>
      isScalar(value) && value.type === 'PLAIN' && /^(~|null)$/i.test(String(value.value)) ? visit.REMOVE : undefined,
    Scalar(_, node) {
      if (typeof node.value !== 'string') return;
      node.value = node.value.replace(/\$?\$\{(\w+)\}/g, (whole, name: string) => {
        if (whole.startsWith('$$')) return whole.slice(1);
        const unset = `The environment variable ${name} is not set. Set it, or write the value here.`;
        if (!env[name]) problems.push(problemAt(node.range?.[0] ?? 0, unset));
        return env[name] || whole;
      });
    },
  });

  /** The deepest key or item of the path that the file has. */
  function offsetOf(path: Path): number {
    let node: unknown = document.contents;
    let offset = 0;
    for (const part of path) {
      const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === part) : undefined;
      const marker: unknown = isSeq(node) ? node.items[Number(part)] : pair?.key;
      if (!isNode(marker)) break;
      offset = marker.range?.[0] ?? offset;
      node = pair ? pair.value : marker;
    }
    return offset;
  }

  try {
    return {
      data: document.toJS({ maxAliasCount: MOST_ALIASES }),
      problems,
      locate: ({ path, message }) => problemAt(offsetOf(path), `${pathText(path) || 'the config'}: ${message}`),
    };
  } catch (error) {
    return refuse([{ file, line: null, message: `${(error as Error).message}. Check its anchors and aliases.` }]);
  }
}
