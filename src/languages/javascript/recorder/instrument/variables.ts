// Which declaration each identifier means.
import type { AnyNode, Identifier, Program } from 'acorn';
import { analyze, type Variable } from 'eslint-scope';
import { isFunction } from './syntax.js';

const LOADS_MODULE = /\brequire\(|\bawait __vi/;

export interface Binding {
  /** The function or program whose variable it is. */
  owner: AnyNode;
  /** An inner function uses it; an inner function assigns to it. */
  shared: boolean;
  assignedElsewhere: boolean;
  /** From this offset on, its owner can read it without a ReferenceError. */
  readableFrom: number;
  /** Its declaration makes it a function, or an object that holds a module's exports. */
  holds?: 'function' | 'module';
}

export class Variables {
  readonly #variables = new Map<object, Variable>();
  readonly #bindings = new Map<Variable, Binding>();

  constructor(
    program: Program,
    private readonly code: string,
  ) {
    const sourceType = program.sourceType === 'module' ? 'module' : 'commonjs';
    const options = { ecmaVersion: 2025, sourceType, ignoreEval: true, fallback: 'iteration' } as const;
    for (const scope of analyze(program as never, options).scopes) {
      for (const variable of scope.variables) {
        for (const identifier of variable.identifiers) {
          // A class's name is declared outside it first, and then again inside.
          if (!this.#variables.has(identifier)) this.#variables.set(identifier, variable);
        }
        for (const { identifier } of variable.references) this.#variables.set(identifier, variable);
      }
    }
  }

  /** A global has none. */
  of(identifier: Identifier): Binding | undefined {
    const variable = this.#variables.get(identifier);
    if (!variable) return undefined;
    let binding = this.#bindings.get(variable);
    if (!binding) this.#bindings.set(variable, (binding = this.#describe(variable)));
    return binding;
  }

  #describe({ scope, references, defs: [definition] }: Variable): Binding {
    const inner = references.filter(({ from }) => from.variableScope !== scope.variableScope);
    const declaration = definition?.node as AnyNode | undefined;
    const hoisted =
      !definition ||
      ['Parameter', 'FunctionName', 'CatchClause'].includes(definition.type) ||
      (definition.type === 'Variable' && definition.parent.kind === 'var');
    // A `case` may jump past a declaration, and an import may be part of a circle.
    const ordered = scope.type !== 'switch' && definition?.type !== 'ImportBinding';
    const declaredAt = ordered ? (declaration?.end ?? 0) : Infinity;
    return {
      owner: scope.variableScope.block as AnyNode,
      shared: inner.length > 0,
      assignedElsewhere: inner.some((reference) => reference.isWrite()),
      readableFrom: hoisted ? 0 : declaredAt,
      holds: definition?.type === 'FunctionName' ? 'function' : this.#initialValue(declaration),
    };
  }

  #initialValue(declaration: AnyNode | undefined): Binding['holds'] {
    const value = declaration?.type === 'VariableDeclarator' ? declaration.init : undefined;
    if (!value) return undefined;
    if (isFunction(value)) return 'function';
    return LOADS_MODULE.test(this.code.slice(value.start, value.start + 60)) ? 'module' : undefined;
  }
}
