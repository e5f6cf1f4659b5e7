import type { Variable } from '../../../../protocol/results.js';
import type { ScopeLayout } from './contract.js';
import type { Previews } from './previews.js';
import { dataOf, descriptorOf, isObject, typeOf } from './reflect.js';

/** Evaluates source text in a frame. */
export type Evaluator = (source: string) => unknown;

const WRAPPER = ['exports', 'require', 'module', '__filename', '__dirname'];
/** What compilers and test runners add to a module. */
const GENERATED =
  /^(__vite?_\w+|__vi_\w+|__(def|getOwn|getProto|hasOwn)\w+|__(name|create|export|copyProps|toESM|toCommonJS|importDefault|importStar|createBinding|setModuleDefault|awaiter|generator)|_interopRequire\w+|import_meta|\w+_exports|jest)$/;
/** The names under which compilers keep an imported module: Vite's, tsc's, esbuild's and Babel's. */
const IMPORTED = /^(__vi(te_ssr)?_import_\d+__|\w+_\d+|import_\w+|_\w+)$/;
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
  list(which: 'locals' | 'globals', previews: Previews, fresh?: Evaluator): Variable[] {
    const values = new Map<string, unknown>();
    let inModule = false;
    for (const scope of which === 'locals' ? this.locals : this.outer) {
      const names = Object.keys(scope);
      const wrapper = names.includes('__filename') || names.includes('__vite_ssr_import__');
      inModule ||= wrapper || which === 'globals';
      for (const name of names) {
        if (values.has(name) || (wrapper && WRAPPER.includes(name)) || (inModule && GENERATED.test(name)))
          continue;
        values.set(name, read(scope, name, fresh));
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
      .map(({ name, value, code }) => previews.variable(name, value, code ? 0 : undefined));
  }

  /** The named variables as `a=1, b='x'`. */
  summary(names: string[], previews: Previews): string {
    const show = (name: string): string[] => {
      const scope = this.locals.findLast((each) => name in each);
      return scope ? [`${name}=${previews.line(read(scope, name), 30)}`] : [];
    };
    return names.flatMap(show).join(', ');
  }

  /** For a frame that is gone: its copies stand in for it. */
  evaluator(): Evaluator {
    // Only this realm's own `eval` sees the scopes around it.
    const scopes = [this.global, { eval }, ...this.outer.toReversed(), ...this.locals.toReversed()];
    const nest = scopes.map((_, index) => `with (__scopes[${index}])`).join(' ');
    // eslint-disable-next-line @typescript-eslint/no-implied-eval -- evaluating text is the job
    const run = new Function('__source', '__scopes', `${nest} return eval(__source);`);
    return (source) => Reflect.apply(run, this.self, [source, scopes]) as unknown;
  }

  /** Where compiled code keeps a name that its source imports. */
  importPath(name: string): string | undefined {
    for (const scope of [...this.locals, ...this.outer]) {
      for (const holder of Object.keys(scope).filter((key) => IMPORTED.test(key))) {
        const imported = dataOf(scope, holder);
        if (isObject(imported) && descriptorOf(imported, name)) return `${holder}.${name}`;
      }
    }
    return undefined;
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
