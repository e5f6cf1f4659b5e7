// Instruments what Node's own two module loaders run, after every other transform.
import fs from 'node:fs';
import Module, { type LoadFnOutput } from 'node:module';
import path from 'node:path';
import { Writable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { isMainThread } from 'node:worker_threads';
import type { Instrumenting } from '../instrumenting.js';
import type { HooksData } from '../node-recorder-hooks.entry.js';
import { instrumentLoaded, withoutTypes } from './loaded-module.js';

type Compile = (this: object, code: string, file: string, format?: string, ...rest: unknown[]) => unknown;
type Load = (
  url: string,
  context: object,
  next: (url: string, context: object) => LoadFnOutput,
) => LoadFnOutput;
interface Registering {
  register: (...args: unknown[]) => void;
  registerHooks?: (hooks: { load: Load }) => { deregister(): void };
}

/** An `import()` or an `import` statement, outside a comment. */
const IMPORTS = /^[^*/\n]*\bimport\s*\((?!\))|^import\b|^export\b/m;
const MODULE_SYNTAX = /^\s*(import\s*['"{*]|import \w|export\b)|;export\s*\{/m;

const prototype = Module.prototype as unknown as { _compile: Compile };
const compile = prototype._compile;

/** `beforeRunning` is called on the stack on which a CommonJS file of the project is about to run. */
export function hookNodeModules(
  instrumenting: Instrumenting,
  main: string,
  beforeRunning: (file: string) => void,
): void {
  const registering = Module as unknown as Registering;
  let hookImports: (() => void) | undefined;
  if (registering.registerHooks) hookInThread(instrumenting, registering as Required<Registering>);
  else hookImports = hookLazily(instrumenting, registering);
  if (mayStartWithImports(main)) hookImports?.();

  // Other tools wrap this function later or call it last, so it gets their final code.
  prototype._compile = function (code, file, format, ...rest) {
    if (hookImports && IMPORTS.test(code)) {
      hookImports();
      hookImports = undefined;
    }
    const plain = instrumenting.fileOf(file) && withoutTypes(code, format, file);
    if (!plain) return compile.call(this, code, file, format, ...rest);
    const stripped = format?.replace(/-?typescript$/, '') || undefined;
    const instrumented = instrumenting.apply(plain, file, {
      format: stripped === 'module' ? 'module' : 'unknown',
      moduleUrl: pathToFileURL(file).href,
    });
    beforeRunning(file);
    return compile.call(this, instrumented, file, stripped, ...rest);
  };
}

/** The hook that was registered last sees the final code, so ours is registered again after each other one. */
function hookInThread(instrumenting: Instrumenting, registering: Required<Registering>): void {
  const { registerHooks } = registering;
  const load: Load = (url, context, next) => {
    const loaded = next(url, context);
    return instrumenting.fileOf(url) ? instrumentLoaded(instrumenting, url, loaded) : loaded;
  };
  let ours = registerHooks({ load });
  registering.registerHooks = (hooks) => {
    const theirs = registerHooks(hooks);
    ours.deregister();
    ours = registerHooks({ load });
    return theirs;
  };
}

/** Node 20 starts a thread for hooks, so they are registered only once something may be imported. */
function hookLazily(instrumenting: Instrumenting, registering: Registering): () => void {
  const { request, runnerInCharge } = instrumenting;
  const { register } = registering;
  const data: HooksData = { request, runnerInCharge };
  const url = pathToFileURL(path.join(import.meta.dirname, 'node-recorder-hooks.cjs')).href;
  let registered = false;
  const registerOurs = (): void => {
    if (!registered) hookRequiredImports(instrumenting);
    registered = true;
    withOutputUnopened(() => register(url, { data }));
  };
  registering.register = (...args) => {
    register(...args);
    registerOurs();
  };
  return () => {
    if (!registered) registerOurs();
  };
}

/** Node pipes a new thread's output to `process.stdout` and `stderr`, which would open both before the program does. */
function withOutputUnopened(startThread: () => void): void {
  const undo = (['stdout', 'stderr'] as const).map((name) => {
    const original = Object.getOwnPropertyDescriptor(process, name) ?? {};
    const value = new Writable({ write: (chunk: Buffer, _, done) => process[name].write(chunk, done) });
    Object.defineProperty(process, name, { value, configurable: true });
    return () => Object.defineProperty(process, name, original);
  });
  try {
    startThread();
  } finally {
    for (const restore of undo) restore();
  }
}

/**
 * When `require` loads an ES module, as mocha 11 does, Node 20 reads that module's imports past every hook. It uses
 * whatever `fs.readFileSync` was when it first did so, so we have it do so now.
 */
function hookRequiredImports(instrumenting: Instrumenting): void {
  if (!(process.features as { require_module?: boolean }).require_module) return;
  const { readFileSync } = fs;
  const reading = (url: URL, ...options: []): Buffer | string => {
    const content = readFileSync(url, ...options);
    if (!/\.m?js$/.test(url.pathname) || !instrumenting.fileOf(url.href)) return content;
    const code = new TextDecoder().decode(content);
    return MODULE_SYNTAX.test(code) ? instrumenting.apply(code, url.href, { format: 'module' }) : content;
  };
  Object.assign(fs, { readFileSync: reading });
  try {
    const file = path.join(import.meta.dirname, 'first-required.mjs');
    compile.call(new Module(file), 'import "data:text/javascript,"', file, 'module');
  } finally {
    Object.assign(fs, { readFileSync });
  }
}

/** Whether the first module may be an ES module, which never passes through `_compile`. */
function mayStartWithImports(main: string): boolean {
  const options = [...process.execArgv, process.env.NODE_OPTIONS ?? ''].join(' ');
  if (!isMainThread || !main || /\.m[jt]s$/.test(main) || /--(import|(experimental-)?loader)\b/.test(options))
    return true;
  for (let folder = path.dirname(main); folder !== path.dirname(folder); folder = path.dirname(folder)) {
    try {
      return /"type"\s*:\s*"module"/.test(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
    } catch {
      // The package begins further up.
    }
  }
  return false;
}
