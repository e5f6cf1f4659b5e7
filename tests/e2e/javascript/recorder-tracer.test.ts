// On real packages, the recording equals what V8's own debugger sees as it steps.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import type { Call } from '../../../src/protocol/history.js';
import { PATIENT_MS } from '../../support/server.js';
import { fixture, recorderIn, type RecorderSession } from './recorder-support.js';
import { MODULES } from './support.js';

interface TracedCall {
  file: string;
  returned?: string;
  /** With the primitive values of the call's variables before each line. */
  steps: { line: number; variables: Record<string, string> }[];
}

const WORK = {
  semver: `it.satisfies('1.4.2-beta.3', '^1.2.0'); it.inc('2.0.9', 'preminor', 'rc');`,
  'js-yaml': `it.load('sizes: [2.5, "B7"]');`,
  picomatch: `it('a?')('a1'); it.scan('!./lib/*.md');`,
};

/** V8 stops at no constant condition, and stops once more at a `for…of` or `for…in` that has run out. */
const UNLIKE_HEADER = /^\s*(\w+: )?(while \(true\)|for \(;;\)|for \(.* (of|in) )/;

/** The recorder's text of a value, in the tracer's notation. */
function asTraced(text: string | undefined) {
  return text && /^(['"]).*\1$/.test(text) ? JSON.stringify(runInNewContext(text)) : text;
}

/** The recording cuts long strings. */
const isWhole = (value: string | undefined) => value !== undefined && value.length < 140;

async function callsOfWork({ history }: RecorderSession) {
  const [work] = (await history({ function: 'work' })).calls!;
  const { total = 0 } = await history({ start: 0 });
  const calls: Call[] = [];
  for (let id = work!.call; id <= total; id++) {
    const steps = [];
    let page;
    do {
      page = await history({ call: id, start: steps.length, count: 1000 });
      steps.push(...page.calls![0]!.steps!);
    } while (steps.length < page.total! && page.calls![0]!.steps!.length > 0);
    // V8 stops at no statement in a function that has none.
    if (steps.length > 0) calls.push({ ...page.calls![0]!, steps });
  }
  return calls;
}

test.for(Object.entries(WORK))('%s', async ([name, work]) => {
  const session = await recorderIn({
    ...fixture('step-tracer.cjs'),
    'work.js': `const it = require('./library');\nmodule.exports = function work() {\n${work}\n};`,
    'main.js': `require('./work.js')();`,
  });
  const { cwd } = session;
  cpSync(path.join(MODULES, name), path.join(cwd, 'library'), { recursive: true });
  const printed = execFileSync(process.execPath, ['step-tracer.cjs', 'work.js'], {
    cwd,
    maxBuffer: 2 ** 28,
    timeout: PATIENT_MS,
  });
  const traced = JSON.parse(printed.toString()) as TracedCall[];
  await session.explain('node main.js');
  const recorded = await callsOfWork(session);

  const compared = { lines: 0, values: 0 };
  for (const [index, { file, steps, returned }] of traced.entries()) {
    const call = recorded[index]!;
    const where = `call ${index}, of ${call.function} in ${call.file}`;
    const source = readFileSync(file, 'utf8').split('\n');
    const variables = { ...call.arguments };
    const ours = call.steps!.map(({ line, changed }) => {
      const step = { line, variables: { ...variables } };
      Object.assign(variables, changed);
      return step;
    });
    const [seen, expected] = [ours, steps].map((all) =>
      all
        .filter(({ line }) => !UNLIKE_HEADER.test(source[line - 1]!))
        .filter(({ line }, at, kept) => line !== kept[at - 1]?.line),
    ) as [typeof steps, typeof steps];
    expect([call.file, ...seen.map(({ line }) => line)], where).toEqual([
      file,
      ...expected.map(({ line }) => line),
    ]);
    compared.lines += expected.length;
    // What an inner function assigns to this call's variables is recorded in that function's call.
    const setByCallees = recorded.flatMap(({ parent, changed = {} }) =>
      parent === call.call ? Object.keys(changed) : [],
    );
    for (const [at, { line, variables }] of expected.entries()) {
      for (const [variable, value] of Object.entries(variables)) {
        if (!isWhole(value) || setByCallees.includes(variable)) continue;
        expect(asTraced(seen[at]!.variables[variable]), `${variable} at line ${line}, ${where}`).toBe(value);
        compared.values++;
      }
    }
    if (isWhole(returned)) expect(asTraced(call.returned), where).toBe(returned);
  }
  expect(recorded).toHaveLength(traced.length);
  expect(Math.min(compared.lines, compared.values)).toBeGreaterThan(200);
});
