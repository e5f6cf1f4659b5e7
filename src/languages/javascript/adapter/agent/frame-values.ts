import { compileFunction, runInThisContext } from 'node:vm';
import type { Variable } from '../../../../protocol/results.js';
import { AGENT_PREFIX, AGENT_URL, type FrameNames, type ScopeLayout, type StoredName } from './contract.js';
import { NOT_SET, Placeholder, propertyOf } from './members.js';
import type { Previews } from './previews.js';
import { dataOf, descriptorOf, isObject, typeOf } from './reflect.js';
import type { Tests } from './tests.js';

/** Evaluates source text in a frame. */
export type Evaluator = (source: string) => unknown;

const WRAPPER = ['exports', 'require', 'module', '__filename', '__dirname'];
/** What compilers and test runners add to a module. */
const GENERATED =
  /^(__vite?_\w+|__vi_\w+|__(def|getOwn|getProto|hasOwn)\w+|__(name|create|export|copyProps|toESM|toCommonJS|importDefault|importStar|createBinding|setModuleDefault|awaiter|generator)|_interopRequire\w+|import_meta|\w+_exports|jest)$/;
const MAX_VARIABLES = 1000;

/** One frame's variables, as V8 copied them out at a pause. They outlive the frame. */
export class FrameValues {
  constructor(
    private readonly self: unknown,
    private readonly locals: object[],
    private readonly outer: object[],
    private readonly global: object,
  ) {}

  /** Takes one frame's share off the front of `objects`. */
  static take({ locals, outer }: ScopeLayout, objects: unknown[]): FrameValues {
    const scopes = (count: number): object[] => objects.splice(0, count) as object[];
    return new FrameValues(objects.shift(), scopes(locals), scopes(outer), objects.shift() as object);
  }

  /** `fresh` reads the frame itself, for when an expression may have changed it since the copy. */
  list(
    which: 'locals' | 'globals',
    previews: Previews,
    tests: Tests,
    source: FrameNames,
    fresh?: Evaluator,
  ): Variable[] {
    const renamed = new Map(source.renamed);
    const values = new Map<string, unknown>();
    let inModule = source.topLevel;
    for (const scope of which === 'locals' ? this.locals : this.outer) {
      const names = Object.keys(scope).filter((name) => !name.startsWith(AGENT_PREFIX));
      const wrapper = names.includes('__filename') || names.includes('__vite_ssr_import__');
      inModule ||= wrapper || which === 'globals';
      for (const name of names) {
        const shown = renamed.get(name) ?? name;
        if (values.has(shown) || (wrapper && WRAPPER.includes(name)) || (inModule && GENERATED.test(name)))
          continue;
        values.set(shown, source.unset.includes(name) ? new Placeholder(NOT_SET) : read(scope, name, fresh));
      }
    }
    if (which === 'locals' && !inModule && isObject(this.self) && this.self !== this.global) {
      if (this.self !== dataOf(this.global, 'globalThis') && !dataOf(this.self, '__esModule'))
        values.set('this', this.self);
    }
    // Code and data share the top of a module. The data is what a reader came for.
    return [...values]
      .map(([name, value]) => ({ name, value, code: inModule && isCode(value) }))
      .sort((a, b) => Number(a.code) - Number(b.code))
      .slice(0, MAX_VARIABLES)
      .map(({ name, value, code }) => ({
        ...previews.variable(name, value, code ? 0 : undefined),
        runner: tests.owns(name, value) || undefined,
      }));
  }

  /** Those of the names that hold data, as opposed to functions and modules. */
  named(names: StoredName[], previews: Previews, fresh?: Evaluator): Variable[] {
    return names.flatMap(({ name, variable, property }) => {
      const scope = [...this.locals, ...this.outer].find((each) => descriptorOf(each, variable));
      if (!scope || WRAPPER.includes(name) || GENERATED.test(name)) return [];
      const held = read(scope, variable, fresh);
      const value = property === undefined ? held : propertyOf(Object(held) as object, property);
      return isCode(value) ? [] : [previews.variable(name, value)];
    });
  }

  /** The named variables as `a=1, b='x'`. */
  summary(names: string[], previews: Previews, tests: Tests): string {
    const show = (name: string): string[] => {
      const scope = this.locals.findLast((each) => name in each);
      const value = scope && read(scope, name);
      return scope && !tests.owns(name, value) ? [`${name}=${previews.line(value, 30)}`] : [];
    };
    return names.flatMap(show).join(', ');
  }

  /** For a frame that is gone: the value of `code`, with the copies standing in for its variables. */
  compile(code: string): unknown {
    // Only the main realm's own `eval` sees the scopes around it.
    const direct = { __proto__: null, eval: runInThisContext('eval', { filename: AGENT_URL }) as unknown };
    const scopes = [this.global, direct, ...this.outer.toReversed(), ...this.locals.toReversed()];
    const nest = scopes.map((_, index) => `with (__scopes[${index}])`).join(' ');
    return Reflect.apply(compileFunction(`${nest} return ${code};`, ['__scopes']), this.self, [scopes]);
  }
}

/** A function, or what looks like a module: an object that holds mostly functions. */
function isCode(value: unknown): boolean {
  if (typeof value === 'function') return true;
  if (!['Object', 'Module'].includes(typeOf(value))) return false;
  const keys = Object.getOwnPropertyNames(value).slice(0, 10);
  return (
    keys.length > 2 && keys.filter((key) => typeof dataOf(value, key) === 'function').length > keys.length / 2
  );
}

function read(scope: object, name: string, fresh?: Evaluator): unknown {
  try {
    if (fresh) return fresh(name);
  } catch {
    // Not initialised yet, which the copy shows as well.
  }
  const found = descriptorOf(scope, name);
  return found && 'value' in found ? found.value : undefined;
}
