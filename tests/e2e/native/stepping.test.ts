import { describe, expect, test } from 'vitest';
import { built, DEBUGGERS, marked } from './support.js';
import { needs } from '../../support/needs.js';

needs('gcc', 'g++', 'rustc', 'gdb 14', 'lldb-dap');

const at = (marker: string) => marked('throws.cpp', marker);

describe.each(DEBUGGERS)('%s', (name) => {
  test('a step whose call throws ends at the handler, and one whose call catches goes on', async () => {
    const { server, launch } = await built('throws.cpp', name);
    const step = async (action: string) => (await server.call('control', { action })).data.stop;
    await launch('', { breakpoints: [{ ...at('careful'), hit: '1' }] });
    for (const marker of ['call', 'catch', 'handler'])
      expect(await step('next')).toMatchObject({ reason: 'step', line: at(marker).line });

    await server.call('control', { run_to: `throws.cpp:${at('call').line}` });
    await server.call('control', { run_to: `throws.cpp:${at('throw').line}` });
    const out = await step('step_out');
    expect(out).toMatchObject({ reason: 'step', function: 'main', line: at('catch').line });
    expect(out?.returned).toBeUndefined();
    expect((await server.call('control')).data.exit).toEqual({ code: 0 });
  });
});
