// Parsing and instrumenting, in a bundle of its own: a process that runs none of the project's code never loads it.
import { parse, type AnyNode, type BlockStatement, type Program } from 'acorn';
import {
  INSERTION_END,
  INSERTION_START,
  RECORDER_GLOBAL,
  type FileTables,
  type InstrumentOptions,
} from '../tables.js';
import { Edits } from './edits.js';
import { Instrumenter } from './instrumenter.js';
import { Source } from './source.js';
import { childrenOf, tsxWrapperOf, wrapperOf } from './syntax.js';
import { Variables } from './variables.js';

/** Throws if the code does not parse. Code with nothing of the project's in it comes back as it is. */
export function instrument(code: string, options: InstrumentOptions): string {
  const program = parseAs(code, options.format);
  const wrapper = options.format === 'wrapped' ? wrapperOf(program) : tsxWrapperOf(program, code);
  if (options.format === 'wrapped' && !wrapper) throw new Error('it runs as a script through node:vm');
  const block = wrapper?.body as BlockStatement | undefined;
  const { body } = block ?? program;
  const end = block ? block.end - 1 : code.length;
  // Vitest puts a second pair of braces around the module.
  const start =
    block && options.format === 'wrapped' ? block.start + (code.startsWith('{{', block.start) ? 2 : 1) : 0;
  const source = new Source(code, start, options);
  const first = source.start({ start, end });
  if (!first || body.length === 0) return code;

  const { file, columnOffset = 0 } = options;
  const script = program.sourceType === 'module' ? (options.moduleUrl ?? options.script) : options.script;
  const lists = { functions: [], lines: [], inputs: [], targets: [], insertions: [], notes: [] };
  const tables: FileTables = {
    script,
    file,
    tag: tagOf(file),
    columnOffset,
    mapping: source.lineMapping(),
    ...lists,
  };
  const edits = new Edits(code);
  const variables = options.values ? new Variables(program, code) : undefined;
  Instrumenter.topLevel(
    { options, edits, source, tables, variables, ancestors: [] },
    wrapper ?? program,
    body,
    end,
    first,
  );
  const { text, insertions } = edits.apply(end);
  const loading = `${RECORDER_GLOBAL}(${literal(JSON.stringify({ ...tables, insertions }))},()=>${literal(code)},globalThis)`;
  return `${text}\n${INSERTION_START}function $bwLoad(){return $bw=${loading}}${INSERTION_END}${code.slice(end)}`;
}

/** The call that V8 places at this offset, if it has one argument. */
export function singleArgumentCall(code: string, offset: number): { start: number; end: number } | undefined {
  let found: AnyNode | undefined;
  for (let node: AnyNode | undefined = parseAs(code, 'unknown'); node;) {
    if (node.type === 'CallExpression' && offset <= node.callee.end + 1) found = node;
    node = childrenOf(node).find(({ start, end }) => start <= offset && offset < end);
  }
  return found?.type === 'CallExpression' && found.arguments.length === 1 ? found : undefined;
}

function parseAs(code: string, format: InstrumentOptions['format']): Program {
  const sourceType = format === 'module' ? 'module' : 'commonjs';
  try {
    return parse(code, { ecmaVersion: 'latest', sourceType, ranges: true });
  } catch (error) {
    if (format !== 'unknown') throw error;
    return parseAs(code, 'module');
  }
}

/** Threads instrument files too, so no counter would do. */
function tagOf(file: string): number {
  let hash = 0;
  for (const character of file) hash = (Math.imul(hash, 31) + character.charCodeAt(0)) >>> 0;
  return hash;
}

/** With its slashes escaped, no tool finds a source map's comment in it. */
function literal(text: string): string {
  return JSON.stringify(text).replaceAll('/', '\\/');
}
