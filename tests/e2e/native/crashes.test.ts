import { describe, expect, test } from 'vitest';
import { built, DEBUGGERS, fault, marked } from './support.js';
import { needs } from '../../support/needs.js';
import { project, startServer } from '../../support/server.js';
import { compile } from './compile.js';

needs('gcc', 'g++', 'rustc', 'gdb 14', 'lldb-dap');

const NESTED = `#include <stdexcept>
struct Refused : std::runtime_error, std::nested_exception {
  Refused() : std::runtime_error("refused") {}
};
void load() {
  try { throw std::invalid_argument("no number"); } catch (...) { throw Refused(); }
}
int main() {
  try { load(); } catch (...) { std::throw_with_nested(std::logic_error("cannot start")); }
}
`;

describe.each(DEBUGGERS)('%s', (name) => {
  test('a nested C++ exception has its causes', async () => {
    const cwd = project({ 'nested.cpp': NESTED });
    compile(cwd, 'nested.cpp');
    const { call } = await startServer();
    for (const tool of ['launch', 'explain']) {
      const { text } = await call(tool, { command: './program', cwd, adapter_options: { debugger: name } });
      expect(text).toMatch(
        / std::logic_error: cannot start\n(details:\n)?.*caused by Refused: refused\n.*caused by std::invalid_argument: no number/,
      );
      expect(text).not.toMatch(/optimised|-> $/m);
    }
  });

  test("a fault stops in the user's frame with its cause, and then ends by its signal", async () => {
    const { server, launch } = await built('faults.c', name);
    for (const [mode, place, type, message] of [
      ['null', { function: 'measure', line: fault('strlen').line }, 'SIGSEGV', 'null pointer'],
      ['assert', { line: fault('assert').line }, 'SIGABRT', "Assertion `zero > 0' failed"],
      ['overflow', { function: 'descend' }, 'SIGSEGV', 'stack overflow'],
    ] as const) {
      const exception = { type, message: expect.stringContaining(message) };
      expect((await launch(mode)).data.stop).toMatchObject({ reason: 'exception', ...place, exception });
      expect((await server.call('control')).data.exit).toEqual({ signal: type });
    }
  });

  test('other signals reach the program, and an exit code is not taken for one', async () => {
    const { launch } = await built('faults.c', name);
    const signalled = await launch('signals');
    expect(signalled.data.exit).toEqual({ signal: 'SIGTERM' });
    expect(signalled.data.output).toContain('handled 2');
    expect((await launch('eleven')).data.exit).toEqual({ code: 11 });
    expect((await launch('divide', { exceptions: 'none' })).data.exit).toEqual({ signal: 'SIGFPE' });
  });

  test('exceptions: all stops at each C++ throw, and not again at the abort', async () => {
    const { server, launch } = await built('values.cpp', name);
    expect((await launch('', { exceptions: 'all' })).data.stop).toMatchObject({
      line: marked('values.cpp', 'caught').line,
      exception: { type: 'shop::OutOfStock', message: 'no B7 left' },
    });
    expect((await server.call('control')).data.stop).toMatchObject({
      line: marked('values.cpp', 'uncaught').line,
      exception: { type: 'std::out_of_range' },
    });
    expect((await server.call('control')).data.exit).toEqual({ signal: 'SIGABRT' });
  });

  test("AddressSanitizer's finding stops at the line", async () => {
    const { launch } = await built('faults.c', name);
    const command = 'gcc -g -fsanitize=address faults.c -o checked && ./checked stale';
    expect((await launch('', { command })).data.stop).toMatchObject({
      line: fault('stale').line,
      exception: { type: 'AddressSanitizer', message: expect.stringContaining('heap-use-after-free') },
    });
  });
});
