// Walks a file and inserts the probes: calls of the methods of `Frame`. No callee is ever wrapped, since V8 quotes
// callees in messages such as "cart.total is not a function".
import type * as acorn from 'acorn';
import type { RecordedStatement } from '../../../../protocol/recording.js';
import type { FunctionTable } from '../tables.js';
import { Assignment, variablesProbe } from './assignments.js';
import type { FileContext, FunctionContext } from './context.js';
import { functionName, isNamingHelper } from './function-names.js';
import { StatementInputs } from './inputs.js';
import type { Place } from './source.js';
import {
  childrenOf,
  isAnonymousFunction,
  isFunction,
  redeclaredFunction,
  targetsOf,
  type AnyFunction,
} from './syntax.js';

type Node = acorn.AnyNode;
type Loop = acorn.ForInStatement | acorn.ForOfStatement;

/** Node prints no crash banner for a line with this, which leaves the recorder to print the original line. */
const NO_BANNER = '/*node-do-not-add-exception-line*/';
const ASSERTION =
  /^(await |return )?(\w+\.)?(expect(\(|\.poll)|assert\w*[.(]|(ok|(not)?(deep)?(strict)?equal|throws|rejects)\()|^[^=]*\.should\./i;
/** These return even when they have failed. */
const DEFERRED_ASSERTION = /Snapshot\(/;

export class Instrumenter {
  readonly #ancestors: Node[] = [];
  #fn!: FunctionContext;
  /** False in code that gets no probes of its own, such as a parameter's default. Functions in it still do. */
  #probing = false;

  constructor(private readonly file: FileContext) {}

  topLevel(node: Node, body: Node[], end: number, first: Place): void {
    const { file, lines } = first.source;
    const description = { name: '<module>', file, line: 1, end: lines.lineAt(lines.text.trimEnd().length) };
    const fn = this.#context(node, first, { description, parameters: [], statements: [] });
    this.#fn = fn;
    const prelude = this.#insert(startOfBody(body, end), '');
    for (const each of body) this.#statement(each);
    prelude.text = `;var $bw,${fn.frame}=${enter(0, this.file.tables.tag)}${temporaries(fn)};${fn.frame}.begin();`;
    this.#insert(body.at(-1)?.end ?? end, `;${fn.frame}.returns();`);
  }

  #context(node: Node, { source }: Place, table: FunctionTable): FunctionContext {
    const outer = this.#fn as FunctionContext | undefined;
    const depth = outer ? outer.depth + 1 : 0;
    const parent = this.#ancestors.at(-1);
    const isConstructor = parent?.type === 'MethodDefinition' && parent.kind === 'constructor';
    const derived = isConstructor && Boolean((this.#ancestors.at(-3) as acorn.Class).superClass);
    const thisMayThrow = derived || node.type === 'ArrowFunctionExpression';
    if (source.test) table.description.test = true;
    this.file.tables.functions.push(table);
    const temporaries = { used: 0, declared: 0 };
    return { node, frame: `$bw${depth}`, depth, outer, table, source, thisMayThrow, temporaries };
  }

  #function(node: AnyFunction): void {
    const { source, tables } = this.file;
    const parent = this.#ancestors.at(-1);
    const isMethod =
      parent?.type === 'MethodDefinition' || (parent?.type === 'Property' && parent.value === node);
    const head = { start: isMethod ? parent.start : node.start, end: node.body.start + 1 };
    const place = source.start(head);
    if (!place) return this.#unprobed(node);
    const nameOf = (each: acorn.Identifier): string | undefined => source.nameOf(each, place.source);
    const name = functionName(node, this.#ancestors, nameOf) ?? '<anonymous>';
    const twice = node.body.type === 'BlockStatement' && redeclaredFunction(node.body.body);
    if (twice) {
      tables.notes.push(
        `${name} at ${place.source.file}:${place.line} is not recorded: it declares ${twice} twice.`,
      );
      return this.#unprobed(node);
    }
    for (const parameter of node.params) this.#unprobed(parameter, node);

    const parameters = (node.params.flatMap(targetsOf) as acorn.Identifier[]).filter(nameOf);
    const table: FunctionTable = {
      description: { name, file: place.source.file, line: place.line, end: source.lastLine(node, place) },
      parameters: parameters.map((each) => nameOf(each) as string),
      statements: [],
      generator: node.generator || undefined,
      inline: (/^(Call|New)Expression$/.test(parent?.type ?? '') && name === '<anonymous>') || undefined,
    };
    const index = tables.functions.length;
    const [outer, probing] = [this.#fn, this.#probing];
    this.#fn = this.#context(node, place, table);
    const operands = parameters.map((each) => each.name);
    if (!this.#fn.thisMayThrow && usesThis(node.body)) {
      table.description.receiver = 'this';
      table.parameters.unshift('this');
      operands.unshift('this');
    }
    this.#ancestors.push(node);
    this.#functionBody(node, enter(index, tables.tag, outer.frame), operands);
    this.#ancestors.pop();
    [this.#fn, this.#probing] = [outer, probing];
  }

  #functionBody(node: AnyFunction, entering: string, operands: string[]): void {
    const { edits, options } = this.file;
    const fn = this.#fn;
    const { frame } = fn;
    const { body } = node;
    const rethrows = options.values && (options.mayRethrow || node.async);
    const catching = rethrows ? `catch($bwe){${frame}.raised($bwe);throw $bwe${NO_BANNER}}` : '';
    const closing = `}${catching}finally{${frame}.exit()}`;
    const opening = (): string => {
      const beginning = options.values ? `${frame}.on&&${frame}.begin(${operands.join()});` : '';
      return `var ${frame}=${entering}${temporaries(fn)};try{${beginning}`;
    };
    if (body.type === 'BlockStatement') {
      const prelude = this.#insert(startOfBody(body.body, body.end - 1), '');
      for (const each of body.body) this.#statement(each);
      prelude.text = `;${opening()}`;
      this.#insert(body.end - 1, `${options.values ? `;${frame}.returns()` : ''}${closing}`);
      return;
    }
    const prelude = this.#insert(edits.after('=>', node.params.at(-1)?.end ?? node.start), '');
    const step = this.#step(body, [body]);
    this.#checked(body);
    prelude.text = `{${opening()}${step};return ${options.values ? `${frame}.returns` : ''}((`;
    this.#insert(node.end, `))${closing}}`);
  }

  /** Registers a statement, and gives the expression that records its start. Its expressions come next. */
  #step(range: Pick<Node, 'start' | 'end'>, reads: Node[], details: Partial<RecordedStatement> = {}): string {
    const { source, tables, variables } = this.file;
    const fn = this.#fn;
    const place = source.start(range);
    fn.temporaries.used = 0;
    this.#probing = place?.source === fn.source;
    if (!place || !this.#probing) return '0';
    const { line } = place;
    const inputs = variables && new StatementInputs(this.file, fn, range.start, reads);
    const index = tables.lines.push(inputs?.mayBlock ? -line : line) - 1;
    if (inputs) this.#describe(line, source.lastLine(range, place), inputs.names, details);
    return [`${fn.frame}.at(${index})`, inputs?.probe()].filter(Boolean).join('&&');
  }

  /** Statements that share a line are described as one. */
  #describe(line: number, end: number, names: Set<string>, details: Partial<RecordedStatement>): void {
    const { statements, description } = this.#fn.table;
    let statement = statements.at(-1);
    if (statement?.line !== line) statements.push((statement = { line }));
    Object.assign(statement, details);
    if (end > (statement.end ?? line)) statement.end = end;
    if (names.size > 0) statement.reads = [...new Set([...(statement.reads ?? []), ...names])];
    description.end = Math.max(description.end, end);
  }

  /** `start` is that of its labels or its `export`, before which its probe must stand. */
  #statement(node: Node, start = node.start): void {
    const { frame } = this.#fn;
    const begin = (
      end: number,
      reads: (Node | null | undefined)[],
      details?: Partial<RecordedStatement>,
    ): void => {
      const step = this.#step(
        { start: node.start, end },
        reads.filter((each) => each != null),
        details,
      );
      if (this.#probing) this.#insert(start, `${step};`);
    };
    this.#ancestors.push(node);
    switch (node.type) {
      case 'LabeledStatement':
        this.#statement(node.body, start);
        break;
      case 'ExportNamedDeclaration':
      case 'ExportDefaultDeclaration':
        if (node.declaration) this.#statement(node.declaration, start);
        break;
      case 'BlockStatement':
        for (const each of node.body) this.#statement(each);
        break;
      case 'FunctionDeclaration':
        this.#ancestors.pop();
        return this.#function(node);
      case 'ImportDeclaration':
      case 'ExportAllDeclaration':
      case 'EmptyStatement':
      case 'WithStatement':
        break;
      case 'IfStatement':
        begin(node.test.end, [node.test], this.#bodyLines(node, node.consequent));
        this.#expression(node.test);
        this.#body(node.consequent);
        if (node.alternate) this.#body(node.alternate);
        break;
      case 'WhileStatement':
        this.#loopTest(node.test, node.start, this.#bodyLines(node, node.body));
        this.#body(node.body);
        break;
      case 'DoWhileStatement':
        this.#body(node.body);
        this.#loopTest(node.test, node.test.start);
        break;
      case 'ForStatement':
        begin((node.update ?? node.test ?? node.init)?.end ?? node.start + 3, [node.init]);
        this.#countingLoop(node);
        break;
      case 'ForInStatement':
      case 'ForOfStatement':
        begin(node.right.end, [node.right]);
        this.#iteratingLoop(node);
        break;
      case 'SwitchStatement':
        begin(node.discriminant.end, [node.discriminant]);
        this.#expression(node.discriminant);
        for (const { test, consequent } of node.cases) {
          if (test) this.#unprobed(test, node);
          for (const each of consequent) this.#statement(each);
        }
        break;
      case 'TryStatement':
        this.#tryStatement(node);
        break;
      case 'ReturnStatement':
        begin(node.end, [node.argument]);
        this.#returnStatement(node);
        break;
      case 'ThrowStatement':
        begin(node.end, [node.argument]);
        if (this.#probing) this.#insert(node.start, NO_BANNER);
        this.#wrap(node.argument, `${frame}.throws(${node.start},(`, '))');
        break;
      case 'VariableDeclaration':
      case 'ClassDeclaration': {
        const declared = node.type === 'ClassDeclaration' ? targetsOf(node.id) : targetsOf(node);
        if (node.type === 'ClassDeclaration') begin(node.body.start, []);
        else if (node.kind === 'var' && node.declarations.every(({ init }) => !init)) break;
        else begin(node.end, node.declarations);
        for (const child of childrenOf(node)) this.#expression(child);
        const probe = this.#probing && variablesProbe(this.file, this.#fn, declared);
        if (probe) this.#insert(node.end, `;${probe};`);
        break;
      }
      case 'ExpressionStatement':
        if (node.directive !== undefined) break;
        if (this.#isCompilerHelper(node.expression)) this.#unprobed(node.expression, node);
        else {
          begin(node.end, [node.expression]);
          this.#checked(node.expression);
        }
        break;
      default:
        // `break`, `continue`, `debugger`, and the expression of an `export default`.
        begin(node.end, [node]);
        this.#ancestors.pop();
        return this.#expression(node);
    }
    this.#ancestors.pop();
  }

  /** The body of an `if` or a loop, in braces of ours. */
  #body(node: Node, before = '', after = ''): void {
    this.#insert(node.start, node.type === 'BlockStatement' && !before ? '' : `{${before}`);
    this.#statement(node);
    this.#insert(node.end, node.type === 'BlockStatement' && !before ? '' : `${after}}`);
  }

  #bodyLines(header: Node, body: Node): Partial<RecordedStatement> {
    const { source, variables } = this.file;
    const first = variables && (body.type === 'BlockStatement' ? body.body[0] : body);
    const place = first && source.start(first);
    if (!place || place.line <= (source.start(header)?.line ?? Infinity)) return {};
    return { body: [place.line, source.lastLine(body, place)] };
  }

  #loopTest(test: Node, start: number, details?: Partial<RecordedStatement>): void {
    const step = this.#step({ start, end: test.end }, [test], details);
    this.#wrap(test, `${step},`, '');
  }

  /** The header is one step for its start, and one for each update with the test after it. */
  #countingLoop(node: acorn.ForStatement): void {
    const { edits, tables, variables } = this.file;
    const { init, test, update } = node;
    const fn = this.#fn;
    const again = this.#probing ? `${fn.frame}.at(${tables.lines.length - 1})` : '';
    if (init) this.#expression(init);
    const declared =
      again && init?.type === 'VariableDeclaration' && variablesProbe(this.file, fn, targetsOf(init));
    if (declared) this.#insert(init.end, `,$bwi=${declared}`);
    if (test) {
      const inputs = again && variables && new StatementInputs(this.file, fn, test.start, [test]);
      const line = Math.abs(tables.lines.at(-1) ?? 0);
      if (inputs && fn.table.statements.at(-1)?.line === line) this.#describe(line, line, inputs.names, {});
      const probe = inputs && inputs.probe();
      this.#wrap(test, probe ? `${fn.frame}.on&&${probe},` : '', '');
    }
    if (update) this.#wrap(update, `${again},`, '');
    else this.#insert(edits.after(';', test?.end ?? edits.after(';', init?.end ?? node.start)), again);
    this.#body(node.body);
  }

  #iteratingLoop(node: Loop): void {
    const { frame } = this.#fn;
    const probing = this.#probing;
    const index = this.file.tables.lines.length - 1;
    const awaits = node.type === 'ForOfStatement' && node.await;
    this.#unprobed(node.left, node);
    this.#wrap(node.right, awaits ? `${frame}.delegates(` : '', awaits ? ')' : '');
    if (!probing) return this.#body(node.body);
    const next = `${frame}.iterates(${index});${variablesProbe(this.file, this.#fn, targetsOf(node.left))};`;
    this.#body(node.body, awaits ? `${next}try{` : next, awaits ? `}finally{${frame}.pauses()}` : '');
  }

  #tryStatement({ block, handler, finalizer }: acorn.TryStatement): void {
    const { frame } = this.#fn;
    const { values } = this.file.options;
    this.#statement(block);
    if (handler) {
      const { param, body } = handler;
      if (param) this.#unprobed(param, handler);
      else this.#insert(body.start, '($bwe)');
      const pattern = param?.type === 'Identifier' ? param.name : '';
      const step = this.#step({ start: handler.start, end: body.start + 1 }, []);
      const bound = variablesProbe(this.file, this.#fn, targetsOf(param));
      this.#insert(body.start + 1, `${frame}.raised(${param ? pattern : '$bwe'});${step};${bound};`);
      this.#statement(body);
    }
    if (!finalizer) return;
    // A result that is waiting counts only if this block completes.
    if (values) this.#insert(finalizer.start + 1, `const $bwr=${frame}.takeResult();`);
    this.#statement(finalizer);
    if (values) this.#insert(finalizer.end - 1, `;${frame}.result=$bwr`);
  }

  #returnStatement({ start, end, argument }: acorn.ReturnStatement): void {
    const { frame, depth } = this.#fn;
    const recorded = this.file.options.values || depth === 0;
    if (argument) {
      if (recorded) this.#insert(argument.start, `${frame}.returns((`);
      this.#checked(argument);
      if (recorded) this.#insert(argument.end, '))');
    } else if (recorded) {
      // A bare `return` ends at its line, but a call would go on into the next.
      const keywordEnd = start + 'return'.length;
      this.#insert(keywordEnd, ` ${frame}.returns()${end === keywordEnd ? ';' : ''}`);
    }
  }

  /** A statement's whole expression. In test code, an assertion that completes is a passed check. */
  #checked(node: Node): void {
    const { source, edits } = this.file;
    const place =
      this.#probing && this.#fn.source.test && /Call|Await|Member/.test(node.type) && source.start(node);
    const asserts =
      place &&
      ASSERTION.test(source.textAt(place)) &&
      !DEFERRED_ASSERTION.test(edits.code.slice(node.start, node.end));
    this.#wrap(node, asserts ? `${this.#fn.frame}.checked(` : '', asserts ? ')' : '');
  }

  #isCompilerHelper(node: Node): boolean {
    if (node.type !== 'CallExpression' || node.callee.type !== 'Identifier') return false;
    return isNamingHelper(node) || !this.file.source.nameOf(node.callee, this.#fn.source);
  }

  #expression(node: Node): void {
    if (isFunction(node)) return this.#function(node);
    if (node.type === 'PropertyDefinition' || node.type === 'StaticBlock') {
      if (this.#probing) return this.#unprobed(node);
    }
    this.#ancestors.push(node);
    if (!this.#probing || !this.#probed(node)) for (const child of childrenOf(node)) this.#expression(child);
    this.#ancestors.pop();
  }

  /** Says whether this kind of expression has a probe. If so, all that is in it has been visited. */
  #probed(node: Node): boolean {
    const { frame } = this.#fn;
    if (node.type === 'AwaitExpression' || node.type === 'YieldExpression') {
      const yielding = node.type === 'YieldExpression' && (node.delegate ? 'delegates' : 'yields');
      const pausing = `${frame}.${yielding || 'pauses'}(`;
      this.#insert(node.start, `${frame}.resumes(`);
      if (node.argument) this.#wrap(node.argument, `${pausing}(`, '))');
      this.#insert(node.end, node.argument ? ')' : ` ${pausing}))`);
      return true;
    }
    if (!this.file.variables) return false;
    if (node.type === 'UpdateExpression') return this.#assignment(node, node.argument);
    if (node.type === 'UnaryExpression' && node.operator === 'delete')
      return node.argument.type === 'MemberExpression' && this.#assignment(node, node.argument);
    if (node.type !== 'AssignmentExpression') return false;
    return (
      !(node.left.type === 'MemberExpression' && isAnonymousFunction(node.right)) &&
      this.#assignment(node, node.left)
    );
  }

  #assignment(node: Node, pattern: Node): true {
    const assignment = new Assignment(this.file, this.#fn);
    const kept: [Node, string][] = [];
    for (const target of targetsOf(pattern)) {
      if (target.type === 'Identifier') assignment.addVariable(target);
      else kept.push(...assignment.addProperty(target, node.type === 'UnaryExpression'));
    }
    const [before, after] = assignment.around();
    this.#insert(node.start, before);
    for (const [part, name] of kept) this.#insert(part.start, `(${name}=(`);
    this.#expression(pattern);
    for (const [part] of kept) this.#insert(part.end, '))');
    if (node.type === 'AssignmentExpression') this.#expression(node.right);
    this.#insert(node.end, after);
    return true;
  }

  #wrap(node: Node, before: string, after: string): void {
    const probing = this.#probing;
    if (probing) this.#insert(node.start, before);
    this.#expression(node);
    if (probing) this.#insert(node.end, after);
  }

  /** Visits only the functions inside this node. */
  #unprobed(node: Node, parent?: Node): void {
    const probing = this.#probing;
    this.#probing = false;
    this.#ancestors.push(parent ?? node);
    for (const child of parent ? [node] : childrenOf(node)) this.#expression(child);
    this.#ancestors.pop();
    this.#probing = probing;
  }

  #insert(at: number, text: string): { text: string } {
    return this.file.edits.insert(at, text);
  }
}

/** The file's record may not exist yet: in a circle of imports, a function can be called before its module has run. */
function enter(index: number, tag: number, outerFrame?: string): string {
  return `($bw||$bwLoad()).enter(${index},${tag}${outerFrame ? `,${outerFrame}` : ''})`;
}

function temporaries({ temporaries: { declared } }: FunctionContext): string {
  return Array.from({ length: declared }, (_, index) => `,$bwt${index}`).join('');
}

/** After any directives, such as 'use strict'. */
function startOfBody(body: Node[], end: number): number {
  return body.findLast((each) => 'directive' in each)?.end ?? body[0]?.start ?? end;
}

function usesThis(node: Node): boolean {
  if (node.type === 'ThisExpression') return true;
  return (
    node.type !== 'FunctionExpression' &&
    node.type !== 'FunctionDeclaration' &&
    childrenOf(node).some(usesThis)
  );
}
