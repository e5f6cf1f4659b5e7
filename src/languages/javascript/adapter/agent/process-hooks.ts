import childProcess from 'node:child_process';
import Module from 'node:module';
import vm from 'node:vm';
import { isMainThread } from 'node:worker_threads';
import { dataOf, isObject, textOf } from './reflect.js';

type Method = (...args: unknown[]) => unknown;

const FATAL_SIGNALS = /^SIG(TERM|INT|HUP|QUIT|ABRT|KILL|USR2)$/;

/** Puts `wrapper` around a method, and returns the way back. */
function wrap(
  owner: object,
  name: string,
  wrapper: (args: unknown[], call: () => unknown) => unknown,
): () => void {
  const original = Reflect.get(owner, name) as Method;
  let active = true;
  function wrapped(this: unknown, ...args: unknown[]): unknown {
    return active ? wrapper(args, () => original.apply(this, args)) : original.apply(this, args);
  }
  Object.defineProperty(wrapped, 'name', { value: name });
  Reflect.set(owner, name, wrapped);
  return () => {
    active = false;
    if (Reflect.get(owner, name) === wrapped) Reflect.set(owner, name, original);
  };
}

/** Adds no listener, since a listener changes what Node does with an error, and would not run last at the exit. */
export function watchEnd(on: { uncaught(error: unknown): void; exit(code?: number): void }): (() => void)[] {
  let rejection: unknown;
  return [
    wrap(process, 'emit', ([event, detail], emit) => {
      const handled = emit();
      if (event === 'exit') on.exit(Number(process.exitCode ?? detail ?? 0));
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
    wrap(process, 'kill', ([pid, signal = 'SIGTERM'], kill) => {
      const fatal =
        typeof signal === 'string' && FATAL_SIGNALS.test(signal) && process.listenerCount(signal) === 0;
      if (pid === process.pid && fatal) on.exit();
      return kill();
    }),
  ];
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

/** Breakpoint conditions find the agent by a global name, so each new context (Jest's, say) needs that name. */
export function shareWithContexts(name: string, value: object): (() => void)[] {
  const share = (args: unknown[], index: number): void => {
    const sandbox = (args[index] ??= {});
    if (isObject(sandbox)) Reflect.defineProperty(sandbox, name, { value, configurable: true });
  };
  const before = (owner: object, method: string, index: number): (() => void) =>
    wrap(owner, method, (args, call) => (share(args, index), call()));
  return [
    wrap(vm, 'createContext', (_, call) => {
      const context = call();
      share([context], 0);
      return context;
    }),
    before(vm.Script.prototype, 'runInNewContext', 0),
  ];
}
