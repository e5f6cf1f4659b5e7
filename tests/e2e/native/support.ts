import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import type { Evaluation } from '../../../src/protocol/results.js';
import { ROOT } from '../../support/environment.js';
import { project, startServer, type Server } from '../../support/server.js';
import { compile } from './compile.js';

export const DEBUGGERS = ['gdb', 'lldb'];

/** At `@ready` in values.cpp, with either C++ library. */
export const CPP_LOCALS = {
  name: '"café"',
  numbers: '[3, 1, 2]',
  ages: '{"ann": 31, "bob": 42}',
  hashed: '{1: "one"}',
  unique: '{4, 5}',
  chain: '[8, 9]',
  queue: '[0, 1, 2]',
  some: 'optional(4)',
  none: 'nullopt',
  owned: expect.stringContaining('-> {sku="B7", price=4.5, kind=toy}'),
};

/** The line with a `// @marker` comment, in a fixture's file. */
export function marked(file: string, marker: string, fixture = 'cases') {
  const lines = readFileSync(path.join(ROOT, 'tests/fixtures/native', fixture, file), 'utf8').split('\n');
  return { file, line: lines.findIndex((line) => line.endsWith(`// @${marker}`)) + 1 };
}

export const fault = (marker: string) => marked('faults.c', marker);

/** A server, and a copy of the `cases` fixture with `file` built to `./program`. */
export async function built(file: string, name: string, flags: string[] = []) {
  const cwd = project('native/cases');
  compile(cwd, file, flags);
  const server = await startServer({ env: { RUST_BACKTRACE: undefined } });
  const launch = (mode = '', args: Record<string, unknown> = {}) =>
    server.call('launch', {
      command: `./program ${mode}`,
      cwd,
      adapter_options: { debugger: name },
      ...args,
    });
  return { server, cwd, launch };
}

export async function evaluate(server: Server, expressions: string[], args: Record<string, unknown> = {}) {
  return (await server.call<{ results: Evaluation[] }>('evaluate', { expressions, ...args })).data.results;
}

/** Each expression's value, or its error. */
export async function valuesOf(server: Server, ...expressions: string[]) {
  return (await evaluate(server, expressions)).map(({ value, error }) => value ?? error);
}
