import { expect, test } from 'vitest';
import { StepPlan } from '../../../src/languages/php/adapter/step-plan.js';

const isLibrary = (file: string) => file === 'library';
const at = (file: string, depth: number, statement = true) => ({
  top: { name: 'f', file, line: 1 },
  depth,
  statement,
});

test('next goes on after a caught exception deeper down', () => {
  const plan = new StepPlan('next', 2, isLibrary);
  expect(plan.from(at('own', 4, false))).toBe('step_out');
  expect(plan.from(at('own', 3))).toBe('step_out');
  expect(plan.from(at('own', 2))).toBeUndefined();
});

test('a step in passes through a library to its callback, but does not search for ever', () => {
  const plan = new StepPlan('stepIn', 2, isLibrary);
  const commands = Array.from({ length: 1000 }, () => plan.from(at('library', 3)));
  expect([commands[0], commands.at(-1)]).toEqual(['step_into', 'step_out']);
  expect(plan.from(at('own', 4))).toBeUndefined();
});
