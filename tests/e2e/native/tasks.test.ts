import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, TOOLS } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { localsOf, startServer } from '../../support/server.js';
import { DEBUGGERS, marked, valuesOf } from './support.js';

const CARGO_TARGET_DIR = path.join(TOOLS, 'tasks-target');
const project = {
  cwd: path.join(ROOT, 'tests/fixtures/native/tasks'),
  env: { CARGO_TARGET_DIR },
  timeout_ms: 100_000,
};
const at = (marker: string) => marked('src/main.rs', marker, 'tasks');

needs('cargo', 'gdb 14', 'lldb-dap', CARGO_TARGET_DIR);

test.each(DEBUGGERS)(
  '%s: next over an .await ends in the same task, though others pass first',
  async (name) => {
    const server = await startServer();
    await server.call('launch', {
      ...project,
      command: 'cargo run --offline',
      adapter_options: { debugger: name },
      breakpoints: [{ ...at('fetch'), condition: 'id == 3' }],
    });
    const after = await server.call('control', { action: 'next', count: 2 });
    expect(after.data.stop).toMatchObject({ reason: 'step', line: at('after').line });
    expect(localsOf(after)).toEqual({ id: '3', doubled: '6' });
    expect(await valuesOf(server, 'id')).toEqual(['3']);
    expect((await server.call('control')).data.exit).toEqual({ code: 0 });
  },
);

test('a deadlock of tasks shows where each waits', async () => {
  const server = await startServer();
  const stop = await server.call('launch', {
    ...project,
    command: 'cargo run --offline deadlock',
    breakpoints: [at('joins')],
  });
  expect(localsOf(stop)).toMatchObject({ a: '1', b: '2' });
  await server.call('control', { timeout_ms: 100 });
  const stuck = `tasks::lock_both src/main.rs:${at('stuck').line} awaits tokio::sync::mutex::lock`;
  await expect
    .poll(async () => (await server.call('control', { action: 'wait', timeout_ms: 100 })).data.pending)
    .toEqual([expect.stringContaining(`tasks::run src/main.rs:${at('joins').line} awaits`), stuck, stuck]);
});
