import { readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Sessions } from '../../../src/protocol/results.js';
import { needs } from '../../support/needs.js';
import { localsOf, project, startServer } from '../../support/server.js';
import { built, DEBUGGERS, fault, marked, valuesOf } from './support.js';

needs('gcc', 'g++', 'rustc', 'gdb 14', 'lldb-dap');

const ARGUMENTS = `#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  printf("[%s][%s][%s]", argv[1], argv[2], getenv("GREETING"));
  return 0;
}
`;

const THREADS = `#include <pthread.h>
static void *work(void *id) {
  return id; // each
}
int main(void) {
  pthread_t threads[4];
  for (long i = 0; i < 4; i++) pthread_create(&threads[i], 0, work, (void *)(i + 1));
  for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
}
`;

const PLUGIN = {
  'plugin.c': 'int answer(int base) {\n  return base + 2;\n}\n',
  'host.c': `#include <dlfcn.h>
int main(void) {
  int (*answer)(int) = dlsym(dlopen("./plugin.so", RTLD_NOW), "answer");
  return answer(40);
}
`,
};

describe.each(DEBUGGERS)('%s', (name) => {
  const adapter_options = { debugger: name };

  test('cargo run and cargo test', async () => {
    const [server, cwd] = [
      await startServer({ env: { RUST_BACKTRACE: undefined } }),
      project('native/crate'),
    ];
    const launch = (command: string, args = {}) =>
      server.call('launch', { command, cwd, adapter_options, ...args });

    const stop = await launch('cargo run -q -- "big sale"', {
      breakpoints: [marked('src/lib.rs', 'discount', 'crate')],
    });
    expect(localsOf(stop)).toEqual({ price: '80', percent: '25', cut: '20' });
    expect((await server.call<Sessions>('sessions')).data.sessions[0]?.language).toBe('rust');
    expect((await server.call('control')).data).toMatchObject({
      exit: { code: 0 },
      output: 'shop big sale 60\n',
    });

    // The library's tests pass first, one of them by panicking. The failure is in the next test program.
    const failure = await launch('cargo test');
    expect(failure.data.stop).toMatchObject({
      function: 'rounding::rounds_up',
      line: marked('tests/rounding.rs', 'assertion', 'crate').line,
      exception: { type: 'panic', message: expect.stringContaining('half of nine') },
    });
    expect(failure.data.output).toContain('2 passed');
    expect(await valuesOf(server, 'paid')).toEqual(['5']);
    expect((await server.call('control')).data.exit).toEqual({ code: 101 });
    expect((await launch('cargo test halves')).data).toMatchObject({
      exit: { code: 0 },
      output: expect.stringContaining('1 passed'),
    });

    writeFileSync(path.join(cwd, 'src/main.rs'), 'fn main() { let n: u8 = "x"; }');
    const broken = await server.attempt('launch', { command: 'cargo run', cwd, adapter_options });
    expect(broken.text).toMatch(/mismatched types[^]*src\/main\.rs:1/);
    expect(readdirSync(cwd).sort()).toEqual(['Cargo.lock', 'Cargo.toml', 'src', 'target', 'tests']);
  });

  test('arguments and variables arrive unchanged, and a missing -g is named', async () => {
    const [server, cwd] = [await startServer(), project({ 'my dir/a.c': ARGUMENTS })];
    const command = `cd 'my dir' && gcc a.c && GREETING='a $b' ./a.out 'x y;$z' ''`;
    const reply = await server.call('launch', {
      command,
      cwd,
      adapter_options,
      breakpoints: ['my dir/a.c:4'],
    });
    expect(reply.data).toMatchObject({ exit: { code: 0 }, output: '[x y;$z][][a $b]' });
    expect(reply.text).toMatch(/no debug information.*-g/);
  });

  test('every thread that reaches a breakpoint is reported', async () => {
    const [server, cwd] = [await startServer(), project({ 'a.c': THREADS })];
    const breakpoints = [{ file: 'a.c', text: '// each' }];
    let reply = await server.call('launch', {
      command: 'gcc -g -pthread a.c && ./a.out',
      cwd,
      adapter_options,
      breakpoints,
    });
    const seen = [];
    for (; reply.data.state === 'paused'; reply = await server.call('control')) seen.push(localsOf(reply).id);
    expect(seen.sort()).toEqual(['0x1', '0x2', '0x3', '0x4']);
  });

  test('a breakpoint binds in a library that is loaded later', async () => {
    const [server, cwd] = [await startServer(), project(PLUGIN)];
    const command = 'gcc -g -shared -fPIC plugin.c -o plugin.so && gcc -g host.c && ./a.out';
    const reply = await server.call('launch', { command, cwd, adapter_options, breakpoints: ['plugin.c:2'] });
    expect(localsOf(reply)).toEqual({ base: '40' });
  });

  test('a pause inside libc steps on in own code', async () => {
    const { server, launch } = await built('faults.c', name);
    await launch('tick', { breakpoints: [{ ...fault('tick'), hit: '1' }] });
    await server.call('control', { timeout_ms: 100 });
    expect((await server.call('control', { action: 'pause' })).data.stop?.function).toMatch(/^(tick|main)$/);
    expect((await server.call('control', { action: 'next' })).data.stop).toMatchObject({
      reason: 'step',
      frame: 0,
    });
  });
});

test('what cannot be debugged is refused with the next step', async () => {
  const { server, cwd } = await built('faults.c', 'gdb');
  const refusal = async (args: object) =>
    (await server.attempt('launch', { command: './program', cwd, ...args })).text;
  expect(await refusal({ command: 'cargo build' })).toContain('cargo run and cargo test');
  expect(await refusal({ command: 'echo "int main( {" >b.c && gcc -g b.c && ./a.out' })).toMatch(
    /b\.c:1.*error/,
  );
  expect(await refusal({ adapter_options: { debugger: 'dbx' } })).toContain('"gdb" or "lldb"');
  expect(await refusal({ adapter_options: { debugger: 'lldb', record: true } })).toContain(
    'LLDB cannot record',
  );
});

test("in a lambda, the enclosing function's variables are not read from the wrong frame", async () => {
  const source = 'int main() {\n  int outer = 5;\n  return [](int x) {\n    return x;\n  }(outer);\n}\n';
  const [server, cwd] = [await startServer(), project({ 'a.cpp': source })];
  await server.call('launch', { command: 'g++ -g a.cpp && ./a.out', cwd, breakpoints: ['a.cpp:4'] });
  expect(await valuesOf(server, 'x', 'outer')).toEqual(['5', expect.stringContaining('enclosing function')]);
});

test('a GDB without DAP is passed over', async () => {
  const { launch } = await built('faults.c', 'gdb');
  const old = project({ gdb: '#!/bin/sh\necho "No module named gdb.dap" >&2\n' });
  const env = { PATH: `${old}:/usr/bin:/bin` };
  const reply = await launch('eleven', { env, language: 'native', adapter_options: {} });
  expect(reply.data.exit).toEqual({ code: 11 });
});
