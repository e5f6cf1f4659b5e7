// A Mac's compiler and C++ library, under LLDB on Linux.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { localsOf, project, startServer } from '../../support/server.js';
import { CPP_LOCALS, marked, valuesOf } from '../native/support.js';

needs('clang++-19', '/usr/lib/llvm-19/include/c++/v1', 'lldb-dap');

const MORE = `#include <array>
#include <atomic>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_set>
int main() {
  std::string text(30, 'x');
  std::string_view view = "seen";
  std::array<int, 2> pair = {1, 2};
  std::atomic<int> count{3};
  std::unordered_set<std::string> names = {"ann"};
  throw std::runtime_error("lost");
}
`;

async function launch(file: string, args: object = {}) {
  const cwd = project('native/cases', { 'more.cpp': MORE });
  // -fstandalone-debug is the default on macOS.
  execFileSync('clang++-19', ['-g', '-fstandalone-debug', '-std=c++17', '-stdlib=libc++', file], { cwd });
  const server = await startServer();
  const adapter_options = { debugger: 'lldb' };
  return { server, stop: await server.call('launch', { command: './a.out', cwd, adapter_options, ...args }) };
}

test("libc++'s containers read as values, and an uncaught exception is named", async () => {
  const { server, stop } = await launch('values.cpp', { breakpoints: [marked('values.cpp', 'ready')] });
  expect(localsOf(stop)).toMatchObject({
    ...CPP_LOCALS,
    huge: expect.stringContaining('(5000000 items)'),
  });
  expect(await valuesOf(server, 'ages["bob"]', 'name == "café"')).toEqual(['42', 'true']);
  expect((await server.call('control')).data.stop).toMatchObject({
    line: marked('values.cpp', 'uncaught').line,
    exception: { type: 'std::out_of_range' },
  });
});

test('so do its long strings and small types, and an exception has its message', async () => {
  const { stop } = await launch('more.cpp');
  expect(stop.data.stop?.exception).toMatchObject({ type: 'std::runtime_error', message: 'lost' });
  expect(localsOf(stop)).toEqual({
    text: `"${'x'.repeat(30)}"`,
    view: '"seen"',
    pair: '[1, 2]',
    count: 'atomic(3)',
    names: '{"ann"}',
  });
});
