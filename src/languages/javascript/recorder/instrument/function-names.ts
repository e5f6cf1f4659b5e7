import type { AnyNode, Identifier } from 'acorn';
import { calleeOf } from './syntax.js';

type NameOf = (node: Identifier) => string | undefined;

/** The name that a function breakpoint takes. `ancestors` ends with the function's parent. */
export function functionName(node: AnyNode, ancestors: AnyNode[], nameOf: NameOf): string | undefined {
  const parent = ancestors.at(-1);
  const own = 'id' in node && node.id?.type === 'Identifier' ? nameOf(node.id) : undefined;
  switch (parent?.type) {
    case 'MethodDefinition':
    case 'PropertyDefinition': {
      const owner = functionName(ancestors.at(-3) as AnyNode, ancestors.slice(0, -3), nameOf);
      if (parent.type === 'MethodDefinition' && parent.kind === 'constructor') return owner;
      return [owner, keyName(parent.key, parent.computed)].filter(Boolean).join('.') || undefined;
    }
    case 'Property':
      return own ?? keyName(parent.key, parent.computed);
    case 'VariableDeclarator':
      return own ?? (parent.id.type === 'Identifier' ? nameOf(parent.id) : undefined);
    case 'AssignmentExpression':
    case 'AssignmentPattern':
      return assignedName(parent.left, own, nameOf);
    case 'CallExpression':
      return isNamingHelper(parent) ? functionName(node, ancestors.slice(0, -1), nameOf) : own;
    case 'ExportDefaultDeclaration':
      return own ?? 'default';
    default:
      return own;
  }
}

/** esbuild, and so tsx, passes each function through `__name` to keep its name. */
export function isNamingHelper(call: AnyNode & { type: 'CallExpression' }): boolean {
  const callee = calleeOf(call.callee);
  return callee.type === 'Identifier' && callee.name === '__name';
}

function assignedName(target: AnyNode, own: string | undefined, nameOf: NameOf): string | undefined {
  if (target.type === 'Identifier') return own ?? nameOf(target);
  if (target.type !== 'MemberExpression') return own;
  const key = keyName(target.property, target.computed);
  const { object } = target;
  const onPrototype = object.type === 'MemberExpression' && keyName(object.property, false) === 'prototype';
  if (key && onPrototype && object.object.type === 'Identifier')
    return `${nameOf(object.object) ?? object.object.name}.${key}`;
  return own ?? key;
}

function keyName(key: AnyNode, computed: boolean): string | undefined {
  if (key.type === 'Literal') return String(key.value);
  if (key.type === 'PrivateIdentifier') return `#${key.name}`;
  if (key.type === 'Identifier') return computed ? `[${key.name}]` : key.name;
  if (key.type === 'MemberExpression' && key.object.type === 'Identifier')
    return `[${key.object.name}.${keyName(key.property, false) ?? ''}]`;
  return undefined;
}
