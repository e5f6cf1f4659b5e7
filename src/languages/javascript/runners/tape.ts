// tape: each test is an event emitter, which is what its own reporters listen to.
import { EventEmitter } from 'node:events';
import { describeComparison, describeFailure, projectFrames } from './failure.js';
import { onFirstAssignment, onPackageFile } from './observe.js';
import type { Reporter } from './reporter.js';

interface TapeTest extends EventEmitter {
  name: string;
  assertCount: number;
  _skip?: unknown;
  _todo?: unknown;
}

interface Assertion {
  ok: boolean;
  name: unknown;
  operator?: string;
  skip?: unknown;
  todo?: unknown;
  error?: unknown;
  expected?: unknown;
  actual?: unknown;
}

export function watchTape(reporter: Reporter): void {
  const parents = new WeakMap<TapeTest, TapeTest>();

  function fullName(test: TapeTest): string {
    const parent = parents.get(test);
    return parent ? `${fullName(parent)} > ${test.name}` : test.name;
  }

  function watch(test: TapeTest): void {
    const [place] = projectFrames(new Error().stack ?? '');
    let planned = 0;
    let ending = false;
    const end = (): void => reporter.end(test, Boolean(test._skip) || Boolean(test._todo));
    test.on('test', (subtest: TapeTest) => parents.set(subtest, test));
    test.on('plan', (count: number) => (planned = count));
    test.on('prerun', () => {
      reporter.start(test, { test: fullName(test), file: place?.file, line: place?.line }, parents.get(test));
    });
    test.on('result', (result: Assertion | string) => {
      if (typeof result !== 'string') report(reporter, test, result);
      if (ending) end();
    });
    test.on('end', () => {
      // An unmet plan fails just after this event.
      ending = test.assertCount < planned && !reporter.hasFailed(test);
      if (!ending) end();
    });
  }

  onPackageFile('tape', /^lib\/test\.js$/, (module, version) => {
    const { prototype } = module.exports as { prototype?: object };
    const known = prototype instanceof EventEmitter;
    if (known) onFirstAssignment(prototype, 'assertCount', watch);
    reporter.announce({ name: 'tape', version }, known);
  });
}

function report(reporter: Reporter, test: TapeTest, result: Assertion): void {
  if (result.skip || result.todo) return;
  if (result.ok) {
    reporter.pass(test);
    return;
  }
  const failure = describeFailure(result.error);
  // `error` is for `t.error(e)` and a rejected test: the error is then the program's own.
  if (result.operator === 'error') reporter.fail(test, result.error, failure);
  else {
    const message = typeof result.name === 'string' ? result.name : failure.message;
    const assertion = { ...failure, type: 'AssertionError', message, ...describeComparison(result) };
    reporter.fail(test, result.error, assertion);
  }
}
