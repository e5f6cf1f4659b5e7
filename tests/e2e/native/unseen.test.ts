// What a debugger may miss or change, and must not be silent about.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { project, startServer } from '../../support/server.js';
import { built, DEBUGGERS, evaluate, marked, valuesOf } from './support.js';

const INLINED = `#include <stdlib.h>
static int sum(int *p, int k) {
  int s = 0;
  for (int i = 0; i < k; i++) s += rand() + p[i];
  return s;
}
int main(int c, char **v) {
  return sum(calloc(9, 4), c + 5) == 1;
}
`;

const EXECS = `use std::os::unix::process::CommandExt;
fn main() {
    let _ = std::process::Command::new("./program").arg("trap").exec();
}
`;

const DOCUMENTED = `/// \`\`\`
/// assert_eq!(documented::twice(2), 5);
/// \`\`\`
pub fn twice(n: i32) -> i32 {
    n * 2
}
`;

describe.each(DEBUGGERS)('%s', (name) => {
  needs('linux', 'gcc', 'g++', 'rustc', name === 'gdb' ? 'gdb 14' : 'lldb-dap');

  test('a forked child, a SIGSTOP, and a SIGTRAP after an exec', async () => {
    const { server, cwd, launch } = await built('children.c', name);
    const forked = await launch('', { breakpoints: [marked('children.c', 'child')] });
    expect(forked.text).toContain('started a child process');
    expect(forked.text).not.toContain('never reached');

    const { line } = marked('children.c', 'raise');
    const suspended = await launch('stop');
    expect(suspended.data.stop).toMatchObject({ reason: 'pause', line });
    expect(suspended.text).toContain('SIGSTOP');
    expect(
      await valuesOf(server, 'p b', 'print b + 1', 'p/x b', 'info locals', 'later', 'sizeof later'),
    ).toEqual([
      '3',
      '4',
      expect.stringContaining('Give the expression alone: b'),
      expect.stringContaining("a debugger's command"),
      expect.stringContaining('later is not set yet'),
      '4',
    ]);
    expect((await server.call('control')).data.exit).toEqual({ code: 0 });

    writeFileSync(path.join(cwd, 'execs.rs'), EXECS);
    const trapped = await launch('', { command: 'rustc -g execs.rs && ./execs' });
    expect(trapped.data.stop).toMatchObject({ line, exception: { type: 'SIGTRAP' } });
    expect((await server.call('control')).data.exit).toEqual({ signal: 'SIGTRAP' });
  });

  test('an inlined function shows its own arguments, and optimisation is named', async () => {
    const [server, cwd] = [await startServer(), project({ 'a.c': INLINED })];
    const reply = await server.call('launch', {
      command: 'gcc -g -O2 a.c && ./a.out',
      cwd,
      adapter_options: { debugger: name },
      breakpoints: [{ function: 'sum', trace: true }],
    });
    expect(Object.keys(reply.data.records![0]!.rows[0]!.values).sort()).toEqual(['k', 'p']);
    expect(reply.text).toContain('is optimised');
  });

  test('results of traces, breakpoints inside an evaluated call, and far pages', async () => {
    const { server, launch } = await built('calls.cpp', name);
    const traces = ['twice', 'half', 'triple', 'label'].map((each) => ({ function: each, trace: true }));
    const stop = await launch('', {
      breakpoints: [...traces, marked('calls.cpp', 'both'), marked('calls.cpp', 'end')],
    });
    expect(stop.data.records?.map(({ rows }) => [rows[0]?.values.n, rows[0]?.returned])).toEqual([
      ['4', '8'],
      ['3', '1.5'],
      ['1', '{a=1, b=2, c=3}'],
      [undefined, '"abc"'],
    ]);

    const pages = await evaluate(server, ['squares', 'chain'], {
      depth: 1,
      start: 49_998,
      timeout_ms: 60_000,
    });
    expect(pages.map(({ children }) => children?.map(({ value }) => value))).toEqual([
      ['64', '81'],
      ['49998', '49999'],
    ]);

    const { text } = await server.call('evaluate', { expressions: ['both(5)'] });
    expect(text).toMatch(/passed breakpoint 5 without stopping[^]*= 22/);
    const end = await server.call('control');
    if (name === 'gdb')
      expect(end.data.records?.[0]?.rows.map(({ returned }) => returned)).toEqual(['10', '12']);
    else expect(text).toMatch(/passed breakpoint 1 .*neither counts nor records/);
  });
});

test("a failing documentation test gives cargo's own result", async () => {
  needs('cargo', 'gdb 14');
  const cwd = project({
    'Cargo.toml': '[package]\nname = "documented"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': DOCUMENTED,
  });
  const server = await startServer();
  const reply = await server.call('launch', { command: 'cargo test', cwd, breakpoints: ['src/lib.rs:5'] });
  expect(reply.data.exit, reply.text).toEqual({ code: 101 });
  expect(reply.text).toContain('documentation tests run with no debugger');
  expect(reply.text).not.toMatch(/never (reached|bound)/);
});

test('a GDB of an unknown version is named', async () => {
  needs('gcc', 'gdb 14');
  const { cwd, launch } = await built('children.c', 'gdb');
  const script = '#!/bin/sh\nexec gdb -iex "python gdb.VERSION = \'99.1\'" "$@"\n';
  writeFileSync(path.join(cwd, 'newer'), script, { mode: 0o755 });
  const reply = await launch('', { adapter_options: { gdb: './newer' } });
  expect(reply.text).toContain('not tested with GDB 99.1');
});
