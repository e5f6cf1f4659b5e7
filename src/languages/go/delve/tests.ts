// The test that a goroutine runs, read from package testing's own variables.
import { ignore } from '../../../support/async.js';
import type { DriverException, DriverStop } from '../../driver.js';
import { bytesOf } from '../values/parts.js';
import { ONE_LINE, type LoadConfig, type StackFrame, type Value } from './api.js';
import type { DelveClient } from './client.js';

export const WHOLE_TEXT: LoadConfig = { ...ONE_LINE, MaxStringLen: 100_000, MaxArrayValues: 100_000 };

/** By function: the variable that holds the test. A goroutine that a test has started has only the first two. */
const HOLDERS: Partial<Record<string, string>> = {
  'testing.(*common).log': 'c',
  'testing.(*common).Fail': 'c',
  'testing.tRunner': 't.common',
};
const EXAMPLE_OUTPUT: LoadConfig = { ...ONE_LINE, MaxStringLen: 10_000_000 };
const MAX_NESTING = 10;
/** What a subtest that has ended left in its parent's output. */
const ENDED_SUBTEST = /^ {4}--- .*\n(?: {8}.*\n)*/gm;
/** How testify words a failed comparison. Its lines are indented with tabs. */
const TESTIFY_SIDES = /\texpected: (.*)\n\s*\tactual {2}: (.*)/;

/** Without -v, package testing holds back a test's logs, and its parents', until the test ends. */
export async function testAt(
  client: DelveClient,
  goroutine: number,
  stack: StackFrame[],
): Promise<Pick<DriverStop, 'test' | 'testOutput'>> {
  const holders = stack.map((frame) => HOLDERS[frame.function?.name ?? '']);
  const index = holders.findIndex(Boolean);
  if (index < 0) return {};
  const read = async (parents: number, wrap: (test: string) => string): Promise<string | undefined> => {
    const expression = wrap(`${holders[index] ?? ''}${'.parent'.repeat(parents)}`);
    const scope = { GoroutineID: goroutine, Frame: index };
    const value = await client.evaluate(expression, scope, WHOLE_TEXT).catch(ignore);
    return value && bytesOf(value).toString();
  };
  const test = await read(0, (each) => `${each}.name`);
  const levels = [...Array(Math.min(test?.split('/').length ?? 0, MAX_NESTING)).keys()].reverse();
  const outputs = await Promise.all(
    levels.map((parents) => read(parents, (each) => `string(${each}.output)`)),
  );
  return { test, testOutput: outputs.join('').replace(ENDED_SUBTEST, '').replace(/^ {4}/gm, '') };
}

/** Package testing itself does not know the two sides of a comparison. */
export function testFailure(message: string): DriverException {
  const [, expected, actual] = TESTIFY_SIDES.exec(message) ?? [];
  return { type: 'test failure', message, ...(expected !== undefined && { expected, actual }) };
}

/** Where package testing is about to compare an example's output with its comment: the same comparison. */
export async function exampleFailure(
  client: DelveClient,
  goroutine: number,
): Promise<DriverException | undefined> {
  const read = (expression: string): Promise<Value> =>
    client.evaluate(expression, { GoroutineID: goroutine, Frame: 0 }, EXAMPLE_OUTPUT);
  const [wanted, printed, unordered] = await Promise.all([
    read('eg.Output'),
    read('stdout'),
    read('eg.Unordered'),
  ]);
  const [expected, actual] = [bytesOf(wanted).toString().trim(), bytesOf(printed).toString().trim()];
  const comparable = (text: string): string =>
    unordered.value === 'true' ? text.split('\n').sort().join('\n') : text;
  if (comparable(expected) === comparable(actual)) return undefined;
  return { type: 'test failure', message: 'its output differs from its Output comment', expected, actual };
}
