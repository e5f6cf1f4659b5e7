import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { Sessions } from '../../../src/protocol/results.js';
import { startChild } from '../../support/children.js';
import { needs } from '../../support/needs.js';
import { expectAllToDie } from '../../support/processes.js';
import { localsOf, startServer } from '../../support/server.js';
import { built, DEBUGGERS, fault, marked, valuesOf } from './support.js';

needs('gcc', 'g++', 'rustc', 'gdb 14', 'lldb-dap', 'ptrace');

/** Lets the kernel write a core dump into the folder. */
function dumpCore(cwd: string, mode = '') {
  spawnSync('sh', ['-c', `ulimit -c unlimited; exec ./program ${mode}`], { cwd });
  const core = readdirSync(cwd).find((file) => file.startsWith('core'));
  if (!core) throw new Error('No core file was written. This test needs: sysctl kernel.core_pattern=core');
  return core;
}

describe.each(DEBUGGERS)('%s', (name) => {
  const adapter_options = { debugger: name };

  test('attach by pid: close leaves the program running, paused or not, and terminate ends it', async () => {
    const { server, cwd } = await built('faults.c', name);
    const child = startChild('./program', ['tick'], { cwd });
    let ticks = 0;
    child.stdout!.on('data', () => ticks++);
    const expectTicking = () => expect.poll(() => ticks).toBeGreaterThan(ticks + 5);
    await expectTicking();
    const target = { pid: child.pid, cwd, adapter_options };

    const stop = await server.call('attach', { ...target, breakpoints: [fault('tick')] });
    expect(stop.data.stop?.function).toBe('tick');
    const second = await (await startServer()).attempt('attach', target);
    expect(second.text).toMatch(/refused ptrace.*is tracing it already/s);
    await server.call('close');
    await expectTicking();

    await server.call('attach', {
      ...target,
      breakpoints: [{ ...fault('tick'), record: ['counter'] }],
      timeout_ms: 0,
    });
    await expect
      .poll(async () => (await server.attempt('inspect', { what: 'records' })).data?.records?.[0]?.hits)
      .toBeGreaterThan(0);
    await server.call('close');
    await expectTicking();

    await server.call('attach', { ...target, breakpoints: [{ data: 'counter' }] });
    await server.call('close');
    await expectTicking();

    await server.call('attach', { ...target, breakpoints: [{ data: 'counter' }] });
    await server.call('breakpoints', { clear: true, add: [{ data: 'counter', condition: 'counter < 0' }] });
    await server.call('control', { timeout_ms: 100 });
    await server.call('close');
    await expectTicking();

    await server.call('attach', { ...target, breakpoints: [fault('tick')] });
    await server.call('close', { terminate: true });
    await expectAllToDie([child.pid]);
  });

  test('close lets go of a program that is passing a probe at that moment', async () => {
    const { server, cwd } = await built('spin.c', name);
    const child = startChild('./program', [], { cwd });
    let laps = 0;
    child.stdout!.on('data', () => laps++);
    const breakpoints = [{ ...marked('spin.c', 'turn'), record: ['turn'] }];
    for (let round = 0; round < 12; round++) {
      await expect.poll(() => child.signalCode ?? laps).toBeGreaterThan(laps + 2);
      await server.call('attach', { pid: child.pid, cwd, adapter_options, breakpoints, timeout_ms: 0 });
      await expect
        .poll(async () => (await server.attempt('inspect', { what: 'records' })).data?.records?.[0]?.hits)
        .toBeGreaterThan(0);
      expect((await server.call('close')).text).toContain('The attached program was not ended.');
    }
    await expect.poll(() => child.signalCode ?? laps).toBeGreaterThan(laps + 2);
  });

  test('close says so when the debugger does not let go', async () => {
    const { server, cwd } = await built('faults.c', name);
    const { pid } = startChild('./program', ['tick'], { cwd, stdio: 'ignore' });
    await server.call('attach', { pid, cwd, adapter_options, breakpoints: [fault('tick')] });
    process.kill((await server.call<Sessions>('sessions')).data.sessions[0]!.pids.adapter!, 'SIGSTOP');
    const { text } = await server.call('close');
    expect(text).toMatch(/^s1 closed\n(.*\n)?note: The debugger did not let go.*Check that it still runs\.$/);
  });

  test('a core dump is read to the faulting line', async () => {
    const { server, cwd } = await built('faults.c', name);
    const target = { core: dumpCore(cwd, 'null'), program: 'program', cwd, adapter_options };
    const wrong = await server.attempt('attach', { ...target, core: 'faults.c' });
    expect(wrong).toMatchObject({ isError: true, text: expect.stringContaining('is no core dump') });

    const reply = await server.call('attach', target);
    expect(reply.data.stop).toMatchObject({
      function: 'measure',
      line: fault('strlen').line,
      exception: { type: 'SIGSEGV' },
    });
    expect(localsOf(reply)).toEqual({ text: '0x0' });
    expect((await server.attempt('control', { action: 'next' })).text).toContain('core dump cannot run');
    expect(await valuesOf(server, 'counter + 1')).toEqual(['8']);
  });

  test("a C++ core dump names the uncaught exception, and shows the frame's containers", async () => {
    const { server, cwd } = await built('values.cpp', name);
    const reply = await server.call('attach', {
      core: dumpCore(cwd),
      program: 'program',
      cwd,
      adapter_options,
    });
    expect(reply.data.stop).toMatchObject({
      line: marked('values.cpp', 'uncaught').line,
      exception: { type: 'std::out_of_range', message: expect.stringContaining('which is 68') },
    });
    expect(localsOf(reply).ages).toBe('{"ann": 31, "bob": 42}');
  });
});
