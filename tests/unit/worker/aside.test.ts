import { expect, test } from 'vitest';
import { renderMessage } from '../../../src/protocol/message.js';
import { CaughtExceptions, HeldOutput } from '../../../src/worker/report/aside.js';

test('held output is passed on once, unless its runner has printed it meanwhile', () => {
  const held = new HeldOutput();
  const take = (testOutput: string, test?: string) =>
    held.take({ thread: 1, reason: 'step', testOutput, test });
  expect([take('a\n'), take('a\nb\n', 'first'), take('a\nb\n', 'second')]).toEqual(['a\n', 'b\n', 'a\nb\n']);
  held.addWritten(Buffer.from('# a\n    \x1b[33mb\x1b[39m\n'));
  expect([take('a\nb\n', 'third'), take('a\nb\n', 'fourth')]).toEqual(['', 'a\nb\n']);
});

test('a flood of caught exceptions makes a few notes for each reply', () => {
  const notes: string[] = [];
  const caught = new CaughtExceptions('/p', (note) => notes.push(renderMessage(note)));
  const add = (line: number, message = '') =>
    caught.add({ type: 'KeyError', message, at: { function: 'get', file: '/p/a.py', line }, by: 'Flask' });
  for (let turn = 0; turn < 1000; turn++) add(1 + (turn % 20), String(turn));
  expect(notes).toHaveLength(6);
  expect(notes[0]).toContain('Flask caught KeyError: 0, from get, a.py:1.');
  // As the schema has it: Gemini refuses a breakpoint that is a string.
  expect(notes[0]).toContain('breakpoints {add: [{file: "a.py", line: 1}]}');
  expect(notes[5]).toContain('further places');
  caught.replied();
  add(1);
  expect(notes).toHaveLength(7);
});
