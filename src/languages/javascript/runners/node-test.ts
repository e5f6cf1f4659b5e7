// `node:test`. Its reporters hear of a test only some time after it ran, and up to Node 24 its hooks and diagnostics
// channels miss either the set-up or the full name. So this watches the fields of its tests, which are async resources.
import { AsyncResource } from 'node:async_hooks';
import { fileURLToPath } from 'node:url';
import { onAssignment, onFirstAssignment, programGlobal } from './observe.js';
import type { Reporter } from './reporter.js';

interface NodeTest {
  name: string;
  parent: NodeTest | null;
  loc?: { file?: string; line?: number };
  startTime: bigint | null;
  endTime: bigint | null;
  error: Wrapper | null;
  skipped?: boolean;
  isTodo?: boolean;
  expectFailure?: unknown;
  hookType?: string;
  diagnostics?: string[];
}

interface Wrapper {
  code?: string;
  failureType?: string;
  cause?: unknown;
}

const RUNNER = { name: 'node:test', version: process.versions.node } as const;

export function watchNodeTest(reporter: Reporter): void {
  let tookHold = false;
  const reported = new WeakSet();

  function failed(test: NodeTest): void {
    const { error } = test;
    if (!error || test.isTodo || test.expectFailure || error.failureType === 'subtestsFailed') return;
    // The tests of a group whose hook failed are cancelled without having run.
    if (error.failureType === 'cancelledByParent' && !reporter.isOpen(test)) return;
    // A hook's error goes on to the test that it ran for.
    if (test.hookType?.endsWith('Each')) return;
    const thrown = unwrap(error);
    if (!reporter.isOpen(test) && reported.has(Object(thrown) as object)) return;
    reported.add(Object(thrown) as object);
    for (const line of test.diagnostics ?? []) reporter.prints?.add(`${line}\n`);
    reporter.fail(test, thrown);
  }

  function watch(test: NodeTest): void {
    const kind = test.constructor.name;
    if (!['Test', 'Suite', 'TestHook'].includes(kind) || !('parent' in test)) return;
    tookHold = true;
    reporter.announce(RUNNER, true);
    onAssignment(test, 'error', () => failed(test));
    if (kind !== 'Test' || !test.parent) return;
    if (process.env.NODE_TEST_CONTEXT) reporter.prints?.watch(programGlobal('console'));
    onAssignment(test, 'startTime', () => {
      if (test.startTime && !test.endTime) reporter.start(test, identify(test), test.parent ?? undefined);
    });
    onAssignment(test, 'endTime', () => {
      if (test.endTime) reporter.end(test, Boolean(test.skipped || test.isTodo || test.expectFailure));
    });
  }

  onFirstAssignment(AsyncResource.prototype, 'startTime', watch);
  // Only `node --test` sets this, for the process of a test file.
  if (process.env.NODE_TEST_CONTEXT) {
    process.once('exit', () => {
      const loaded = (process as { moduleLoadList?: string[] }).moduleLoadList ?? [];
      if (!tookHold && loaded.includes('NativeModule internal/test_runner/reporter/v8-serializer'))
        reporter.announce(RUNNER, false);
    });
  }
}

function identify(test: NodeTest): { test: string; file?: string; line?: number } {
  const { file, line } = test.loc ?? {};
  return { test: fullName(test), file: file?.startsWith('file:') ? fileURLToPath(file) : file, line };
}

function fullName({ name, parent }: NodeTest): string {
  return parent?.parent ? `${fullName(parent)} > ${name}` : name;
}

/** For a failure of the runner's own, such as a timeout, the cause is only its message again. */
function unwrap(error: Wrapper): unknown {
  const own = typeof error.cause === 'string' && error.failureType !== 'testCodeFailure';
  if (error.code !== 'ERR_TEST_FAILURE' || own) return error;
  return typeof error.cause === 'object' && error.cause ? unwrap(error.cause) : error.cause;
}
