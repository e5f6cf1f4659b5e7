import type { Debugger } from 'node:inspector';
import { expect, test } from 'vitest';
import { ReadAhead } from '../../../src/languages/javascript/preload/read-ahead.js';

function pause(scriptId: string, lineNumber: number, more: object = {}) {
  const scopeChain = ['local', 'global'].map((type) => ({ type, object: { objectId: type } }));
  const callFrames = [{ location: { scriptId, lineNumber }, this: {}, scopeChain }];
  return { reason: 'step', callFrames, ...more } as unknown as Debugger.PausedEventDataType;
}

/** Paused at line 1 of the user's script, and then told to step. */
function stepping(parameters: object = { localsFrom: 'agent' }) {
  const ahead = new ReadAhead();
  ahead.sawScript({ scriptId: 'node', url: 'node:fs' } as Debugger.ScriptParsedEventDataType);
  ahead.at(pause('user', 1));
  ahead.sawStep(parameters);
  return ahead;
}

test('the locals are read once, at the new line that a step reaches', () => {
  const ahead = stepping();
  expect(ahead.at(pause('user', 2))).toMatchObject({
    objectId: 'local',
    functionDeclaration: expect.stringMatching(/agent\.select.*variables\('locals'\)$/),
  });
  expect(ahead.at(pause('user', 3))).toBeUndefined();
});

test.each([
  ['on the same line', pause('user', 1)],
  ['in Node’s own code', pause('node', 2)],
  ['at a breakpoint', pause('user', 2, { hitBreakpoints: ['1'] })],
  ['at a throw', pause('user', 2, { reason: 'exception' })],
])('they are not read %s', (_, paused) => {
  expect(stepping().at(paused)).toBeUndefined();
});

test('they are not read unasked, or when the agent causes the pause', () => {
  expect(stepping({}).at(pause('user', 2))).toBeUndefined();
  const ahead = stepping();
  ahead.cancel();
  expect(ahead.at(pause('user', 2))).toBeUndefined();
});
