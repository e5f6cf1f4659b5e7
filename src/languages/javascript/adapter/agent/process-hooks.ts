import childProcess from 'node:child_process';
import inspector from 'node:inspector';
import Module from 'node:module';
import { constants } from 'node:os';
import vm from 'node:vm';
import { isMainThread } from 'node:worker_threads';
import { isWindows } from '../../../../platform/name.js';
import { callers } from './call-sites.js';
import { AGENT_URL } from './contract.js';
import { dataOf, isObject, textOf } from './reflect.js';

type Method = (...args: unknown[]) => unknown;

/** The signals that a Node process outlives without a listener. */
const HARMLESS_SIGNALS = /^SIG(WINCH|CHLD|URG|CONT|PIPE|XFSZ|USR1|INFO|STOP|TSTP|TTIN|TTOU)$/;
/** At a pause, V8 asks each frame's `this` whether it is like an array. Node 20 to 24 warn if that is a half-loaded module. */
const INSPECTOR_WARNING = "Accessing non-existent property 'splice' of module exports";
const { spawnSync } = childProcess;

/** Puts `wrapper` around a method, and returns the way back. */
function wrap(
  owner: object,
  name: string,
  wrapper: (args: unknown[], call: () => unknown) => unknown,
): () => void {
  const original = Reflect.get(owner, name) as Method;
  let active = true;
  function wrapped(this: unknown, ...args: unknown[]): unknown {
    const call = (): unknown => Reflect.apply(original, this, args);
    return active ? wrapper(args, call) : call();
  }
  Object.setPrototypeOf(wrapped, Object.getPrototypeOf(original) as object);
  Object.defineProperties(wrapped, {
    name: { value: original.name },
    length: { value: original.length },
  });
  Reflect.set(owner, name, wrapped);
  return () => {
    active = false;
    if (Reflect.get(owner, name) === wrapped) Reflect.set(owner, name, original);
  };
}

/** Adds no listener, since a listener changes what Node does with an error, and would not run last at the exit. */
export function watchEnd(on: {
  uncaught(error: unknown): void;
  exit(code?: number, drained?: boolean): void;
}): (() => void)[] {
  let rejection: unknown;
  let drained = false;
  return [
    wrap(process, 'emit', ([event, detail], emit) => {
      if (event === 'warning' && textOf(detail, 'message')?.startsWith(INSPECTOR_WARNING)) return false;
      const handled = emit();
      // Node emits this when the event loop has nothing left to do.
      if (event === 'beforeExit') drained = true;
      if (event === 'exit') on.exit(Number(process.exitCode ?? detail ?? 0), drained);
      if (event === 'unhandledRejection') rejection = detail;
      // Node wraps a rejection's reason when that is no error.
      if (event === 'uncaughtException' && !handled) {
        on.uncaught(dataOf(detail, 'code') === 'ERR_UNHANDLED_REJECTION' ? rejection : detail);
      }
      return handled;
    }),
    // An exit listener may call process.exit, and then the event never returns.
    wrap(process, 'reallyExit', ([code], exit) => {
      on.exit(Number(code));
      return exit();
    }),
    // Node 20 to 24 shut the inspector down before any signal that a process sends itself and has no listener for.
    wrap(process, '_kill', ([pid, number], kill) => {
      const signal = Object.entries(constants.signals).find(([, each]) => each === number)?.[0];
      const toSelf = [0, -1, process.pid, -process.pid].includes(Number(pid));
      if (!signal || !toSelf || process.listenerCount(signal) > 0) return kill();
      if (!isWindows && HARMLESS_SIGNALS.test(signal)) {
        const script = `kill -s ${signal.slice('SIG'.length)} -- ${Number(pid)}`;
        if (spawnSync('/bin/sh', ['-c', script], { stdio: 'ignore' }).status === 0) return 0;
      } else if (isMainThread) {
        on.exit();
      }
      return kill();
    }),
  ];
}

/** Vitest 5 gives the code that it compiles a source map only while `inspector.url()` names an open port. */
export function askVitestForMaps(): () => void {
  return wrap(inspector, 'url', (_, url) => {
    const fromVitest = /[\\/]vitest[\\/]dist[\\/]/.test(callers(4)[0]?.key ?? '');
    return url() ?? (fromVitest ? 'ws://debugger.invalid' : undefined);
  });
}

/**
 * Node's C++ catches and rethrows what a `vm` script throws. A pause for that rethrow erases the error's message,
 * and an uncaught error then ends the program silently, with code 0. A throw from JavaScript makes a new one.
 */
export function rethrowFromScripts(): (() => void)[] {
  const rethrow = (_: unknown, call: () => unknown): unknown => {
    // eslint-disable-next-line no-useless-catch -- see above
    try {
      return call();
    } catch (error) {
      throw error;
    }
  };
  const undo = [
    wrap(vm.Script.prototype, 'runInThisContext', rethrow),
    wrap(vm.Script.prototype, 'runInContext', rethrow),
    wrap(vm, 'compileFunction', rethrow),
  ];
  // Code from `node -e` or stdin runs as such a script, inside the function that this module returns.
  // Under --inspect-brk there is no argv yet.
  const fromFile = (): boolean =>
    Reflect.get(process, '_eval') === undefined && /^[^-]/.test(textOf(process.argv, 1) ?? '');
  if (!isMainThread || fromFile()) return undo;
  const forEval = wrap(Module.prototype, '_compile', ([, name], compile) => {
    const run = compile() as Method;
    if (!/^\[(eval|stdin)\]-wrapper$/.test(String(name))) return run;
    forEval();
    return (main: unknown) => rethrow(undefined, () => run(main));
  });
  return [...undo, forEval];
}

/** The inspector answers nothing while these wait, so the place is told beforehand. */
export function watchBlockingCalls(onChange: (stack?: string) => void): (() => void)[] {
  return ['execSync', 'execFileSync', 'spawnSync'].map((name) =>
    wrap(childProcess, name, (_, call) => {
      onChange(new Error().stack);
      try {
        return call();
      } finally {
        onChange();
      }
    }),
  );
}

/**
 * Breakpoint conditions find the agent by name, so each new context (Jest's, say) needs that name. It is a variable and
 * no property of the global object, which may be a proxy or frozen, and which the program can list.
 */
export function shareWithContexts(name: string, agent: object): (() => void)[] {
  const declaration = new vm.Script(`let ${name}; (agent) => { ${name} = agent; }`, { filename: AGENT_URL });
  const run = declaration.runInContext.bind(declaration);
  const entered = new WeakSet();
  const enter = (context: unknown): void => {
    if (!isObject(context) || entered.has(context) || !vm.isContext(context)) return;
    entered.add(context);
    (run(context) as (agent: object) => void)(agent);
  };
  return [
    wrap(vm, 'createContext', (_, create) => {
      const context = create();
      enter(context);
      return context;
    }),
    // `runInNewContext` comes this way too, and so does a context that was made before the agent came.
    wrap(vm.Script.prototype, 'runInContext', ([context], call) => (enter(context), call())),
    wrap(vm, 'compileFunction', ([, , options], call) => (enter(dataOf(options, 'parsingContext')), call())),
  ];
}
