import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { GO, needs } from '../../support/needs.js';
import { localsOf, project, startServer } from '../../support/server.js';
import { builtCases, DEBUG_BUILD, flow, marked } from './support.js';

needs(...GO);

const inTest = (marker: string) => marked('shop', 'cart/cart_test.go', marker).line;

test('go run takes flags, packages and files, and leaves only the output behind', async () => {
  const [server, cwd] = [await startServer(), project('go/shop')];
  const before = readdirSync(cwd, { recursive: true });
  const stop = await server.call('launch', {
    command: `go run -tags pro -ldflags "-s -w -X main.version=7" ./cmd/shop -v "a b"`,
    cwd,
    breakpoints: [{ function: 'Cart.Total' }, marked('shop', 'tax/tax.go', 'gross'), { function: 'mian' }],
  });
  expect(localsOf(stop).c).toBe('&cart.Cart{Items: {{SKU: "a", Price: 2}}}');
  expect(stop.text).toContain('not in the program');
  expect(stop.text).toContain('Nearest in main: main.main');
  const end = (await server.call('control')).data;
  expect(end).toMatchObject({ output: '7 pro 2 ["-v" "a b"]\n', exit: { code: 0 } });
  expect(end.reaped ?? []).toEqual([]);

  const entry = await server.call('launch', {
    command: 'go -C cmd/shop run main.go free.go x',
    cwd,
    stop_on_entry: true,
  });
  expect(entry.data.stop).toMatchObject({ reason: 'entry', function: 'main.main' });
  expect((await server.call('control')).data.output).toBe('dev free 2 ["x"]\n');
  expect(readdirSync(cwd, { recursive: true })).toEqual(before);
});

test('go test stops at each failure, in the test, and at nothing else', async () => {
  const [server, cwd] = [await startServer(), project('go/shop')];
  const first = await server.call('launch', {
    command: 'go test ./cart -v -count=1 -timeout 1ms -run "Total|Wrong|Silent|Panics"',
    cwd,
  });
  expect(first.data.stop).toMatchObject({
    line: inTest('errorf'),
    exception: { type: 'test failure', message: 'got 2, want 7' },
  });
  expect(localsOf(first)).toMatchObject({ got: '2', t: '&testing.T{name: "TestWrong/inner", …}' });
  expect((await server.call('output', { since: 0 })).text).toContain('--- PASS: TestTotal');
  expect(first.text).toContain('Left out for debugging: -timeout');
  expect((await server.call('evaluate', { expressions: ['c.Total()'] })).text).toMatch(/c\.Total\(\) = 2/);

  expect((await server.call('control', { action: 'next' })).data.stop).toMatchObject({
    reason: 'step',
    line: inTest('fatal'),
  });
  const next = async () => (await server.call('control')).data;
  expect((await next()).stop).toMatchObject({ line: inTest('fatal'), exception: { message: 'giving up' } });
  expect((await next()).stop).toMatchObject({ line: inTest('failnow'), exception: { type: 'test failure' } });
  expect((await next()).stop).toMatchObject({
    function: 'cart.(*Cart).Total',
    exception: { message: expect.stringContaining('nil pointer dereference') },
  });
  expect((await next()).exit).toEqual({ code: 2 });
});

test('what cannot be built or run is named', async () => {
  const server = await startServer();
  const cwd = project('go/shop', { 'bad/main.go': 'package main\n\nfunc main() {\n\tnope()\n}\n' });
  const answer = async (command: string) => (await server.attempt('launch', { command, cwd })).text;
  expect(await answer('go run ./bad')).toContain('bad/main.go:4:2: undefined: nope');
  expect(await answer('go run ./cart')).toContain('not a main package');
  expect(await answer('go run absent.go')).toContain('absent.go does not exist');
  expect(await answer('go test ./cmd/shop')).toContain('no test files');
  expect(await answer('go vet ./...')).toContain('Launch go run, go test');
});

test('a binary is known as Go by its contents', async () => {
  const [server, cwd] = [await startServer(), builtCases(DEBUG_BUILD)];
  const reply = await server.call('launch', {
    command: './app hot',
    cwd,
    breakpoints: [{ ...flow('hot'), hit: '4' }],
  });
  expect(localsOf(reply)).toEqual({ sum: '3', i: '3' });
  expect((await server.call('sessions')).data).toMatchObject({ sessions: [{ language: 'go' }] });
});

test('a release binary works with a warning, and a stripped one is refused with the remedy', async () => {
  // It imports nothing, because -trimpath compiles the standard library again.
  const source = 'package main\n\nfunc main() {\n\tpanic("no")\n}\n';
  const cwd = project({ 'go.mod': 'module example.com/tiny\n', 'main.go': source });
  execFileSync('go', ['build', '-trimpath', '-o', 'release'], { cwd });
  execFileSync('go', ['build', '-trimpath', '-ldflags=-s -w', '-o', 'stripped'], { cwd });
  const server = await startServer();
  const release = await server.call('launch', { command: './release', cwd });
  expect(release.data.stop).toMatchObject({ file: path.join(cwd, 'main.go'), line: 4 });
  expect(release.text).toMatch(/optimised.*-gcflags/);
  const stripped = await server.attempt('launch', { command: './stripped', cwd });
  expect(stripped.text).toMatch(/no debug information.*go build -gcflags/);
});

test('the program has the processors and the scheduling policy that it would have without a debugger', async () => {
  const cwd = project({
    'main.go': `package main

import ("fmt"; "runtime"; "syscall")

func main() {
	policy, _, _ := syscall.RawSyscall(syscall.SYS_SCHED_GETSCHEDULER, 0, 0, 0)
	fmt.Println(runtime.NumCPU(), runtime.GOMAXPROCS(0), policy)
}
`,
  });
  const { data } = await (await startServer()).call('launch', { command: 'go run main.go', cwd });
  expect(data.output).toBe(execFileSync('go', ['run', 'main.go'], { cwd, encoding: 'utf8' }));
  expect(data.notes ?? []).toEqual([]);
});
