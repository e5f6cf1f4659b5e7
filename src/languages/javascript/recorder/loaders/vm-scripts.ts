// Instruments what Jest and Vitest run, which they compile themselves through `node:vm`.
import vm from 'node:vm';
import type { Instrumenting, ScriptDetails } from '../instrumenting.js';

interface ScriptOptions {
  filename?: string;
  identifier?: string;
  columnOffset?: number;
  parsingContext?: object;
  context?: object;
}

interface VitestRealm {
  __vitest_worker__?: {
    evaluatedModules?: { getModuleById(id: string): { meta?: { sourceMap?: string } } | undefined };
  };
}

type Constructor = new (code: string, options?: ScriptOptions | string) => object;

/** `admit` gives a context the global through which instrumented code reaches the recorder. */
export function hookVmScripts(
  instrumenting: Instrumenting,
  main: object,
  admit: (context: object) => void,
): void {
  /** Vitest 5 makes a script before it names the context, which is that of the scripts before it. */
  let latest = new WeakRef(main);
  const ours = new WeakSet();

  function apply(
    code: string,
    given: ScriptOptions | string | undefined,
    format: ScriptDetails['format'],
  ): string {
    const options = typeof given === 'string' ? { filename: given } : given;
    const script = options?.filename ?? options?.identifier;
    if (script === undefined || !instrumenting.fileOf(script)) return code;
    const context = options?.parsingContext ?? options?.context;
    if (context) admit(context);
    const sourceMap = vitestSourceMap(latest.deref(), script);
    return instrumenting.apply(code, script, { format, columnOffset: options?.columnOffset, sourceMap });
  }

  function instrumented(original: Constructor, format: ScriptDetails['format']): Constructor {
    return new Proxy(original, {
      construct: (target, [code, options]: ConstructorParameters<Constructor>, newTarget) => {
        const text = apply(code, options, format);
        const made = Reflect.construct(target, [text, options], newTarget) as object;
        if (text !== code) ours.add(made);
        return made;
      },
    });
  }

  const script = vm.Script.prototype as { runInContext: (context: object, options?: object) => unknown };
  const runScript = script.runInContext;
  script.runInContext = function (context, options) {
    if (vm.isContext(context) && Object.hasOwn(context, '__vitest_worker__')) latest = new WeakRef(context);
    if (ours.has(this)) admit(context);
    return runScript.call(this, context, options);
  };
  const { compileFunction, runInContext, runInThisContext } = vm;
  Object.assign(vm, {
    Script: instrumented(vm.Script, 'wrapped'),
    compileFunction: (code: string, parameters?: string[], options?: ScriptOptions) =>
      compileFunction(apply(code, options, 'commonjs'), parameters, options),
    runInThisContext: (code: string, options?: ScriptOptions) =>
      runInThisContext(apply(code, options, 'wrapped'), options) as unknown,
    runInContext: (code: string, context: object, options?: ScriptOptions) => {
      if (instrumenting.fileOf(options?.filename)) admit(context);
      return runInContext(apply(code, options, 'wrapped'), context, options) as unknown;
    },
  });
  // It exists only under --experimental-vm-modules.
  if ('SourceTextModule' in vm)
    Object.assign(vm, { SourceTextModule: instrumented(vm.SourceTextModule as Constructor, 'module') });
}

/** Vitest 5 keeps each module's source map beside its code. */
function vitestSourceMap(realm: VitestRealm | undefined, id: string): string | undefined {
  const map = realm?.__vitest_worker__?.evaluatedModules?.getModuleById(id)?.meta?.sourceMap;
  return map && `data:,${encodeURIComponent(map)}`;
}
