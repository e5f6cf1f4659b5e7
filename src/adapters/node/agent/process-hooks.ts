import vm from 'node:vm';
import { dataOf, isObject } from './reflect.js';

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
