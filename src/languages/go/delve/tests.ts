// The test that a goroutine runs, read from package testing's own variables.
import { ignore } from '../../../support/async.js';
import type { DriverException, DriverStop } from '../../driver.js';
import { bytesOf } from '../values/parts.js';
import { ONE_LINE, type LoadConfig, type StackFrame } from './api.js';
import type { DelveClient } from './client.js';

export const WHOLE_TEXT: LoadConfig = { ...ONE_LINE, MaxStringLen: 100_000, MaxArrayValues: 100_000 };

/** By function: the variable that holds the test. A goroutine that a test has started has only the first two. */
const HOLDERS: Partial<Record<string, string>> = {
  'testing.(*common).log': 'c',
  'testing.(*common).Fail': 'c',
  'testing.tRunner': 't.common',
};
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
