// What the inspector does not tell about a script: its functions' names and parameters, its handlers, and where it begins.
import {
  parse,
  type AnyNode,
  type Function as FunctionNode,
  type Pattern,
  type Program,
  type TryStatement,
} from 'acorn';
import { fullAncestor } from 'acorn-walk';

export interface FunctionOutline {
  /** Its own name, after those of the class or object that holds it: `['Cart', 'total']`. */
  path: string[];
  parameters: string[];
  start: number;
  end: number;
  /** The offset from which its first statement runs. */
  entry: number;
  /** Its first statement is a loop, so that offset is passed many times a call. */
  loopsAtEntry: boolean;
  usesThis: boolean;
  async: boolean;
  generator: boolean;
}

/** A `catch` or `finally` block, from `entry` to `end`, for what is thrown from `start` on. */
export interface Handler {
  start: number;
  entry: number;
  end: number;
  rethrows: boolean;
}

export interface Outline {
  functions: FunctionOutline[];
  handlers: Handler[];
  /** The offsets of the top-level statements that do something. */
  statements: number[];
}

const FUNCTIONS = ['FunctionDeclaration', 'FunctionExpression', 'ArrowFunctionExpression'];
const INERT = /^(Function|Class|Import|ExportAll)Declaration$|^EmptyStatement$/;

export function outlineOf(source: string): Outline {
  const program = parseAs(source, 'module') ?? parseAs(source, 'commonjs');
  const functions: FunctionOutline[] = [];
  const handlers: Handler[] = [];
  if (!program) return { functions, handlers, statements: [] };
  fullAncestor(program, (node, _state, ancestors) => {
    if (FUNCTIONS.includes(node.type)) functions.push(describe(node as FunctionNode, ancestors, source));
    if (node.type === 'TryStatement') handlers.push(...handlersOf(node));
  });
  return { functions, handlers, statements: program.body.filter(acts).map(({ start }) => start) };
}

function parseAs(source: string, sourceType: 'module' | 'commonjs'): Program | undefined {
  try {
    return parse(source, { ecmaVersion: 'latest', sourceType, allowHashBang: true });
  } catch {
    return undefined;
  }
}

function acts(node: AnyNode | null | undefined): boolean {
  if (node?.type === 'ExportNamedDeclaration' || node?.type === 'ExportDefaultDeclaration')
    return acts(node.declaration);
  return !!node && !INERT.test(node.type) && !('directive' in node);
}

function handlersOf({ start, handler, finalizer }: TryStatement): Handler[] {
  return [handler?.body, finalizer].flatMap((block) =>
    block ? { start, entry: block.start, end: block.end, rethrows: block === finalizer } : [],
  );
}

function describe(node: FunctionNode, ancestors: AnyNode[], source: string): FunctionOutline {
  const first = node.body.type === 'BlockStatement' ? node.body.body.find(acts) : undefined;
  const loop =
    /^(While|DoWhile)Statement$/.test(first?.type ?? '') || (first?.type === 'ForStatement' && !first.init);
  const iterated =
    first?.type === 'ForOfStatement' || first?.type === 'ForInStatement' ? first.right : undefined;
  return {
    path: pathOf(ancestors),
    parameters: node.params.flatMap(boundNames),
    start: node.start,
    end: node.end,
    entry: (iterated ?? node.body).start,
    loopsAtEntry: loop,
    usesThis: /\b(this|super)\b/.test(source.slice(node.start, node.end)),
    async: node.async,
    generator: node.generator,
  };
}

/** The dotted name of the last of `chain`, which is a function, a class or an object. */
function pathOf(chain: AnyNode[]): string[] {
  const [parent, node] = chain.slice(-2);
  if (!parent || !node) return [];
  const own = 'id' in node && node.id ? namesIn(node.id) : [];
  switch (parent.type) {
    case 'MethodDefinition':
    case 'PropertyDefinition':
      return [...pathOf(chain.slice(0, -3)), ...namesIn(parent.key)];
    case 'Property':
      return [...pathOf(chain.slice(0, -2)), ...namesIn(parent.key)];
    case 'VariableDeclarator':
      return namesIn(parent.id);
    case 'AssignmentExpression':
      return namesIn(parent.left)
        .filter((name) => name !== 'prototype')
        .concat(namesIn(parent.left).at(-1) === 'exports' ? own : []);
    case 'CallExpression':
      // esbuild passes each function through `__name`.
      return namesIn(parent.callee)[0] === '__name' ? pathOf(chain.slice(0, -1)) : own;
    default:
      return own;
  }
}

function namesIn(node: AnyNode): string[] {
  if (node.type === 'Identifier') return [node.name];
  if (node.type === 'PrivateIdentifier') return [`#${node.name}`];
  if (node.type === 'Literal') return [String(node.value)];
  return node.type === 'MemberExpression' ? [...namesIn(node.object), ...namesIn(node.property)] : [];
}

function boundNames(pattern: Pattern | null): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'AssignmentPattern':
      return boundNames(pattern.left);
    case 'RestElement':
      return boundNames(pattern.argument);
    case 'ArrayPattern':
      return pattern.elements.flatMap(boundNames);
    case 'ObjectPattern':
      return pattern.properties.flatMap((each) => boundNames(each.type === 'Property' ? each.value : each));
    default:
      return [];
  }
}
