import { expect, test } from 'vitest';
import { parseArguments } from '../../../src/mcp/arguments.js';
import { inputSchemaOf, INSTRUCTIONS, listTools, TOOLS } from '../../../src/mcp/catalogue.js';

function parse(name: string, given: unknown) {
  const tool = TOOLS.find((each) => each.name === name)!;
  return parseArguments(name, given, tool.input, inputSchemaOf(tool));
}

test.for<[string, object, object]>([
  ['launch', { timeout_ms: '12', stop_on_entry: 'True', cwd: null }, { timeout_ms: 12, stop_on_entry: true }],
  ['launch', { breakpoints: 'app.py:12' }, { breakpoints: [{ file: 'app.py', line: 12 }] }],
  ['launch', { breakpoints: '["C:\\\\a.py:3"]' }, { breakpoints: [{ file: 'C:\\a.py', line: 3 }] }],
  ['launch', { env: '{"A": null}' }, { env: { A: null } }],
  [
    'breakpoints',
    { add: { function: 'f', hit: 3, record: 'x' }, remove: '2' },
    { add: [{ function: 'f', hit: '3', record: ['x'] }], remove: [2] },
  ],
  ['control', { action: 'next', wait_for_previous: true }, { action: 'next' }],
  ['control', { action: 'step_over' }, { action: 'next' }],
  ['control', { action: 'stepIn' }, { action: 'step_in' }],
  ['evaluate', { expressions: '["a", "b"]' }, { expressions: ['a', 'b'] }],
  ['evaluate', { expressions: '[1, 2]' }, { expressions: ['[1, 2]'] }],
])('%s forgives %j', ([tool, given, meant]) => {
  expect(parse(tool, given)).toEqual(meant);
});

test.for<[string, object, string]>([
  ['evaluate', { expression: 'x' }, 'Did you mean "expressions"?'],
  [
    'launch',
    { breakpoints: [{ file: 'a', lien: 3 }] },
    'breakpoints[0] has no argument "lien". Did you mean "line"?',
  ],
  ['launch', { record: ['x'] }, 'launch has no argument "record". It goes inside an item of "breakpoints".'],
  ['control', { wait_for_previos: true }, 'control has no argument "wait_for_previos"'],
  ['launch', { verbose: true }, 'launch has no argument "verbose". It takes: command'],
  ['launch', { breakpoints: ['main'] }, '"main" is not a breakpoint'],
  ['evaluate', {}, 'expressions is required'],
  ['control', { action: 'jump' }, '"continue"|"next"'],
  ['control', { count: 0 }, 'count: '],
])('%s explains %j', ([tool, given, message]) => {
  expect(() => parse(tool, given)).toThrow(message);
});

test('the tool list and the instructions fit their budgets', () => {
  expect(Buffer.byteLength(JSON.stringify({ tools: listTools(false) }))).toBeLessThan(10_000);
  expect(Buffer.byteLength(INSTRUCTIONS)).toBeLessThan(2000);
});

test('schemas are plain enough for every host', () => {
  JSON.stringify(listTools(true), (key, value) => {
    expect(['anyOf', 'oneOf', 'allOf', '$ref']).not.toContain(key);
    if (key === 'type') expect(Array.isArray(value)).toBe(false);
    if (value?.type === 'array') expect(value.items.type).toBeDefined();
    return value;
  });
});
