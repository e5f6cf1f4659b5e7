// Gives a file's top level and each of its functions a `Frame`, whose methods are the probes.
import type * as acorn from 'acorn';
import type { FunctionTable } from '../tables.js';
import type { FileContext, FunctionContext } from './context.js';
import { Expressions } from './expressions.js';
import { functionName } from './function-names.js';
import type { Place } from './source.js';
import { NO_BANNER, Statements } from './statements.js';
import { Steps } from './steps.js';
import { childrenOf, redeclaredFunction, targetsOf, type AnyFunction } from './syntax.js';

type Node = acorn.AnyNode;

/** Instruments one function, or the top level, and makes another of its kind for each function inside. */
export class Instrumenter {
  readonly #fn: FunctionContext;
  readonly #entering: string;
  readonly #expressions: Expressions;
  readonly #steps: Steps;
  readonly #statements: Statements;

  private constructor(
    private readonly file: FileContext,
    node: Node,
    { source }: Place,
    table: FunctionTable,
    outer?: FunctionContext,
  ) {
    const { ancestors, tables } = file;
    const depth = outer ? outer.depth + 1 : 0;
    const parent = ancestors.at(-1);
    const isConstructor = parent?.type === 'MethodDefinition' && parent.kind === 'constructor';
    const derived = isConstructor && Boolean((ancestors.at(-3) as acorn.Class).superClass);
    const thisMayThrow = derived || node.type === 'ArrowFunctionExpression';
    const temporaries = { used: 0, declared: 0 };
    if (source.test) table.description.test = true;
    this.#fn = { node, frame: `$bw${depth}`, depth, outer, table, source, thisMayThrow, temporaries };
    this.#entering = enter(tables.functions.push(table) - 1, tables.tag, outer?.frame);
    this.#expressions = new Expressions(file, this.#fn, (inner) => this.#innerFunction(inner));
    this.#steps = new Steps(file, this.#fn, this.#expressions);
    this.#statements = new Statements(file, this.#fn, this.#expressions, this.#steps);
  }

  static topLevel(file: FileContext, node: Node, body: Node[], end: number, first: Place): void {
    const { lines } = first.source;
    const last = lines.lineAt(lines.text.trimEnd().length);
    const description = { name: '<module>', file: first.source.file, line: 1, end: last };
    const top = new Instrumenter(file, node, first, { description, parameters: [], statements: [] });
    const { frame } = top.#fn;
    const prelude = file.edits.insert(startOfBody(body, end), '');
    for (const each of body) top.#statements.visit(each);
    prelude.text = `;var $bw,${frame}=${top.#entering}${temporaries(top.#fn)};${frame}.begin();`;
    file.edits.insert(body.at(-1)?.end ?? end, `;${frame}.returns();`);
  }

  #innerFunction(node: AnyFunction): void {
    const { source, tables, ancestors } = this.file;
    const parent = ancestors.at(-1);
    const isMethod =
      parent?.type === 'MethodDefinition' || (parent?.type === 'Property' && parent.value === node);
    const place = source.start({ start: isMethod ? parent.start : node.start, end: node.body.start + 1 });
    if (!place) return this.#expressions.unprobed(node);
    const nameOf = (each: acorn.Identifier): string | undefined => source.nameOf(each, place.source);
    const name = functionName(node, ancestors, nameOf) ?? '<anonymous>';
    const twice = node.body.type === 'BlockStatement' && redeclaredFunction(node.body.body);
    if (twice) {
      tables.notes.push(
        `${name} at ${place.source.file}:${place.line} is not recorded: it declares ${twice} twice.`,
      );
      return this.#expressions.unprobed(node);
    }
    for (const parameter of node.params) this.#expressions.unprobed(parameter, node);

    const parameters = (node.params.flatMap(targetsOf) as acorn.Identifier[]).filter(nameOf);
    const table: FunctionTable = {
      description: { name, file: place.source.file, line: place.line, end: source.lastLine(node, place) },
      parameters: parameters.map((each) => nameOf(each) as string),
      statements: [],
      generator: node.generator || undefined,
      inline: (/^(Call|New)Expression$/.test(parent?.type ?? '') && name === '<anonymous>') || undefined,
    };
    if (name === '<anonymous>') table.description.column = place.column;
    const inner = new Instrumenter(this.file, node, place, table, this.#fn);
    const operands = parameters.map((each) => each.name);
    if (!inner.#fn.thisMayThrow && usesThis(node.body)) {
      table.description.receiver = 'this';
      table.parameters.unshift('this');
      operands.unshift('this');
    }
    ancestors.push(node);
    inner.#body(node, operands);
    ancestors.pop();
  }

  #body(node: AnyFunction, operands: string[]): void {
    const { edits, options } = this.file;
    const fn = this.#fn;
    const { frame } = fn;
    const { body } = node;
    const rethrows = options.values && (options.mayRethrow || node.async);
    const catching = rethrows ? `catch($bwe){${frame}.raised($bwe);throw $bwe${NO_BANNER}}` : '';
    const closing = `}${catching}finally{${frame}.exit()}`;
    const opening = (): string => {
      const beginning = options.values ? `${frame}.on&&${frame}.begin(${operands.join()});` : '';
      return `var ${frame}=${this.#entering}${temporaries(fn)};try{${beginning}`;
    };
    if (body.type === 'BlockStatement') {
      const prelude = edits.insert(startOfBody(body.body, body.end - 1), '');
      for (const each of body.body) this.#statements.visit(each);
      prelude.text = `;${opening()}`;
      edits.insert(body.end - 1, `${options.values ? `;${frame}.returns()` : ''}${closing}`);
      return;
    }
    const prelude = edits.insert(edits.after('=>', node.params.at(-1)?.end ?? node.start), '');
    const step = this.#steps.add(body, [body]);
    this.#expressions.checked(body);
    prelude.text = `{${opening()}${step};return ${options.values ? `${frame}.returns` : ''}((`;
    edits.insert(node.end, `))${closing}}`);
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
