import { expect, test } from 'vitest';
import type { NativeFrame } from '../../../src/languages/native/frames.js';
import { nextMove } from '../../../src/languages/native/stepping.js';

/** Innermost first, as `[base, line]`. A frame without a line is a library's. */
const stack = (...frames: [number, number?][]): NativeFrame[] =>
  frames.map(([base, line], id) => ({
    id,
    thread: 1,
    function: 'f',
    base,
    line,
    library: line === undefined,
  }));
const origin = stack([100, 7])[0]!;

test('a step that lands in a library goes back out, and finishes its line', () => {
  const plan = { step: 'step_in', origin } as const;
  expect(nextMove(plan, stack([80], [90], [100, 7]), false)).toEqual({ motion: 'step_out', level: 1 });
  expect(nextMove(plan, stack([100, 7]), false)).toEqual({ motion: 'step_in', level: 0 });
  expect(nextMove(plan, stack([90, 7], [100, 7]), false)).toBeUndefined();
});

test('an interrupted step first leaves the calls beneath it', () => {
  const beneath = stack([90, 20], [100, 7], [110, 30]);
  expect(nextMove({ step: 'next', origin }, beneath, true)).toEqual({ motion: 'step_out', level: 0 });
  expect(nextMove({ step: 'step_out', origin }, beneath, true)).toEqual({ motion: 'step_out', level: 1 });
});

test('a step past the end of main runs on', () => {
  expect(nextMove({ step: 'next', origin }, stack([110]), false)?.motion).toBe('continue');
});
