// Questions about a syntax tree that need no context.
import type {
  AnyNode,
  Expression,
  Function as FunctionNode,
  Identifier,
  MemberExpression,
  Program,
} from 'acorn';

export type AnyFunction = Extract<AnyNode, FunctionNode>;

export function isFunction(node: AnyNode): node is AnyFunction {
  return ['FunctionDeclaration', 'FunctionExpression', 'ArrowFunctionExpression'].includes(node.type);
}

/** In the order of the code, which is the order in which insertions must be made. */
export function childrenOf(node: AnyNode): AnyNode[] {
  const children: AnyNode[] = [];
  for (const key in node) {
    const value = node[key as keyof AnyNode] as unknown;
    if (typeof value !== 'object' || value === null || key === 'range') continue;
    if (!Array.isArray(value)) {
      if ('type' in value) children.push(value as AnyNode);
    } else for (const item of value) if (item) children.push(item as AnyNode);
  }
  return children;
}

/** The variables and properties that a pattern assigns to. */
export function targetsOf(pattern: AnyNode | null | undefined): (Identifier | MemberExpression)[] {
  switch (pattern?.type) {
    case 'Identifier':
    case 'MemberExpression':
      return [pattern];
    case 'ArrayPattern':
      return pattern.elements.flatMap(targetsOf);
    case 'ObjectPattern':
      return pattern.properties.flatMap((each) => targetsOf(each.type === 'Property' ? each.value : each));
    case 'AssignmentPattern':
      return targetsOf(pattern.left);
    case 'RestElement':
      return targetsOf(pattern.argument);
    case 'VariableDeclaration':
      return pattern.declarations.flatMap(({ id }) => targetsOf(id));
    default:
      return [];
  }
}

/** Compilers write a call of an import as `(0, module.name)()`. */
export function calleeOf(callee: AnyNode): AnyNode {
  return callee.type === 'SequenceExpression' ? (callee.expressions.at(-1) as Expression) : callee;
}

/** V8 names such a function after the code around it, so that code must stay as it is. */
export function isAnonymousFunction(node: AnyNode): boolean {
  if (node.type === 'AssignmentExpression' || node.type === 'LogicalExpression')
    return isAnonymousFunction(node.right);
  return (isFunction(node) || node.type === 'ClassExpression') && !node.id;
}

/** The function that a test runner has put around a module. */
export function wrapperOf(program: Program): AnyFunction | undefined {
  const [only, ...others] = program.body.filter((each) => !('directive' in each));
  if (only?.type !== 'ExpressionStatement' || others.length > 0) return undefined;
  const { expression } = only;
  const [property] = expression.type === 'ObjectExpression' ? expression.properties : [];
  const wrapper = property?.type === 'Property' ? property.value : expression;
  return isFunction(wrapper) && wrapper.body.type === 'BlockStatement' ? wrapper : undefined;
}

/** The function in which tsx 4 runs a module that it has made into CommonJS. */
export function tsxWrapperOf(program: Program, code: string): AnyFunction | undefined {
  const [, second, ...others] = code.startsWith('__filename=') ? program.body : [];
  const call = second?.type === 'ExpressionStatement' && others.length === 0 ? second.expression : undefined;
  return call?.type === 'CallExpression' && isFunction(call.callee) ? call.callee : undefined;
}

/** A name that a function's body may declare twice, but a block may not. The body is about to become a block. */
export function redeclaredFunction(body: AnyNode[]): string | undefined {
  const names = body.flatMap((each) =>
    each.type === 'FunctionDeclaration' && each.id ? [each.id.name] : [],
  );
  if (names.length === 0) return undefined;
  const variables = new Set(body.flatMap(hoistedVariables));
  return names.find((name, index) => variables.has(name) || names.indexOf(name) < index);
}

function hoistedVariables(node: AnyNode): string[] {
  if (node.type === 'VariableDeclaration')
    return node.kind === 'var' ? targetsOf(node).map((each) => (each as Identifier).name) : [];
  return /(Statement|Case|Clause)$/.test(node.type) ? childrenOf(node).flatMap(hoistedVariables) : [];
}
