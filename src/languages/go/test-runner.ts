// Where package `testing` starts, parks and ends a test or an example.
import type { LaunchPlan } from '../language.js';
import { outcomeOf, type TestRunner } from '../project-code.js';
import { isGoTool } from './binary.js';

/** Tells a wrapped launch that it is for a recording, which needs one test at a time. */
export const SERIAL_TESTS = 'BREAKWATER_SERIAL_TESTS';

const START = 'testing.tRunner';
const EXAMPLE_START = 'testing.runExample';

/** The runner's own outermost test has no name. */
function nameIn(quoted: string | undefined): string | undefined {
  return /^"(.+)"/.exec(quoted ?? '')?.[1]?.replace(/\\(["\\])/g, '$1');
}

export const goTest: TestRunner = {
  name: 'go test',
  hooks: [
    {
      function: START,
      record: ['t.name'],
      read([quoted]) {
        const test = nameIn(quoted);
        const mark = {
          place: { kind: 'function', name: START },
          condition: `t.name == ${quoted}`,
          hit: 1,
        } as const;
        return test === undefined ? undefined : { kind: 'started', test, mark };
      },
    },
    {
      function: 'testing.(*T).Parallel',
      // Go 1.24 renamed `context`.
      record: ['t.name', 't.tstate.maxParallel', 't.context.maxParallel'],
      waits: true,
      read: ([quoted, ...most]) => ({
        kind: 'paused',
        test: nameIn(quoted) ?? '',
        runsAlone: most.includes('1'),
      }),
    },
    {
      function: 'testing.(*T).report',
      record: ['t.name', 't.failed', 't.skipped'],
      read: ([quoted, failed, skipped]) => ({
        kind: 'ended',
        test: nameIn(quoted) ?? '',
        outcome: outcomeOf(failed === 'true', skipped === 'true'),
      }),
    },
    {
      function: EXAMPLE_START,
      record: ['eg.Name'],
      read([quoted]) {
        const test = nameIn(quoted);
        const place = { kind: 'function', name: EXAMPLE_START } as const;
        const mark = { place, condition: `eg.Name == ${quoted}`, hit: 1 };
        return test === undefined ? undefined : { kind: 'started', test, mark };
      },
    },
    {
      function: 'testing.(*InternalExample).processRunResult',
      record: ['eg.Name', 'finished'],
      // One that has not finished is about to panic, and that is its failure.
      read: ([quoted, finished]) =>
        finished === 'true'
          ? [{ kind: 'checked' }, { kind: 'ended', test: nameIn(quoted) ?? '' }]
          : undefined,
    },
  ],
};

export function withSerialTests(plan: LaunchPlan): LaunchPlan {
  const [name, ...words] = plan.argv;
  if (name.endsWith('.test')) return { ...plan, argv: [name, ...words, '-test.parallel=1'] };
  const verb = words.indexOf('test');
  if (!isGoTool(name)) return { ...plan, env: { ...plan.env, [SERIAL_TESTS]: '1' } };
  if (verb < 0 || words.slice(0, verb).includes('run')) return plan;
  return { ...plan, argv: [name, ...words.toSpliced(verb + 1, 0, '-parallel=1')] };
}
