import { describe, expect, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { localsOf } from '../../support/server.js';
import { built, DEBUGGERS, marked } from './support.js';

const RUST = {
  some: 'Some(7)',
  none: 'None',
  real: 'Some(3.5)',
  word: '"seven"',
  maybe: 'Some("yes")',
  pair: '(7, 0.5)',
  three: '(1, 2, 7)',
  array: '[7, -7]',
  point: 'Point { x: 7, y: 2, z: 3 }',
  meters: 'Meters(7.0)',
  shape: 'Circle(1.5)',
  level: 'High',
  parsed: 'Err(ParseIntError { kind: InvalidDigit })',
  either: 'Err(7)',
  mixed: 'Ok(7)',
  boxed: 'Some(7)',
  nested: 'Some(Some(7))',
  wide: String(7n << 64n),
  wait: '1.75s',
  heap: '[7]',
};

const CPP = {
  point: '{x=7, y=-7}',
  mixed: '{weight=0.5, count=7}',
  floats: '{a=1.5, b=2.5, c=7.0}',
  owner: '{id=7}',
  some: 'optional(7)',
  word: '"seven"',
  boxed: expect.stringMatching(/ -> 7$/),
};

const traces = (results: object) => Object.keys(results).map((name) => ({ function: name, trace: true }));

describe.each(DEBUGGERS)('%s', (name) => {
  needs('linux', 'g++', 'rustc', name === 'gdb' ? 'gdb 14' : 'lldb-dap');

  test("Rust's results that come in registers, in a trace and after step_out", async () => {
    const { server, launch } = await built('results.rs', name);
    await launch('', { breakpoints: [{ function: 'some' }] });
    expect((await server.call('control', { action: 'step_out' })).data.stop?.returned).toBe('Some(7)');
    const { records } = (await launch('', { breakpoints: traces(RUST) })).data;
    expect(records?.map(({ rows }) => rows[0]?.returned)).toEqual(Object.values(RUST));
  });

  test("C++'s small structs in a trace, and values that are easily taken for others", async () => {
    const { launch } = await built('results.cpp', name);
    const reply = await launch('', { breakpoints: [...traces(CPP), marked('results.cpp', 'end')] });
    expect(reply.data.records?.map(({ rows }) => rows[0]?.returned)).toEqual(Object.values(CPP));
    expect(localsOf(reply)).toEqual({
      latin: String.raw`"caf\xe9"`,
      other: String.raw`"caf\xe8"`,
      spaced: '"a\\u00a0b"',
      apart: '"e\\u0301"',
      packet: String.raw`"a" then "\x00b"`,
      near: '16777216.0',
      nearer: '16777218.0',
      counter: 'atomic(3)',
    });
  });
});
