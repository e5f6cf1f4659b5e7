// mocha: the events of its `Runner`, as a reporter gets them.
import type { EventEmitter } from 'node:events';
import { onFirstAssignment, onPackageFile } from './observe.js';
import type { Reporter } from './reporter.js';

interface Runnable {
  type: 'test' | 'hook';
  title: string;
  file?: string;
  fullTitle(): string;
}

interface MochaRunner extends EventEmitter {
  abort(): void;
  fail(failed: Runnable, error: unknown, ...rest: unknown[]): unknown;
  isParallelMode?(): boolean;
}

interface Mocha {
  Runner?: { prototype: object };
  prototype?: { loadFilesAsync?: (...args: unknown[]) => Promise<unknown> };
}

export function watchMocha(reporter: Reporter): void {
  onPackageFile('mocha', /^lib\/mocha\.c?js$/, (module, version) => {
    const { Runner, prototype } = module.exports as Mocha;
    reporter.announce({ name: 'mocha', version }, Runner !== undefined);
    if (!Runner) return;
    onFirstAssignment(Runner.prototype, 'suite', (runner: MochaRunner) => {
      // In parallel mode, this one only repeats what its workers have told it.
      if (!runner.isParallelMode?.()) listen(runner, reporter);
    });
    const load = prototype?.loadFilesAsync;
    if (!load) return;
    prototype.loadFilesAsync = function (...args) {
      const loading = load.apply(this, args);
      loading.catch((error: unknown) => reporter.fail(undefined, error));
      return loading;
    };
  });
}

function listen(runner: MochaRunner, reporter: Reporter): void {
  let current: Runnable | undefined;
  let skipped = false;

  function end(): void {
    if (current) reporter.end(current, skipped);
    current = undefined;
  }

  function start(test: Runnable): void {
    if (test === current) return;
    end();
    current = test;
    skipped = false;
    reporter.start(test, { test: test.fullTitle(), file: test.file });
  }

  runner.on('test', start);
  runner.on('pending', (test: Runnable) => {
    start(test);
    skipped = true;
  });
  runner.on('retry', () => (skipped = true));
  // The event has an error of mocha's own in place of a value that is none.
  let given: unknown;
  const fail = runner.fail.bind(runner);
  runner.fail = (failed, error, ...rest) => {
    given = error;
    try {
      return fail(failed, error, ...rest);
    } finally {
      given = undefined;
    }
  };
  runner.on('fail', (failed: Runnable, error: unknown) => {
    reporter.fail(failed.type === 'hook' ? current : failed, given ?? error);
  });
  // `test end` comes before the `afterEach` hooks, so a test lasts until something else begins.
  runner.on('test end', () => {
    if (reporter.stopping) runner.abort();
  });
  runner.on('hook', (hook: Runnable) => {
    if (hook.title.startsWith('"after all"')) end();
  });
  for (const name of ['suite', 'suite end', 'end']) runner.on(name, end);
}
