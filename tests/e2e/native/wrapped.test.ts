import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import type { Sessions } from '../../../src/protocol/results.js';
import { needs, takesLong } from '../../support/needs.js';
import { localsOf, project, startServer } from '../../support/server.js';
import { DEBUGGERS } from './support.js';

needs('linux', 'gcc', 'make', 'cmake', 'rustc', 'strace', 'gdb 14', 'lldb-dap');
takesLong();

const PROGRAM = `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(int argc, char **argv) {
  int kind = atoi(argv[1]);
  printf("run %d\\n", kind);
  if (kind == 9) return *(volatile int *)0;
  return argc - 2;
}
`;

const MAKEFILE = `test:
\t@cc -g a.c -o plain && cc -g -static a.c -o static && cc -g -fsanitize=address a.c -o checked
\t@cp plain conftest && ./conftest 0
\t@./plain 1 x; echo "status $$?"
\t@./static 2
\t@env -i ./plain 3
\t@ASAN_OPTIONS=halt_on_error=1 ./checked 4 | cat
\t@exec ./plain 9
`;

describe.each(DEBUGGERS)('%s', (name) => {
  test('each program that make starts stops, however it is linked and started', async () => {
    const [server, cwd] = [await startServer(), project({ 'a.c': PROGRAM, Makefile: MAKEFILE })];
    const launch = { command: 'make test', cwd, adapter_options: { debugger: name }, breakpoints: ['a.c:7'] };
    const seen = [];
    let reply = await server.call('launch', launch);
    for (; reply.data.stop?.reason === 'breakpoint'; reply = await server.call('control')) {
      seen.push(localsOf(reply).kind);
      expect(reply.text).not.toContain('optimised');
    }
    expect(seen).toEqual(['1', '2', '3', '4', '9']);
    expect(reply.data.stop).toMatchObject({ line: 7, exception: { type: 'SIGSEGV' } });
    expect((await server.call('control')).data.exit).toEqual({ code: 2 });
    expect((await server.call<{ output: string }>('output', { since: 0 })).data.output).toMatch(
      /^run 0\nrun 1\nstatus 1\nrun 2\nrun 3\nrun 4\nrun 9\nmake: .*Segmentation fault/,
    );
  });

  test("a debugger's death ends only its own program", async () => {
    const script = '#!/bin/sh\n./a.out 1\necho "status $?"\n./a.out 2\n';
    const [server, cwd] = [await startServer(), project({ 'a.c': PROGRAM, 'run.sh': script })];
    execFileSync('cc', ['-g', 'a.c'], { cwd });
    const adapter_options = { debugger: name };
    await server.call('launch', { command: 'sh run.sh', cwd, adapter_options, breakpoints: ['a.c:6'] });
    const { adapter } = (await server.call<Sessions>('sessions')).data.sessions[0]!.pids;
    process.kill(adapter!, 'SIGKILL');
    const kind = async () => localsOf(await server.call('control', { action: 'wait' })).kind;
    await expect.poll(kind, { timeout: 60_000 }).toBe('2');
    const end = await server.call('control');
    expect(end.data.exit).toEqual({ code: 0 });
    expect(end.text).toContain('the debugger of a.out died');
  });
});

test("a traced program runs with a note, and a sanitizer's own defaults do no harm", async () => {
  const cwd = project({
    'a.c': `${PROGRAM}const char *__asan_default_options(void) { return "halt_on_error=1"; }\n`,
    'run.sh': 'cc -g a.c && strace -o /dev/null ./a.out 1 && cc -g -fsanitize=address a.c && ./a.out 2\n',
  });
  const stop = await (
    await startServer()
  ).call('launch', { command: 'sh run.sh', cwd, breakpoints: ['a.c:6'] });
  expect(localsOf(stop).kind).toBe('2');
  expect(stop.data.output).toBe('run 1\n');
  expect(stop.text).toContain('a.out ran under another tracer');
});

test('a project and its build may lie in hidden folders, where a tool that was built there is passed by', async () => {
  const script = `(cd .tool && cc -g t.c && ./a.out 9)
mkdir .out && cc -g a.c -o .out/a && .out/a 2
`;
  const repository = project({
    'meson.build': '',
    '.trees/one/a.c': PROGRAM,
    '.trees/one/.tool/t.c': PROGRAM,
    '.trees/one/run.sh': script,
  });
  const { call } = await startServer();
  const cwd = `${repository}/.trees/one`;
  const stop = await call('launch', { command: 'sh run.sh', cwd, breakpoints: ['a.c:6'] });
  expect(localsOf(stop).kind, stop.text).toBe('2');
});

test('ctest runs programs that were built outside the project, and all their rows arrive', async () => {
  const list = `cmake_minimum_required(VERSION 3.10)
project(a C)
enable_testing()
add_executable(a a.c)
add_test(NAME one COMMAND a 1)
add_test(NAME two COMMAND a 2 x)
`;
  const [cwd, build] = [project({ 'a.c': PROGRAM, 'CMakeLists.txt': list }), project({})];
  execFileSync('cmake', ['-S', cwd, '-B', build, '-DCMAKE_BUILD_TYPE=Debug']);
  execFileSync('cmake', ['--build', build]);
  const end = await (
    await startServer()
  ).call('launch', {
    command: `ctest -j2 --test-dir ${build}`,
    cwd,
    breakpoints: [{ file: 'a.c', line: 6, log: 'kind {kind}' }],
  });
  expect(end.data.exit).toEqual({ code: 8 });
  for (const text of ['kind 1', 'kind 2', '50% tests passed']) expect(end.data.output).toContain(text);
});

const crate = (name: string, factor: number) => ({
  [`${name}/Cargo.toml`]: `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n`,
  [`${name}/src/lib.rs`]: `pub fn double(n: u32) -> u32 {
    n * ${factor}
}
#[test]
fn doubles() {
    assert_eq!(double(4), 8);
}
`,
});

test('cargo test stops in each crate of a workspace and in no build script, and explain finds the failure', async () => {
  const cwd = project({
    'Cargo.toml': '[workspace]\nmembers = ["a", "b"]\nresolver = "2"\n',
    ...crate('a', 2),
    ...crate('b', 3),
    'a/build.rs': 'fn double() {}\nfn main() {\n    double();\n}\n',
  });
  const server = await startServer({ env: { RUST_BACKTRACE: undefined } });
  const first = await server.call('launch', {
    command: 'cargo test',
    cwd,
    breakpoints: [{ function: 'double' }],
  });
  expect(first.data.stop?.function).toBe('a::double');
  expect((await server.call('control')).data.stop?.function).toBe('b::double');
  expect((await server.call('control')).data.stop).toMatchObject({ reason: 'exception', test: 'doubles' });
  expect((await server.call('control')).data).toMatchObject({
    exit: { code: 101 },
    output: expect.stringContaining('to rerun pass `-p b --lib`'),
  });

  const { text } = await server.call('explain', { command: 'cargo test', cwd });
  expect(text).toMatch(/double\(n=4\).*12/);
  expect(text).toContain('b/src/lib.rs:6');
});
