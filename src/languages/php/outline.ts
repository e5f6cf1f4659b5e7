// What Xdebug does not tell about a PHP file: its functions, its classes' parents, and where its statements lie.
import { readFileSync } from 'node:fs';
import { isStatement, linesOf, nameOf, nodesIn, parser, type Lines, type Node } from './syntax.js';

export interface FunctionOutline extends Lines {
  /** With its namespace, unless it is a method. */
  name: string;
  /** The class or trait of a method, with its namespace. */
  owner?: string;
  /** For a generator. */
  firstStatement?: { line: number; kind: string };
}

export interface ClassOutline {
  name: string;
  /** The class that it extends and the traits that it uses, without their namespaces. */
  parents: string[];
}

/** A point at which Xdebug can break. `echo $a, $b;` has two, and a function's closing brace has one. */
export interface BreakPosition {
  line: number;
  /** The kind of its statement, as php-parser names it. */
  kind: string;
  /** The same for all positions in one function. */
  scope: object;
  /** In the `else` of an `if` that starts on the same line. */
  inElse: boolean;
}

export interface Outline {
  functions: FunctionOutline[];
  classes: ClassOutline[];
  positions: BreakPosition[];
  /** Statements without their blocks, and the blocks, outer ones first. */
  spans: (Lines & { isBlock: boolean })[];
  /** Parts of expressions that may be skipped, such as the arms of a `match`. */
  branches: Lines[];
  /** The lines that are the whole body of a `foreach`. */
  foreachBodies: Set<number>;
}

interface Context {
  namespace: string;
  owner?: ClassOutline;
  scope: object;
  elseOn?: number;
}

/** PHP compiles these to one statement for each item of this field. */
const LISTS: Partial<Record<string, string>> = {
  echo: 'expressions',
  unset: 'variables',
  global: 'items',
  static: 'variables',
};
const SHORT_CIRCUITS = ['&&', '||', '??', 'and', 'or'];

/** Empty for a file that cannot be read or parsed, which leaves every choice to Xdebug. */
export function outlineOf(file: string): Outline {
  const outline: Outline = {
    functions: [],
    classes: [],
    positions: [],
    spans: [],
    branches: [],
    foreachBodies: new Set(),
  };
  let program: unknown;
  try {
    program = parser.parseCode(readFileSync(file, 'utf8'), file);
  } catch {
    return outline;
  }
  for (const node of nodesIn(program)) visit(node, { namespace: '', scope: node }, outline);
  return outline;
}

function visit(node: Node, outer: Context, outline: Outline, parent?: Node): void {
  const context = enter(node, outer, outline);
  if (isStatement(node, parent)) addStatement(node, context, outline);
  if (node.kind === 'block') outline.spans.push({ ...linesOf(node), isBlock: true });
  outline.branches.push(...branchesOf(node).map(linesOf));

  for (const [field, value] of Object.entries(node)) {
    const inner = field === 'alternate' ? { ...context, elseOn: node.loc.start.line } : context;
    for (const child of nodesIn(value)) visit(child, inner, outline, node);
  }

  if (context.scope === node && node.kind !== 'program' && node.body) {
    const { first, last } = linesOf(node);
    const line = node.kind === 'arrowfunc' ? first : last;
    outline.positions.push({ line, kind: 'return', scope: node, inElse: false });
  }
}

/** Notes a declaration, and gives the context of what is inside the node. */
function enter(node: Node, context: Context, outline: Outline): Context {
  const { namespace, owner } = context;
  const name = nameOf(node.name);
  switch (node.kind) {
    case 'namespace':
      return { ...context, namespace: name && `${name}\\` };
    case 'class':
    case 'trait':
    case 'enum': {
      const parent = nameOf(node.extends);
      // PHP names an anonymous class after its parent.
      const own = name || `${parent || 'class'}@anonymous`;
      const found = { name: namespace + own, parents: parent ? [shortName(parent)] : [] };
      outline.classes.push(found);
      return { ...context, owner: found };
    }
    case 'traituse':
      owner?.parents.push(...nodesIn(node.traits).map((trait) => shortName(nameOf(trait))));
      return context;
    case 'function':
      outline.functions.push({
        name: namespace + name,
        ...linesOf(node),
        firstStatement: generatorStart(node),
      });
      return { ...context, scope: node };
    case 'method':
      if (node.body)
        outline.functions.push({
          name,
          owner: owner?.name,
          ...linesOf(node),
          firstStatement: generatorStart(node),
        });
      return { ...context, scope: node };
    case 'closure':
    case 'arrowfunc':
      return { ...context, scope: node };
    default:
      return context;
  }
}

function addStatement(node: Node, { scope, elseOn }: Context, outline: Outline): void {
  const { kind } = node;
  const list = LISTS[kind];
  for (const part of list ? nodesIn(node[list]) : [node]) {
    const { line } = part.loc.start;
    outline.positions.push({ line, kind, scope, inElse: elseOn === line });
  }

  const [body] = nodesIn(node.body);
  const { first, last } = linesOf(node);
  outline.spans.push({ first, last: body ? body.loc.start.line : last, isBlock: false });

  if (kind === 'foreach' && body) {
    const statements = body.kind === 'block' ? nodesIn(body.children) : [body];
    const lines = new Set(statements.flatMap(({ loc }) => [loc.start.line, loc.end.line]));
    if (lines.size === 1) lines.forEach((line) => outline.foreachBodies.add(line));
  }
}

function generatorStart({ body }: Node): FunctionOutline['firstStatement'] {
  const [first] = nodesIn(body).flatMap((block) => nodesIn(block.children));
  return first && nodesIn(body).some(yields) ? { line: first.loc.start.line, kind: first.kind } : undefined;
}

function yields(node: Node): boolean {
  if (/^(closure|arrowfunc|function|class)$/.test(node.kind)) return false;
  return node.kind.startsWith('yield') || Object.values(node).flatMap(nodesIn).some(yields);
}

function branchesOf(node: Node): Node[] {
  if (node.kind === 'matcharm') return [node];
  if (node.kind === 'retif') return nodesIn([node.trueExpr, node.falseExpr]);
  return node.kind === 'bin' && SHORT_CIRCUITS.includes(String(node.type)) ? nodesIn(node.right) : [];
}

export function shortName(name: string): string {
  return name.slice(name.lastIndexOf('\\') + 1);
}
