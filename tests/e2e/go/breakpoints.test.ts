import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { GO, needs } from '../../support/needs.js';
import { localsOf, project } from '../../support/server.js';
import { flow, launchCase } from './support.js';

needs(...GO);

test('no pass is lost or doubled when goroutines reach a breakpoint together', async () => {
  const { server, reply } = await launchCase('workers', {
    breakpoints: [
      { ...flow('work'), record: ['id*100 + turn'] },
      { ...flow('work'), condition: 'turn == 3' },
    ],
  });
  const stopped = [];
  for (let now = reply; now.data.state === 'paused'; now = await server.call('control'))
    stopped.push(localsOf(now).id);
  expect(stopped.sort()).toEqual(['0', '1', '2', '3', '4', '5', '6', '7']);
  const { records } = (await server.call('inspect', { what: 'records', count: 200 })).data;
  expect(records![0]!.hits).toBe(200);
  expect(new Set(records![0]!.rows.map(({ values }) => values['id*100 + turn'])).size).toBe(
    records![0]!.rows.length,
  );
});

test('conditions may call functions, and their errors are told', async () => {
  const { server, reply } = await launchCase('hot', {
    breakpoints: [
      { ...flow('hot'), condition: 'work(i, 2) == 6' },
      { ...flow('hot'), condition: 'ii == 1' },
      { ...flow('hot'), condition: 'i ==' },
      { ...flow('hot'), condition: 'i' },
    ],
  });
  expect(localsOf(reply)).toMatchObject({ i: '3', sum: '3' });
  await server.call('breakpoints', { clear: true });
  expect((await server.call('control')).data.output).toBe('499500\n');
  for (const words of ['could not find symbol value for ii', 'expected operand', 'must be a bool']) {
    expect(reply.text).toContain(words);
  }
});

test('a trace pairs each recursive call with its result', async () => {
  const { reply } = await launchCase('fib', {
    breakpoints: [{ function: 'fib', trace: true }],
    exceptions: 'none',
  });
  const rows = reply.data.records![0]!.rows.map(
    ({ values, depth, returned }) => `${depth}:${values.n}=${returned}`,
  );
  expect(rows.join(' ')).toBe('0:4=3 1:3=2 2:2=1 3:1=1 3:0=0 2:1=1 1:2=1 2:1=1 2:0=0');
});

test('arguments that are interfaces can be read on entry to a function', async () => {
  const { reply } = await launchCase('recovered', {
    breakpoints: [
      { function: 'fails', trace: true },
      { function: 'fails', record: ['reason'] },
      { function: 'fails', hit: '2' },
    ],
  });
  expect(localsOf(reply)).toEqual({ reason: '"second"' });
  expect(reply.data.records!.map(({ rows }) => rows[0])).toMatchObject([
    { values: { reason: '"first"' }, threw: 'panic: first' },
    { values: { reason: '"first"' } },
  ]);
});

test('data breakpoints name the writer, with the old and the new value', async () => {
  const { server } = await launchCase('watch', { breakpoints: [flow('budget'), { data: 'balance' }] });
  const { breakpoints } = (await server.call('breakpoints', { add: [{ data: 'left' }, { data: 'label' }] }))
    .data;
  expect(breakpoints!.map(({ verified }) => verified)).toEqual([true, true, true, false]);
  expect(breakpoints![3]!.message).toContain('up to 8 bytes');

  const local = await server.call('control');
  expect(local.data.stop).toMatchObject({
    reason: 'data',
    function: 'main.spend',
    data: { name: 'left', old: '9', new: '6' },
  });
  expect(local.text).toContain(`flow.go:${flow('spend').line}`);
  const global = await server.call('control');
  expect(global.data.stop?.data).toEqual({ name: 'balance', old: '10', new: '4' });
  expect(global.text).toContain(`flow.go:${flow('balance').line}`);
  expect(global.text).toContain('left: its function returned');
  expect((await server.attempt('control', { action: 'step_back' })).text).toContain('cannot run backwards');
  expect((await server.call('control')).data.exit).toEqual({ code: 0 });
});

test('a step outlasts samples, new breakpoints and records, and passes through libraries', async () => {
  const cwd = project('go/cases');
  const { server } = await launchCase('nap', { breakpoints: [flow('nap')] }, cwd);
  const waiting = await server.call('control', { action: 'next', timeout_ms: 1000 });
  expect(waiting.data.state).toBe('running');
  expect(waiting.text).toContain('main.awaitFile');
  await server.call('breakpoints', { add: [{ file: 'flow.go', text: 'time.Sleep(10 *', record: ['name'] }] });
  await expect
    .poll(async () => (await server.call('inspect', { what: 'records' })).data.records?.[0]?.hits)
    .toBeGreaterThan(1);
  writeFileSync(path.join(cwd, 'wake'), '');
  expect((await server.call('control', { action: 'wait' })).data.stop).toMatchObject({
    reason: 'step',
    line: flow('woke').line,
  });
  const over = await server.call('control', { action: 'step_in' });
  expect(over.data).toMatchObject({
    output: 'woke\n',
    stop: { function: 'main.nap', line: flow('woke').line + 1 },
  });
  expect((await server.call('control', { action: 'next', count: 5 })).data.exit).toEqual({ code: 0 });
});
