// ava 7 and 8 tell only their main process of a test, once it is over. So this watches the fields of its tests.
import { existsSync, readFileSync } from 'node:fs';
import Module from 'node:module';
import path from 'node:path';
import type { TestFailure } from '../../../protocol/test-events.js';
import { describeFailure } from './failure.js';
import { onAssignment, onFirstAssignment, programGlobal, readManifest } from './observe.js';
import type { Reporter } from './reporter.js';

interface AvaError {
  message: string;
  cause?: unknown;
  assertion?: string;
  assertionStack?: string;
  formattedDetails?: { label: string; formatted: string }[];
}

interface AvaTest {
  title: string;
  isHook: boolean;
  /** `inline` marks an attempt made with `t.try`. */
  metadata: { failing?: boolean; inline?: boolean };
  logs: string[];
  teardowns: unknown[];
  startedAt: number;
  duration: number | null;
  assertError: AvaError | null;
  verifyAssertions?(): void;
}

const WORKER = /[\\/]ava[\\/]lib[\\/]worker[\\/]base\.js$/;
/** The last field that a test's constructor sets. */
const LAST_FIELD = 'timeoutTimer';
const FIELDS = ['assertError', 'duration', 'startedAt', LAST_FIELD];

export function watchAva(reporter: Reporter): void {
  let looked = false;
  // A worker thread has no arguments yet when this runs. It has by the time that it loads a package.
  onFirstAssignment(Module.prototype, 'paths', () => {
    const script = (process as Partial<NodeJS.Process>).argv?.[1] ?? '';
    if (looked || !WORKER.test(script)) return;
    looked = true;
    const folder = path.resolve(script, '../../..');
    // A file may run no test at all, so the lack of one cannot tell that the fields have changed.
    const fits = hasKnownFields(path.join(folder, 'lib/test.js'));
    reporter.announce({ name: 'ava', version: readManifest(folder).version }, fits);
    if (fits) findTests(reporter);
  });
}

function hasKnownFields(file: string): boolean {
  const source = existsSync(file) ? readFileSync(file, 'utf8') : '';
  return FIELDS.every((field) => source.includes(`this.${field} = `));
}

/** The class is an ES module's and out of reach, so its first instance is caught as it is made. */
function findTests(reporter: Reporter): void {
  const objects = (programGlobal('Object') as ObjectConstructor).prototype;
  onFirstAssignment(objects, LAST_FIELD, (first: AvaTest) => {
    if (!('assertError' in first) || !first.verifyAssertions) return;
    Reflect.deleteProperty(objects, LAST_FIELD);
    onFirstAssignment(Object.getPrototypeOf(first) as object, LAST_FIELD, (test: AvaTest) =>
      watch(test, reporter),
    );
    watch(first, reporter);
  });
}

function watch(test: AvaTest, reporter: Reporter): void {
  const { failing, inline } = test.metadata;
  if (inline) return;
  onAssignment(test, 'assertError', () => {
    if (test.assertError && !failing) report(test, test.assertError, reporter);
  });
  if (test.isHook) return;
  const end = (): void => reporter.end(test, failing);
  onAssignment(test, 'startedAt', () => {
    reporter.prints?.watch(programGlobal('console'));
    reporter.start(test, { test: test.title });
  });
  onAssignment(test, 'duration', end);
  // The next test starts before `duration` is set, and its hits would count as this one's too.
  const verify = test.verifyAssertions?.bind(test);
  test.verifyAssertions = () => {
    verify?.();
    if (test.teardowns.length === 0) end();
  };
}

function report(test: AvaTest, error: AvaError, reporter: Reporter): void {
  for (const line of test.logs) reporter.prints?.add(`${line}\n`);
  // ava wraps what the test has thrown.
  if (error.assertion === undefined && error.cause !== undefined) reporter.fail(test, error.cause);
  else reporter.fail(test, error, describeAssertion(error));
}

function describeAssertion(error: AvaError): TestFailure {
  const details = (error.formattedDetails ?? []).map(({ label, formatted }) => `${label}\n${formatted}`);
  const message =
    [error.message, ...details].filter(Boolean).join('\n') || `${error.assertion ?? 'The test'} failed`;
  const name = error.assertion === undefined ? 'Error' : 'AssertionError';
  return describeFailure({ name, message, stack: error.assertionStack });
}
