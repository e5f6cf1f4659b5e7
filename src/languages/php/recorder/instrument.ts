// Adds the recorder's calls to one of the project's files. Every line keeps its number.
import type { RecordedFunction, RecordedStatement } from '../../../protocol/recording.js';
import { childrenOf, isStatement, linesOf, nameOf, nodesIn, parser, type Node } from '../syntax.js';
import { accessesOf, decoded, type Accesses } from './accesses.js';
import type { Text } from './text.js';

interface Statement extends Accesses {
  line: number;
  /** It is part of the step before it, if that is on the same line. */
  joins: boolean;
}

export interface FunctionTable {
  id: number;
  described: RecordedFunction;
  /** One for each line. */
  lines: RecordedStatement[];
  statements: Statement[];
}

interface Scope {
  table: FunctionTable;
  /** Code that gives the call's number, and its `$this`. */
  call: string;
  receiver: string;
  byReference: boolean;
  className?: string;
}

const CALLS = '\\Breakwater\\Recorder\\Calls';
const STEPS = '\\Breakwater\\Recorder\\Steps';
/** The fields of a compound statement that its header runs. */
const HEADERS: Partial<Record<string, string[]>> = {
  if: ['test'],
  while: ['test'],
  do: ['test'],
  switch: ['test'],
  for: ['init', 'test', 'increment'],
  foreach: ['source'],
};
/** Functions whose result would show the recorder, and the method that takes it out. */
const REVEALING: Partial<Record<string, string>> = {
  get_defined_vars: 'ownVariables',
  debug_backtrace: 'ownFrames',
};

/** The first of the functions is the file's top level. */
export function instrument(
  text: Text,
  source: { file: string; test: boolean },
  numbering: { last: number },
): FunctionTable[] {
  const program = parser.parseCode(text.code, source.file) as unknown as Node;
  const [error] = nodesIn(program.errors);
  if (error) throw new Error(`its syntax at line ${error.loc.start.line} is not understood.`);
  return new Instrumenter(text, source, numbering).run(program);
}

class Instrumenter {
  readonly #tables: FunctionTable[] = [];

  constructor(
    private readonly text: Text,
    private readonly source: { file: string; test: boolean },
    private readonly numbering: { last: number },
  ) {}

  run(program: Node): FunctionTable[] {
    const table = this.#declare('<top>', program);
    this.#visit(program, { table, call: `${CALLS}::top(${table.id})`, receiver: 'null', byReference: false });
    return this.#tables;
  }

  #declare(name: string, node: Node): FunctionTable {
    const { first, last } = linesOf(node);
    const described = { name: decoded(name), ...this.source, line: first, end: last, receiver: '$this' };
    const table = { id: ++this.numbering.last, described, lines: [], statements: [] };
    this.#tables.push(table);
    return table;
  }

  #visit(node: Node, scope: Scope, parent?: Node): void {
    if (/^(function|method|closure)$/.test(node.kind)) return this.#function(node, scope);
    // It is one expression, and counts as part of the statement that runs it.
    if (node.kind === 'arrowfunc') return this.#closuresIn(node, scope);
    const named = /^(class|trait|enum)$/.test(node.kind);
    const inner = named ? { ...scope, className: nameOf(node.name) || 'class@anonymous' } : scope;
    if (isStatement(node, parent)) this.#statement(node, inner);
    const finish = this.#enter(node, inner);
    for (const child of childrenOf(node)) this.#visit(child, inner, node);
    finish?.();
  }

  #closuresIn(node: Node, scope: Scope): void {
    if (/^(closure|class)$/.test(node.kind)) this.#visit(node, scope);
    else childrenOf(node).forEach((child) => this.#closuresIn(child, scope));
  }

  #function(node: Node, outer: Scope): void {
    const { text } = this;
    const [body] = nodesIn(node.body);
    if (!body) return;
    const names: Partial<Record<string, string>> = {
      function: nameOf(node.name),
      method: `${outer.className}::${nameOf(node.name)}`,
    };
    const table = this.#declare(names[node.kind] ?? '<anonymous>', node);
    const open = text.indexOf(body);
    const close = text.closing(open);
    // A closure that names `$this` can no longer be unbound.
    const mentionsThis = text.tokens.slice(open, close).some((token) => token.text === '$this');
    const receiver = mentionsThis && node.kind !== 'function' ? 'isset($this) ? $this : null' : 'null';
    const parameters = nodesIn(node.arguments).map(({ name }) => `'$${nameOf(name)}' => $${nameOf(name)}`);
    text.after(open, `$__bw = ${CALLS}::enter(${table.id}, [${parameters.join(', ')}], ${receiver}); try {`);
    this.#visit(body, { ...outer, table, call: '$__bw', receiver, byReference: node.byref === true });
    text.before(
      close,
      `} catch (\\Throwable $__bwError) { ${CALLS}::threw($__bw, $__bwError); throw $__bwError; }` +
        ` finally { if (${CALLS}::leave($__bw)) ${STEPS}::end($__bw, \\get_defined_vars(), ${receiver}); }`,
    );
  }

  /** Makes the insertions that come before the node's children, and returns those that come after. */
  #enter(node: Node, scope: Scope): (() => void) | undefined {
    const { text } = this;
    if (node.kind === 'catch' && node.variable) {
      const body = text.find(text.indexOf(node), '{');
      text.after(body, `${CALLS}::raised(${scope.call}, $${nameOf(node.variable)});`);
    }
    const hider = node.kind === 'call' && REVEALING[nameOf(node.what).replace(/^\\/, '')];
    if (hider && nodesIn(node.what)[0]?.kind === 'name') {
      const name = text.indexOf(nodesIn(node.what)[0] as Node);
      return this.#wrap(name, text.closing(name + 1) + 1, `${CALLS}::${hider}(`);
    }
    if (node.kind === 'return' && node.expr && scope.call === '$__bw') {
      const keyword = text.indexOf(node);
      // A reference cannot pass through a call.
      if (scope.byReference) text.before(keyword, `if (${CALLS}::returnsReference($__bw)); else `);
      else return this.#wrap(keyword + 1, text.endOfExpression(keyword + 1), `${CALLS}::result($__bw, `);
    }
    if (/^yield(from)?$/.test(node.kind) && node.value && !scope.byReference) {
      const keyword = text.indexOf(node);
      const value = (node.key ? text.find(keyword, 'T_DOUBLE_ARROW') : keyword) + 1;
      const method = node.kind === 'yield' ? 'yielded' : 'suspended';
      return this.#wrap(value, text.endOfExpression(value), `${CALLS}::${method}($__bw, `);
    }
    return undefined;
  }

  #wrap(first: number, end: number, opening: string): () => void {
    this.text.before(first, ` ${opening}`);
    return () => this.text.after(end - 1, ')');
  }

  #statement(node: Node, scope: Scope): void {
    const { text } = this;
    const start = text.startOf(node);
    if (text.type(start) === 'T_OPEN_TAG_WITH_ECHO' || text.type(start - 1) === 'T_OPEN_TAG_WITH_ECHO')
      return;
    const header = HEADERS[node.kind]?.flatMap((field) => nodesIn(node[field]));
    const parts = header ?? childrenOf(node);
    const line = (node.kind === 'do' ? (parts[0] as Node) : node).loc.start.line;
    const end = header ? Math.max(line, ...header.map((each) => each.loc.end.line)) : node.loc.end.line;
    const accesses = accessesOf(parts);
    const step = this.#step(scope, { line, end, body: bodyOf(node, end) }, accesses);

    if (/^(if|while|do)$/.test(node.kind)) {
      const keyword = node.kind === 'do' ? this.#whileOf(parts[0] as Node) : start;
      return text.after(text.find(keyword, '('), `${step} ?? `);
    }
    // This form fits wherever a statement does, with or without braces.
    text.before(start, ` if ${step}; else `);
    if (node.kind !== 'for' && node.kind !== 'foreach') return;
    const close = text.closing(start + 1);
    if (node.kind === 'for') {
      const second = text.find(text.find(start + 2, ';') + 1, ';');
      return text.after(second, text.type(second + 1) === ')' ? step : `${step}, `);
    }
    const turn = this.#step(scope, { line }, accessesOf([], nodesIn([node.key, node.value])));
    if (/^[{:]$/.test(text.type(close + 1))) text.after(close + 1, `${turn};`);
    else text.after(close, ` if ${turn}; else `);
  }

  #whileOf(test: Node): number {
    let index = this.text.indexOf(test);
    while (index > 0 && this.text.type(index) !== 'T_WHILE') index--;
    return index;
  }

  /** An expression that is null. */
  #step({ table, call, receiver }: Scope, place: RecordedStatement, accesses: Accesses): string {
    const { line, end = line, body } = place;
    const reads = accesses.reads.map(({ text }) => text);
    const shared = table.lines.findLast((each) => each.line === line);
    if (shared) shared.reads = [...new Set([...(shared.reads ?? []), ...reads])];
    else table.lines.push({ line, end: end > line ? end : undefined, reads, body });
    const statement = {
      ...accesses,
      line,
      check: accesses.check && this.source.test,
      joins: shared !== undefined,
    };
    const index = table.statements.push(statement) - 1;
    return `(${CALLS}::step(${call}, ${index}) ? ${STEPS}::begin(${call}, ${index}, \\get_defined_vars(), ${receiver}) : null)`;
  }
}

function bodyOf(node: Node, headerEnd: number): RecordedStatement['body'] {
  if (node.kind !== 'if' && node.kind !== 'while') return undefined;
  const inside = nodesIn(node.body).flatMap((body) =>
    body.kind === 'block' ? nodesIn(body.children) : body,
  );
  const [first, last] = [inside[0]?.loc.start.line, inside.at(-1)?.loc.end.line];
  return first !== undefined && last !== undefined && first > headerEnd ? [first, last] : undefined;
}
