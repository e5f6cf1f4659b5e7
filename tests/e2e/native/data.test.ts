import { describe, expect, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { localsOf } from '../../support/server.js';
import { built, DEBUGGERS, fault, marked, valuesOf } from './support.js';

needs('gcc', 'g++', 'rustc', 'gdb 14', 'lldb-dap');

describe.each(DEBUGGERS)('%s', (name) => {
  test('a data breakpoint finds an overrun, and lapses with its function', async () => {
    const { server, launch } = await built('faults.c', name);
    await launch('overrun', { breakpoints: [fault('rename')] });
    const write = await server.call('control', { breakpoints: [{ data: 'account.balance' }] });
    expect(write.data.stop).toMatchObject({
      reason: 'data',
      function: 'rename_account',
      line: fault('overrun').line,
      data: { name: 'account.balance', old: '100', new: '97' },
    });
    expect((await server.call('control')).data.exit).toEqual({ code: 0 });
  });

  test('a data breakpoint finds a use after free', async () => {
    const { server, launch } = await built('faults.c', name);
    await launch('stale', { breakpoints: [fault('opened'), { data: 'fresh->balance' }] });
    const { line } = fault('stale');
    expect((await server.call('control')).data.stop).toMatchObject({ line, data: { old: '50', new: '-1' } });
    expect((await server.call('control', { action: 'next' })).data.stop?.line).toBe(line + 1);
  });

  test('a global is watched from the launch, and running backwards is refused with the remedy', async () => {
    const { server, launch } = await built('faults.c', name);
    const write = await launch('tick', { breakpoints: [{ data: 'counter', condition: 'counter > 9' }] });
    expect(write.data.stop).toMatchObject({ line: fault('tick').line, data: { old: '9', new: '10' } });
    const refusal = await server.attempt('control', { action: 'step_back' });
    expect(refusal).toMatchObject({ isError: true, text: expect.stringContaining('{record: true}') });
    expect((await server.call('control')).data.stop?.data?.new).toBe('11');
  });
});

test('more memory than the processor can watch: GDB falls back, and LLDB says so', async () => {
  const { server, launch } = await built('faults.c', 'gdb');
  await launch('history', { breakpoints: [fault('counter')] });
  const write = await server.call('control', { breakpoints: [{ data: 'table' }] });
  expect(write.data.stop).toMatchObject({ reason: 'data', line: fault('table').line });
  await server.call('close');
  const refused = await launch('history', {
    breakpoints: [{ data: 'table' }],
    adapter_options: { debugger: 'lldb' },
  });
  expect(refused.text).toContain('watch one field or element');
});

test('a recorded program steps back to old values, through libc, and runs forwards again', async () => {
  const { server, launch } = await built('faults.c', 'gdb');
  const stop = await launch('history', {
    breakpoints: [fault('counter')],
    adapter_options: { record: true },
  });
  expect(localsOf(stop).value).toBe('3');
  const back = await server.call('control', { action: 'step_back' });
  expect(back.data.stop?.line).toBe(fault('three').line);
  expect(localsOf(back).value).toBe('2');

  const write = await server.call('control', { action: 'reverse', breakpoints: [{ data: 'value' }] });
  expect(write.data.stop).toMatchObject({ line: fault('two').line, data: { old: '1', new: '2' } });
  await server.call('breakpoints', { clear: true });
  expect((await server.call('control', { action: 'reverse' })).text).toContain('where the recording begins');
  expect((await server.call('control')).text).toContain('where the recording ends');
  expect((await server.call('control')).data.exit).toEqual({ code: 0 });
});

test('a recording from the first stop leads back from a crash', async () => {
  const { server, launch } = await built('faults.c', 'gdb');
  await launch('null', { breakpoints: [fault('first')], adapter_options: { record: 'stop' } });
  expect((await server.call('control')).data.stop?.exception?.type).toBe('SIGSEGV');
  const back = await server.call('control', { action: 'step_back' });
  expect(back.data.stop).toMatchObject({ function: 'measure', frame: 0 });
  await server.call('control', { action: 'reverse' });
  expect(await valuesOf(server, 'mode')).toEqual(['"null"']);
});

test.each(['values.cpp', 'values.rs'])('%s can be recorded too', async (file) => {
  const { server, launch } = await built(file, 'gdb');
  const { line } = marked(file, 'ready');
  await launch('', { breakpoints: [{ file, line }], adapter_options: { record: 'stop' } });
  await server.call('control', { action: 'next', count: 2 });
  expect((await server.call('control', { action: 'step_back' })).data.stop?.line).toBe(line + 1);
});
