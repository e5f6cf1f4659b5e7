// Vitest: the hooks of its `TestRunner` class, which a custom runner would override.
import path from 'node:path';
import vm from 'node:vm';
import { describeFailure } from './failure.js';
import { readManifest } from './observe.js';
import type { Reporter } from './reporter.js';

/** Vitest keeps a copy of each error, with both values as text. */
interface ErrorCopy {
  message?: string;
  stack?: string;
  expected?: unknown;
  actual?: unknown;
}

interface Task {
  name: string;
  mode: string;
  suite?: Task;
  file: { filepath: string };
  location?: { line: number };
  fails?: boolean;
  retry?: number | { count?: number };
  result?: { state: string; errors?: ErrorCopy[]; retryCount?: number };
}

type Callback = (...args: unknown[]) => unknown;
type Hook = (this: VitestRunner, task: Task, ...rest: unknown[]) => unknown;
type HookName =
  `on${'BeforeRunSuite' | 'AfterRunSuite' | 'BeforeRunTask' | 'TaskFinished' | 'AfterRetryTask' | 'AfterRunTask'}`;

interface VitestRunner extends Partial<Record<HookName | 'runTask', Hook>> {
  config: { snapshotOptions: { snapshotEnvironment: object } };
  cancel?(reason: string): void;
}

interface RunnerClass {
  prototype: VitestRunner;
  getTestFn(test: Task): Callback;
  getSuiteHooks(suite: Task): Record<string, Callback[]> | undefined;
}

interface Realm {
  console?: unknown;
  __vitest_index__?: { TestRunner?: RunnerClass };
  __vitest_worker__?: { rpc: { onCancel(reason: string): unknown } };
}

/** A worker evaluates each of the project's modules through `vm`, and by then has its API in a global. */
export function watchVitest(reporter: Reporter): void {
  if (!process.env.VITEST) return;
  const watches = new WeakMap<object, VitestWatch>();

  function evaluated(realm: Realm, result: unknown): unknown {
    const api = realm.__vitest_index__;
    if (!api) return result;
    if (!watches.has(api)) {
      const known = api.TestRunner !== undefined && 'getTestFn' in api.TestRunner;
      reporter.announce({ name: 'vitest', version: installedVersion() }, known);
      if (known && api.TestRunner) watches.set(api, new VitestWatch(api.TestRunner, realm, reporter));
    }
    const isModule = typeof result === 'function' && result.constructor.name === 'AsyncFunction';
    return isModule ? (watches.get(api)?.keepingErrors(result as Callback) ?? result) : result;
  }

  const { runInThisContext } = vm;
  const main = runInThisContext('globalThis') as Realm;
  vm.runInThisContext = (code, options) => evaluated(main, runInThisContext(code, options));
  const script = vm.Script.prototype as { runInContext: (context: Realm, options?: object) => unknown };
  const { runInContext } = script;
  script.runInContext = function (context, options) {
    return evaluated(context, runInContext.call(this, context, options));
  };
}

function installedVersion(): string | undefined {
  return readManifest(path.resolve(process.argv[1] ?? '', '../../..')).version;
}

class VitestWatch {
  readonly #runners = new WeakSet();
  readonly #reported = new WeakSet();
  /** Noted at the throw, since Vitest then puts text in place of an error's two values. */
  readonly #comparedObjects = new WeakSet();
  /** What was thrown lately, among which the original of a copy is found. */
  #thrown: unknown[] = [];

  constructor(
    private readonly api: RunnerClass,
    private readonly realm: Realm,
    private readonly reporter: Reporter,
  ) {
    // The runner exists already, and this is the first of its hooks that is still looked up on the class.
    before(api.prototype, 'onBeforeRunSuite', (suite, runner) => {
      if (!this.#runners.has(runner)) this.#listen(runner);
      for (const [name, hooks] of Object.entries(api.getSuiteHooks(suite) ?? {})) {
        if (name.startsWith('around')) continue;
        hooks.forEach((hook, index) => (hooks[index] = Object.assign(this.keepingErrors(hook), hook)));
      }
      this.#report(suite);
    });
  }

  /** The callback is called by a promise, so that no frame of ours is in the stack that Vitest prints. */
  keepingErrors(callback: Callback): Callback {
    return (...args) =>
      Promise.resolve()
        .then(Reflect.apply.bind(undefined, callback, undefined, args) as () => unknown)
        .catch((error: unknown) => {
          this.#thrown.push(error);
          if (typeof (Object(error) as ErrorCopy).actual === 'object')
            this.#comparedObjects.add(error as object);
          throw error;
        });
  }

  #listen(runner: VitestRunner): void {
    const { reporter } = this;
    this.#runners.add(runner);
    if (reporter.keepSnapshots) {
      const nothing = (): Promise<void> => Promise.resolve();
      const unwritten = { saveSnapshotFile: nothing, removeSnapshotFile: nothing };
      Object.assign(runner.config.snapshotOptions.snapshotEnvironment, unwritten);
    }
    reporter.reportHeldFailures = (test) => this.#reportAttempt(test as Task);
    runner.runTask ??= (test) => this.keepingErrors(this.api.getTestFn(test))();
    before(runner, 'onBeforeRunTask', (test) => {
      if (reporter.stopping) return;
      this.#thrown = [];
      reporter.prints?.watch(this.realm.console);
      reporter.start(test, { test: fullName(test), file: test.file.filepath, line: test.location?.line });
      this.#report(test);
      if (!['run', 'queued'].includes(test.mode) || reporter.hasFailed(test)) reporter.end(test, true);
    });
    before(runner, 'onTaskFinished', (test) => this.#reportAttempt(test));
    before(runner, 'onAfterRetryTask', (test) => {
      this.#reportAttempt(test);
      // A test that skips itself gets no later hook.
      if (test.result?.state === 'skip') reporter.end(test, true);
    });
    before(runner, 'onAfterRunTask', (test) => {
      this.#report(test);
      reporter.end(test, test.fails);
      if (!reporter.stopping) return;
      runner.cancel?.('test-failure');
      this.realm.__vitest_worker__?.rpc.onCancel('test-failure');
    });
    before(runner, 'onAfterRunSuite', (suite) => {
      this.#report(suite);
      if (suite.file === (suite as object)) reporter.endFile();
    });
  }

  #reportAttempt(test: Task): void {
    const retries = typeof test.retry === 'object' ? test.retry.count : test.retry;
    if (!test.fails && (test.result?.retryCount ?? 0) >= (retries ?? 0)) this.#report(test);
  }

  #report(task: Task): void {
    if (task.result?.state !== 'fail') return;
    for (const copy of task.result.errors ?? []) {
      if (this.#reported.has(copy)) continue;
      this.#reported.add(copy);
      const index = this.#thrown.findLastIndex((each) => isOriginalOf(copy, each));
      const original = index < 0 ? copy : this.#thrown[index];
      const { expected, actual } = copy;
      const compared = typeof expected === 'string' && typeof actual === 'string' && expected !== actual;
      const { message } = describeFailure(typeof copy.message === 'string' ? copy : original);
      const failure = { ...describeFailure(original), message, expected: undefined, actual: undefined };
      const shown = this.#comparedObjects.has(original as object) ? onOneLine : String;
      const sides = compared ? { expected: shown(expected), actual: shown(actual) } : {};
      this.reporter.fail(task, original, { ...failure, ...sides });
    }
  }
}

function before(
  target: VitestRunner,
  name: HookName,
  listener: (task: Task, runner: VitestRunner) => void,
): void {
  const original = target[name];
  target[name] = function (task, ...rest) {
    listener(task, this);
    return original?.call(this, task, ...rest);
  };
}

/** Vitest takes the names that it generated out of a copy's message, but leaves them in its stack. */
function isOriginalOf(copy: ErrorCopy, error: unknown): boolean {
  if (typeof error !== 'object' || !error) return String(error) === copy.message;
  const { message, stack } = error as ErrorCopy;
  return message === copy.message || (stack !== undefined && stack === copy.stack);
}

/** Vitest gives each member of an object a line. A line with an odd number of quotes is inside a string. */
function onOneLine(printed: string): string {
  if (printed.split('\n').some((line) => line.split('"').length % 2 === 0)) return printed;
  return printed.replace(/,?\n *(?=[\]}])/g, ' ').replace(/\n */g, ' ');
}

function fullName({ name, suite }: Task): string {
  return suite ? `${fullName(suite)} > ${name}` : name;
}
