// Jest: the `handleTestEvent` hook of each test file's environment.
import { stripVTControlCharacters } from 'node:util';
import { onPackageFile } from './observe.js';
import type { Prints } from './prints.js';
import type { Reporter } from './reporter.js';

interface Block {
  name: string;
  parent?: Block;
}

interface JestTest extends Block {
  mode?: string;
  failing?: boolean;
  invocations: number;
  /** Each is an error, or a pair of it and one made where the test was declared. */
  errors: unknown[];
}

interface JestEvent {
  name: string;
  test?: JestTest;
  error?: unknown;
  runtimeGlobals?: { expect?: { getState(): { snapshotState?: { save: () => object } } } };
}

interface JestState {
  currentlyRunningTest?: JestTest | null;
}

/** It has a buffer when several files run, and otherwise writes to a stream that the reporter holds up. */
interface JestConsole {
  _buffer?: { message: string }[];
}

interface Environment {
  global: Record<symbol, unknown> & { console?: JestConsole };
  handleTestEvent?: (event: JestEvent, state: JestState) => unknown;
}

type Framework = (
  globalConfig: unknown,
  config: unknown,
  environment: Environment,
  runtime: unknown,
  file: string,
  ...rest: unknown[]
) => Promise<unknown>;

export function watchJest(reporter: Reporter): void {
  onPackageFile('jest-circus', /^(build\/)?runner\.js$/, (module, version) => {
    const exported = module.exports as Framework | { default?: Framework };
    const run = typeof exported === 'function' ? exported : exported.default;
    reporter.announce({ name: 'jest', version }, run !== undefined);
    if (!run) return;
    const watched: Framework = (globalConfig, config, environment, runtime, file, ...rest) => {
      listen(environment, file, reporter);
      if (reporter.prints) copyPrints(environment.global.console, reporter.prints);
      const running = run(globalConfig, config, environment, runtime, file, ...rest);
      running.catch((error: unknown) => reporter.fail(undefined, error));
      return running;
    };
    module.exports = watched;
  });
  onPackageFile('jest-jasmine2', /^build\/index\.js$/, (_module, version) => {
    reporter.announce({ name: 'jest', version }, false);
  });
}

function listen(environment: Environment, file: string, reporter: Reporter): void {
  let globals: JestEvent['runtimeGlobals'];
  const willRetry = (test: JestTest): boolean =>
    test.invocations <= Number(environment.global[Symbol.for('RETRY_TIMES')] ?? 0);

  function handle({ name, test, error, runtimeGlobals }: JestEvent, state: JestState): void {
    if (name === 'setup') globals = runtimeGlobals;
    if (name === 'run_start' && reporter.keepSnapshots) {
      const snapshots = globals?.expect?.getState().snapshotState;
      if (snapshots) snapshots.save = () => ({ deleted: false, saved: false });
    }
    if (name === 'error' || name === 'hook_failure' || name === 'test_fn_failure') {
      const failed = test ?? state.currentlyRunningTest ?? undefined;
      if (!failed || !willRetry(failed)) reporter.fail(failed, error);
    }
    if (!test) return;
    if (name === 'test_start') {
      if (reporter.stopping) test.mode = 'skip';
      reporter.start(test, { test: fullName(test), file });
    }
    if (name === 'test_skip' || name === 'test_todo') reporter.end(test, true);
    if (name === 'test_done') {
      // A snapshot that differs and an unmet `expect.assertions` throw nothing.
      const errors = test.errors.flat().filter((each) => each !== undefined);
      if (errors.length > 0 && !reporter.hasFailed(test) && !willRetry(test)) reporter.fail(test, errors[0]);
      reporter.end(test, errors.length > 0 || test.failing);
    }
  }

  const own = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (event, state) => {
    handle(event, state);
    return own?.(event, state);
  };
}

function copyPrints(console: JestConsole | undefined, prints: Prints): void {
  const buffer = console?._buffer;
  if (!buffer) return prints.watch(console, withoutHeading);
  const push = (entry: { message: string }): number => {
    prints.add(`${entry.message}\n`);
    return Array.prototype.push.call(buffer, entry);
  };
  Object.defineProperty(buffer, 'push', { value: push });
}

/** Jest puts `console.log` above a print, and its stack beneath. Whatever else it writes is its own. */
function withoutHeading(text: string): string {
  const [, print] =
    /^ *console\.\w+\n([^]*?\n)\n(?= *(?:at |>? *\d+ \|)|\s*$)/.exec(stripVTControlCharacters(text)) ?? [];
  return print?.replace(/^ {2,4}/gm, '') ?? '';
}

/** The outermost block is Jest's own. */
function fullName({ name, parent }: Block): string {
  return parent?.parent ? `${fullName(parent)} › ${name}` : name;
}
