// Sets up the recording of one thread. It runs in the recorder's private realm; `main` is the program's global.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { isMainThread, parentPort } from 'node:worker_threads';
import type { RecordingRequest } from '../../../protocol/recording.js';
import { spelledAsOnDisk } from '../../../support/paths.js';
import { isFrontEnd } from '../preload/front-ends.js';
import { writeOutputAtOnce } from '../preload/output.js';
import { describeFailure } from '../runners/failure.js';
import { watchTests } from '../runners/index.js';
import { Prints, unlessFromRunner } from '../runners/prints.js';
import { recordChildren } from './commands.js';
import { withoutCoverage } from './coverage.js';
import { inProjectSource } from './failures.js';
import { Instrumenting } from './instrumenting.js';
import { hookNodeModules } from './loaders/node-modules.js';
import { hookVmScripts } from './loaders/vm-scripts.js';
import { Recorder } from './runtime/recorder.js';
import { RECORDER_GLOBAL } from './tables.js';
import { keepAssertMessage } from './transparency/assert-message.js';
import { printCrashBanner } from './transparency/crash-banner.js';
import { keepFunctionText } from './transparency/function-text.js';
import { StackTraces } from './transparency/stack-traces.js';

type Realm = typeof globalThis;

/** These run only their own configuration, and leave the tests to other processes. */
const TEST_FRONT_END = /[\\/]node_modules[\\/](vitest[\\/]vitest\.mjs|(c8|nyc)[\\/]bin[\\/]\w+\.js)$/;
const JEST = /[\\/]node_modules[\\/]jest(-cli|-worker)?[\\/]/;
/** These hold no print back, and write their own reports to the same console. */
const SHARES_CONSOLE = new Set(['mocha', 'node:test', 'tape']);

export function start(requestFile: string, main: Realm): void {
  const request = readRequest(requestFile);
  // Node's thread for module hooks runs preloads too, and has no parent port.
  if (!request || (!isMainThread && !parentPort)) return;
  const script = isMainThread ? mainScript() : '';
  const recorder = new Recorder(request, (file) => file === mainScript());
  recordChildren(script, requestFile);
  if (isMainThread) writeOutputAtOnce(requestFile);
  if (withoutCoverage(script, path.join(path.dirname(requestFile), 'coverage')))
    recorder.note('No coverage report was written: recording would falsify its figures.');
  if (isMainThread && (isFrontEnd(script) || TEST_FRONT_END.test(script))) return;

  const instrumenting = new Instrumenting(request, new Int32Array(new SharedArrayBuffer(4)), (text) =>
    recorder.note(text),
  );
  const stacks = new StackTraces(recorder.files, keepAssertMessage);
  const admit = connectRealms(recorder, instrumenting, stacks, main);
  // Jest runs its configuration and its transforms here, and the tests in realms of their own.
  if (!JEST.test(script)) hookNodeModules(instrumenting, script, (file) => stacks.keepFramesBelow(file));
  hookVmScripts(instrumenting, main, admit);
  listenToRunners(recorder, instrumenting, stacks, main);
  listenToEnd(recorder, stacks);
}

/** A process may outlive its debug session, and then just runs. */
function readRequest(file: string): RecordingRequest | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8')) as RecordingRequest;
  } catch {
    return undefined;
  }
}

const resolvedScripts = new Map<string, string>();

/** A thread learns its script only after the preload, and ts-node puts the user's script in place of its own. */
function mainScript(): string {
  const [, given] = process.argv;
  if (given === undefined) return '';
  try {
    if (!resolvedScripts.has(given))
      resolvedScripts.set(
        given,
        spelledAsOnDisk(createRequire(process.execPath).resolve(path.resolve(given))),
      );
  } catch {
    resolvedScripts.set(given, given);
  }
  return resolvedScripts.get(given) ?? given;
}

/** Returns the function that lets a context's code reach the recorder. */
function connectRealms(
  recorder: Recorder,
  instrumenting: Instrumenting,
  stacks: StackTraces,
  main: Realm,
): (context: object) => void {
  const disguised = new WeakSet();
  const nodeFormat: unknown = Reflect.get(main.Error, 'prepareStackTrace');

  function disguise(realm: Realm): void {
    if (disguised.has(realm)) return;
    disguised.add(realm);
    stacks.install(realm.Error, nodeFormat);
    keepFunctionText(realm.Function.prototype);
    // A stack usually overflows inside a probe, and the error must still be the program's RangeError.
    Object.setPrototypeOf(RangeError.prototype, realm.RangeError.prototype);
    RangeError.prototype.constructor = realm.RangeError;
  }

  function load(tables: string, code: () => string, realm: Realm): unknown {
    disguise(realm);
    const { runnerAhead } = instrumenting;
    if (runnerAhead && !recorder.runner) recorder.takeCharge(runnerAhead);
    return recorder.load(tables, code);
  }

  const admit = (context: object): void => {
    Object.defineProperty(context, RECORDER_GLOBAL, { value: load, configurable: true, writable: true });
  };
  admit(main);
  disguise(main);
  return admit;
}

function listenToRunners(
  recorder: Recorder,
  instrumenting: Instrumenting,
  stacks: StackTraces,
  main: Realm,
): void {
  const prints = recorder.request.detail.kind === 'none' ? undefined : new Prints();
  const watch = watchTests(
    {
      runner(runner) {
        instrumenting.takeCharge();
        recorder.takeCharge(runner);
        if (SHARES_CONSOLE.has(runner.name)) prints?.watch(main.console, unlessFromRunner);
      },
      missed({ name, version = 'in this version' }) {
        recorder.note(`${name} ${version} did not tell which tests ran, so its whole process was recorded.`);
      },
      event(event, error) {
        const failure =
          event.kind === 'checked' &&
          event.failure &&
          inProjectSource(event.failure, error, recorder, stacks);
        const printed = failure && recorder.stepwise ? prints?.text : undefined;
        recorder.test(failure ? { ...event, failure: { ...failure, printed } } : event, error);
        if (recorder.satisfied && recorder.request.detail.kind === 'test') watch.stopAfterTest();
      },
      failedOutside: (failure, error) =>
        recorder.failed(inProjectSource(failure, error, recorder, stacks), error, false),
    },
    { keepSnapshots: true, prints },
  );
  recorder.tests = watch;
}

/** Adds no listener, which the program could see or remove, and which would not run last at the exit. */
function listenToEnd(recorder: Recorder, stacks: StackTraces): void {
  const internals = process as unknown as {
    _fatalException: (error: unknown, fromPromise: boolean) => boolean;
    emit: (...args: unknown[]) => unknown;
    reallyExit: (...args: unknown[]) => unknown;
  };
  const handle = internals._fatalException;
  internals._fatalException = (error, fromPromise) => {
    if (process.listenerCount('uncaughtException') === 0 && !process.hasUncaughtExceptionCaptureCallback())
      recorder.failed(inProjectSource(describeFailure(error), error, recorder, stacks), error, true);
    const handled = handle.call(process, error, fromPromise);
    if (!handled && isMainThread)
      printCrashBanner(error, fromPromise, recorder.throwSiteOf(error), stacks.originOf(error));
    return handled;
  };
  internals.emit = new Proxy(internals.emit, {
    apply(emit, self, args: unknown[]) {
      const handled = Reflect.apply(emit, self, args);
      if (args[0] === 'exit') recorder.end();
      return handled;
    },
  });
  // A listener may call `process.exit`, and then the event never returns.
  internals.reallyExit = new Proxy(internals.reallyExit, {
    apply(exit, self, args: unknown[]) {
      recorder.end();
      return Reflect.apply(exit, self, args);
    },
  });
}
