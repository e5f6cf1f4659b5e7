// What every language does alike, on its real debugger.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Closed, Evaluation, Report, Sessions } from '../../../src/protocol/results.js';
import type { LanguageRow } from '../../support/language-row.js';
import { has, needs } from '../../support/needs.js';
import { isAlive } from '../../support/processes.js';
import { localsOf, project, startServer } from '../../support/server.js';
import { lineOf, rows } from './rows.js';

async function open(row: LanguageRow, flags?: string[]) {
  const cwd = project(row.fixture);
  row.build?.(cwd);
  const server = await startServer({ env: row.env, flags });
  const launch = (mode: string, args = {}) =>
    server.call('launch', { command: `${row.command} ${mode}`, cwd, ...row.launch, ...args });
  const evaluate = async (...expressions: string[]) =>
    (await server.call<{ results: Evaluation[] }>('evaluate', { expressions })).data.results;
  return { ...server, cwd, launch, evaluate };
}

describe.for(rows.map((row) => [row.title, row] as const))('%s', ([, row]) => {
  needs(...row.needs);
  const { file } = row;
  const v = (name: string) => `${row.sigil ?? ''}${name}`;
  const at = (marker: string) => ({ file, line: lineOf(row, marker) });

  test('launches, stops, steps, evaluates, restarts after an edit and closes', async () => {
    const { call, cwd, launch, evaluate } = await open(row);
    const pidsNow = async () => Object.values((await call<Sessions>('sessions')).data.sessions[0]!.pids);

    const first = await launch('sum', {
      breakpoints: [{ file, text: '@add', hit: '3' }],
      show: [`${v('i')} + 100`],
    });
    const { line } = at('add');
    expect(first.data.stop).toMatchObject({ reason: 'breakpoint', file: path.join(cwd, file), line, hit: 3 });
    expect(first.data.stop!.function).toMatch(/total/i);
    expect(localsOf(first)).toMatchObject({ [v('i')]: '2', [v('acc')]: '1', [v('sq')]: '4' });
    expect(first.data.show).toEqual([{ expression: `${v('i')} + 100`, value: '102' }]);
    expect(first.data.stack![1]).toMatchObject({ index: 1, line: at('call').line });
    expect(first.text).toMatch(new RegExp(`^> +${line} .*@add`, 'm'));
    expect(Buffer.byteLength(first.text)).toBeLessThan(1500);
    const listed = (await call<Sessions>('sessions')).data.sessions[0]!;
    expect(listed).toMatchObject({ state: 'paused', language: row.language });
    expect(Object.keys(listed.pids).sort()).toEqual([
      ...(row.separateDebugger ? ['adapter'] : []),
      'program',
      'worker',
    ]);

    const stepped = await call('control', { action: 'next' });
    expect(stepped.data.stop!.reason).toBe('step');
    expect(stepped.text).toContain(`${v('acc')}: 1 -> 5`);

    const results = await evaluate(`${v('acc')} * 2`, 'no_such_function(1)', v('n'));
    expect(results).toMatchObject([
      { value: '10' },
      { error: expect.stringMatching(/no_such_function/) },
      { value: '5' },
    ]);

    const firstPids = await pidsNow();
    const source = readFileSync(path.join(cwd, file), 'utf8');
    writeFileSync(path.join(cwd, file), source.replace(/^.*@square\b/m, '\n\n$&'));
    const stale = await call('control', { action: 'next' });
    expect(stale.text).toContain('has changed since launch');

    row.build?.(cwd);
    const again = await call('control', { action: 'restart' });
    expect(again.data.stop).toMatchObject({ line: line + 2, hit: 3 });
    expect(again.text).not.toContain('has changed');
    expect(firstPids.filter(isAlive)).toEqual([]);

    const pids = await pidsNow();
    expect(pids.filter(isAlive)).toEqual(pids);
    const closed = await call<{ closed: Closed[] }>('close');
    expect(closed.data.closed).toEqual([{ session: 's1', verified: true, survivors: [], reaped: [] }]);
    expect(pids.filter(isAlive)).toEqual([]);
  });

  test('says it all in the text, which is the only reply by default', async () => {
    const { call, launch } = await open(row, []);
    const first = await launch('sum', {
      breakpoints: [
        { ...at('add'), hit: '3' },
        { ...at('body'), record: [v('x')] },
      ],
    });
    expect(first.data).toBeUndefined();
    const { line } = at('add');
    expect(first.text).toMatch(
      new RegExp(`^s1 paused: breakpoint 1 \\(hit 3\\) in \\S*total\\S*, ${file}:${line}\\b`),
    );
    expect(first.text).toMatch(new RegExp(`^> +${line} .*@add`, 'm'));
    const locals = /^locals: (.*)/m.exec(first.text)?.[1];
    for (const local of ['i=2', 'acc=1', 'sq=4']) expect(locals).toContain(v(local));
    expect(first.text).toMatch(new RegExp(`^stack: .*:${at('call').line}\\b`, 'm'));
    expect(first.text).toContain(`  hit: ${v('x')}\n  1: 0\n  2: 1\n  3: 2`);

    const values = await call('evaluate', { expressions: [`${v('sq')} * 2`, 'no_such_function(1)'] });
    expect(values.text).toContain(`${v('sq')} * 2 = 8\n`);
    expect(values.text).toMatch(/no_such_function\(1\) failed: .*no_such_function/m);

    const end = await call('control');
    expect(end.text).toMatch(/^s1 exited 0\b/);
    expect(end.text).toContain('total 30');
    expect(end.text).toMatch(/\b5 hits\b[^]* {2}5: 4/);
  });

  test('steps in and out, until an expression holds, and runs to a line', async () => {
    const { call, launch, evaluate } = await open(row);
    const first = await launch('sum', { breakpoints: [{ ...at('square'), condition: `${v('i')} == 2` }] });
    expect(localsOf(first)[v('i')]).toBe('2');

    const inside = await call('control', { action: 'step_in' });
    expect(inside.data.stop!.function).toMatch(/square/i);
    const out = await call('control', { action: 'step_out' });
    expect(out.data.stop!.function).toMatch(/total/i);
    expect(out.data.stop!.returned).toBe(row.lacks?.includes('returned') ? undefined : '4');

    const until = await call('control', { step_until: `${v('acc')} > 10` });
    expect(until.data.stop!.reason).toBe('until');
    expect(localsOf(until)[v('acc')]).toBe('14');
    expect(until.data.path).toContain(String(at('square').line));

    const end = await call('control', { run_to: `${file}:${at('return').line}` });
    expect(end.data.stop!.line).toBe(at('return').line);
    expect(localsOf(end)[v('acc')]).toBe('30');

    const [assignment] = await evaluate(`${v('acc')} = 77`);
    const assigns = !row.lacks?.includes('assignment');
    expect(assignment!.error === undefined).toBe(assigns);
    const exit = await call('control');
    expect(exit.data).toMatchObject({
      state: 'exited',
      exit: { code: 0 },
      output: `total ${assigns ? 77 : 30}\n`,
    });
  });

  test('records, logs and stops in a function, also under a step', async () => {
    const { call, launch } = await open(row);
    const breakpoints = [
      { ...at('add'), record: [v('i'), v('sq')] },
      { ...at('add'), log: `turn {${v('i')}}`, hit: '%2' },
      at('call'),
    ];
    await launch('sum', { breakpoints });
    const stepped = await call('control', { action: 'next' });
    expect(stepped.data.stop).toMatchObject({ reason: 'step', line: at('print').line });
    const rowsOf = (report: Report) =>
      report.records![0]!.rows.map(({ hit, values }) => [hit, ...Object.values(values)].join());
    expect(rowsOf(stepped.data)).toEqual(['1,0,0', '2,1,1', '3,2,4', '4,3,9', '5,4,16']);
    expect(stepped.data.output).toBe('turn 1\nturn 3\n');

    await call('breakpoints', { clear: true, add: [{ function: row.squareFunction ?? 'square' }] });
    const inFunction = await call('control', { action: 'restart' });
    expect(inFunction.data.stop).toMatchObject({ reason: 'breakpoint', breakpoint: 4 });
    expect(localsOf(inFunction)[v('x')]).toBe('0');
    expect(localsOf(await call('control', { count: 3 }))[v('x')]).toBe('3');
  });

  test('says why each breakpoint stayed silent', async () => {
    const { launch } = await open(row);
    const breakpoints = [
      { ...at('add'), condition: `${v('i')} > 99` },
      { ...at('square'), condition: 'no_such_function(1) > 0' },
      at('crash'),
      { file, line: 9000 },
    ];
    const { data, text } = await launch('sum', { breakpoints });
    expect(data).toMatchObject({ state: 'exited', output: 'total 30\n' });
    expect(text).toContain('without pausing');
    expect(text).toMatch(/breakpoint 1, .*(never true|with its condition true)/);
    expect(text).toMatch(/breakpoint 2, .*: (the condition failed|not set).*no_such_function/);
    expect(text).toMatch(/breakpoint 3, .*never reached/);
    expect(text).toMatch(/breakpoint 4, .*not set, the file has \d+ lines/);
  });

  test("stops at a crash in the user's frame, and then reports the failing exit", async () => {
    const { call, launch } = await open(row);
    const crash = await launch('crash');
    const { stop } = crash.data;
    expect(stop).toMatchObject({ reason: 'exception', line: at('crash').line });
    expect(`${stop!.exception!.type}: ${stop!.exception!.message}`).toMatch(row.crash);
    expect(localsOf(crash)[v('depth')]).toBe('3');
    const end = await call('control');
    expect(end.data.state).toBe('exited');
    expect(end.data.exit!.signal ?? end.data.exit!.code).toBeTruthy();
  });

  test('feeds stdin, and reports output and the exit code', async () => {
    const { launch } = await open(row);
    const echo = await launch('echo', { stdin: 'ab\n' });
    expect(echo.data.output!.trim()).toBe('abab');
    const exit = await launch('exit');
    expect(exit.data).toMatchObject({ state: 'exited', exit: { code: 3 } });
    expect(exit.data.output!.match(/\S+?-text/g)!.sort()).toEqual(['err-text', 'out-text']);
  });

  test('stops on entry, and takes input while it runs', async () => {
    const { call, cwd, launch } = await open(row);
    const entry = await launch('echo', { stop_on_entry: true });
    expect(entry.data.stop).toMatchObject({ reason: 'entry', file: path.join(cwd, file) });
    // Only Linux shows what a process is blocked on.
    await expect
      .poll(async () => (await call('control', { timeout_ms: 100 })).text)
      .toContain(has('linux') ? 'waits for input' : 's1 running');
    const fed = await call<{ output: string }>('output', { input: 'ab', eof: true });
    const end = await call('control', { action: 'wait' });
    expect(end.data.exit).toEqual({ code: 0 });
    expect(fed.data.output + (end.data.output ?? '')).toContain('abab');
  });
});
