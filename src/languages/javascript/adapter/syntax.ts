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
  /** The offset at which its body begins. */
  entry: number;
  /** It is an arrow function that another returns at once, so V8 has one position for both returns. */
  sharesReturn: boolean;
  /** A compiler wrote it: it is a helper, or the getter of an export. */
  generated: boolean;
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
  /** It is a `catch` that makes no use of the error. */
  discards: boolean;
}

export interface Range {
  start: number;
  end: number;
}

export interface Outline {
  functions: FunctionOutline[];
  handlers: Handler[];
  /** The offsets of the top-level statements that do something. */
  statements: number[];
  /** The parts of loops that run at every turn. */
  loops: Range[];
  /** The variables of `for…of` and `for…in`, which stand before the code that runs first. */
  loopVariables: Range[];
  awaits: number[];
  /** The parts of expressions that run only sometimes, inner ones first, each with the start of its expression. */
  arms: (Range & { whole: number })[];
  /** The `return` statements that lead through a `finally`, after which V8 has no position for the return. */
  returnsThroughFinally: number[];
  /** V8's positions for explicit returns: just past the returned value. */
  returnEnds: Set<number>;
}

/** What esbuild, tsc, Babel and Istanbul add to a module. */
const HELPER =
  /^(__(name|export|copyProps|toESM|toCommonJS|import\w+|createBinding|awaiter|generator|decorate\w*|publicField|def\w+|private\w+)|_interopRequire\w+|cov_[a-z\d]{6,})$/;
const INERT = /^(Function|Class|Import|ExportAll)Declaration$|^EmptyStatement$/;

export function outlineOf(source: string): Outline {
  const program = parseScript(source);
  const outline: Outline = {
    functions: [],
    handlers: [],
    statements: program?.body.filter(acts).map(({ start }) => start) ?? [],
    loops: [],
    loopVariables: [],
    awaits: [],
    arms: [],
    returnsThroughFinally: [],
    returnEnds: new Set(),
  };
  if (!program) return outline;
  fullAncestor(program, (node, _state, ancestors) => {
    const { start, end } = node;
    switch (node.type) {
      case 'FunctionDeclaration':
      case 'FunctionExpression':
      case 'ArrowFunctionExpression':
        outline.functions.push(describe(node, ancestors, source));
        if (node.body.type !== 'BlockStatement') outline.returnEnds.add(end);
        break;
      case 'TryStatement':
        outline.handlers.push(...handlersOf(node, source));
        break;
      case 'WhileStatement':
      case 'DoWhileStatement':
        outline.loops.push({ start, end });
        break;
      case 'ForStatement':
        outline.loops.push({ start: node.init?.end ?? start, end });
        break;
      case 'ForOfStatement':
      case 'ForInStatement':
        outline.loopVariables.push({ start: node.left.start, end: node.left.end });
        break;
      case 'ConditionalExpression':
      case 'LogicalExpression':
        for (const arm of 'right' in node ? [node.right] : [node.consequent, node.alternate])
          outline.arms.push({ start: arm.start, end: arm.end, whole: start });
        break;
      case 'AwaitExpression':
        outline.awaits.push(start);
        break;
      case 'ReturnStatement':
        if (leadsThroughFinally(ancestors)) outline.returnsThroughFinally.push(start);
        outline.returnEnds.add(end);
        break;
      default:
        break;
    }
  });
  return outline;
}

export function contains({ start, end }: Range, offset: number): boolean {
  return start <= offset && offset < end;
}

export function parseScript(source: string): Program | undefined {
  return parseAs(source, 'module') ?? parseAs(source, 'commonjs');
}

function parseAs(source: string, sourceType: 'module' | 'commonjs'): Program | undefined {
  try {
    return parse(source, { ecmaVersion: 'latest', sourceType, allowHashBang: true, ranges: true });
  } catch {
    return undefined;
  }
}

function acts(node: AnyNode | null | undefined): boolean {
  if (node?.type === 'ExportNamedDeclaration' || node?.type === 'ExportDefaultDeclaration')
    return acts(node.declaration);
  return !!node && !INERT.test(node.type) && !('directive' in node);
}

function leadsThroughFinally(chain: AnyNode[]): boolean {
  const own = chain.slice(chain.findLastIndex(({ type }) => type.includes('Function')) + 1);
  return own.some(
    (node, index) => node.type === 'TryStatement' && node.finalizer && node.finalizer !== own[index + 1],
  );
}

function handlersOf({ start, handler, finalizer }: TryStatement, source: string): Handler[] {
  const words = new Set(handler && source.slice(handler.body.start, handler.body.end).match(/[\w$]+/g));
  const discards = boundNames(handler?.param ?? null).every((name) => !words.has(name));
  return [handler?.body, finalizer].flatMap((block) =>
    block
      ? {
          start,
          entry: block.start,
          end: block.end,
          rethrows: block === finalizer,
          discards: discards && block !== finalizer,
        }
      : [],
  );
}

function describe(node: FunctionNode, ancestors: AnyNode[], source: string): FunctionOutline {
  const parent = ancestors.at(-2);
  const generated = isGenerated(ancestors);
  return {
    path: generated ? [] : pathOf(ancestors),
    generated,
    parameters: node.params.flatMap(boundNames),
    start: node.start,
    end: node.end,
    entry: node.body.start,
    sharesReturn: parent?.type === 'ArrowFunctionExpression' && parent.end === node.end && node.expression,
    usesThis: /\b(this|super)\b/.test(source.slice(node.start, node.end)),
    async: node.async,
    generator: node.generator,
  };
}

/** Whether the function is a compiler's helper, or the getter that it wrote for an export. */
function isGenerated(chain: AnyNode[]): boolean {
  const call = chain.at(-4);
  const callee = call?.type === 'CallExpression' ? namesIn(call.callee).join('.') : '';
  const [target] = call?.type === 'CallExpression' ? call.arguments : [];
  const parent = chain.at(-2);
  const exportsIt =
    (parent?.type === 'CallExpression' && namesIn(parent.callee)[0] === '__vite_ssr_exportName__') ||
    callee === '__export' ||
    (callee === 'Object.defineProperty' && !!target && /exports/.test(namesIn(target).join()));
  return (
    exportsIt ||
    chain.some((node) => 'id' in node && node.id?.type === 'Identifier' && HELPER.test(node.id.name))
  );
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
