import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { GO, needs, takesLong } from '../../support/needs.js';
import { localsOf, project, startServer } from '../../support/server.js';
import { evaluate, marked } from './support.js';

needs(...GO, 'linux', 'gcc', 'make');
takesLong();

const gross = marked('shop', 'tax/tax.go', 'gross');
const withoutTimes = (text = '') => text.replace(/\d+\.\d+s/g, 'TIME');

test('go test ./... stops in every package, and ends as the plain command does', async () => {
  const [server, cwd] = [await startServer(), project('go/shop')];
  const args = ['test', '-p', '1', '-run', 'Total|Silent|Gross', './...'];
  const plain = spawnSync('go', args, { cwd, encoding: 'utf8' });
  const command = `go test -timeout 1ms -p 1 -run 'Total|Silent|Gross' ./...`;
  const breakpoints = [marked('shop', 'cart/cart.go', 'add'), gross].map((each) => ({ ...each, hit: '1' }));

  const first = await server.call('launch', { command, cwd, breakpoints });
  expect(first.data.stop?.function).toBe('cart.(*Cart).Total');
  expect(first.text).toContain('Left out for debugging: -timeout');
  expect(first.text).not.toContain('not set');
  expect((await server.call('control')).data.stop).toMatchObject({ reason: 'exception', test: 'TestSilent' });
  expect(localsOf(await server.call('control'))).toEqual({ net: '4' });
  expect((await server.call('control')).data.exit).toEqual({ code: plain.status });
  const { output } = (await server.call<{ output: string }>('output', { since: 0 })).data;
  // A stop also shows what t.Log holds back.
  const held = 'cart_test.go:12: logging is no failure';
  expect(withoutTimes(output).trim()).toBe(`${held}\n${withoutTimes(plain.stdout).trim()}`);

  // The package has just passed, and go would not run it again.
  const again = await server.call('launch', {
    command: 'go test -run Gross ./tax ./cmd/...',
    cwd,
    breakpoints,
  });
  expect(localsOf(again)).toEqual({ net: '4' });
});

test('a wrapper that is written in Go is not taken for the program', async () => {
  const cwd = project({
    'app.py': 'n = 1\nprint(n)\n',
    'main.go': `package main
import ("os"; "os/exec")
func main() { exec.Command(os.Args[1], os.Args[2:]...).Run() }
`,
  });
  expect(spawnSync('go', ['build', '-o', 'wrap', 'main.go'], { cwd }).status).toBe(0);
  const { call } = await startServer();
  const stop = await call('launch', { command: './wrap python3 app.py', cwd, breakpoints: ['app.py:2'] });
  expect(localsOf(stop), stop.text).toEqual({ n: '1' });
});

test("a debugger's death ends only its own program", async () => {
  const server = await startServer();
  const cwd = project('go/shop', {
    'tax/pid_test.go': `package tax
import ("os"; "testing")
func TestPid(t *testing.T) {
\tdelve := os.Getppid()
\tt.Log(delve)
}
`,
    'zone/zone_test.go': 'package zone\nimport "testing"\nfunc TestPid(t *testing.T) {\n\tt.Log(1)\n}\n',
  });
  const breakpoints = ['tax/pid_test.go:5', 'zone/zone_test.go:4'];
  const stop = await server.call('launch', {
    command: 'go test -p 1 -run Pid ./tax ./zone',
    cwd,
    breakpoints,
  });
  const delve = Number(localsOf(stop).delve);
  expect(readFileSync(`/proc/${delve}/cmdline`, 'utf8')).toContain('tax.test');
  process.kill(delve, 'SIGKILL');
  const state = async () => (await server.call('control', { action: 'wait' })).data.stop?.function;
  await expect.poll(state, { timeout: 60_000 }).toBe('zone.TestPid');
  const end = await server.call('control');
  expect(end.data.exit).toEqual({ code: 1 });
  expect(end.text).toContain('the debugger of tax.test died');
});

test('in a pipeline, a package that does not build is not said to lack the breakpoint', async () => {
  const cwd = project('go/shop', { 'bad/bad_test.go': 'package bad\n\nfunc wrong() {\n\tnope()\n}\n' });
  const server = await startServer();
  const command = 'cd tax && go test -run Gross . ../bad | tee log';
  const stop = await server.call('launch', { command, cwd, breakpoints: [gross, 'bad/bad_test.go:4'] });
  expect(localsOf(stop)).toEqual({ net: '4' });
  const end = await server.call('control');
  expect(end.data.exit).toEqual({ code: 1 });
  expect(end.text).toContain('Or it is in a program that the command has not started');
  expect(readFileSync(`${cwd}/tax/log`, 'utf8')).toMatch(/^ok .*tax.*\nFAIL.*bad \[build failed]/m);
});

const SERVE = `package main

import ("fmt"; "os"; "os/signal"; "syscall")

var version = "dev"

func main() {
\tvar word string
\tfmt.Scan(&word)
\tfmt.Println(version, word, os.Args[1:], os.Getenv("NODE_OPTIONS"))
\tif len(os.Args) > 2 {
\t\tsignals := make(chan os.Signal, 1)
\t\tsignal.Notify(signals, syscall.SIGTERM)
\t\tos.WriteFile("ready", []byte("\\n"), 0o600)
\t\tfmt.Println(<-signals)
\t\tsyscall.Kill(os.Getpid(), syscall.SIGHUP)
\t\tselect {}
\t}
}
`;

const MAKEFILE = `export NODE_OPTIONS = --no-such-option
test:
\t@echo one | go run -ldflags '-s -X main.version=7' ./serve 'a b'
\t@go build -gcflags='all=-N -l' -o app ./serve
\t@mkfifo ready; ./app x y & read _ <ready; kill $$!; wait $$! 2>/dev/null; echo "status $$?"
\t@PATH=$$(go env GOROOT)/bin:$$PATH go test -run Gross ./tax >/dev/null
\t@gofmt -l tax
\t@exit 3
`;

test('under make, go run, go test and a built program stop, and keep their input, signals and exit', async () => {
  const [server, cwd] = [
    await startServer(),
    project('go/shop', { Makefile: MAKEFILE, 'serve/main.go': SERVE }),
  ];
  await server.call('launch', { command: 'make test', cwd, breakpoints: ['serve/main.go:10', gross] });
  const words = async () => (await evaluate(server, ['word', 'len(os.Args)'])).map(({ value }) => value);
  expect(await words()).toEqual(['"one"', '2']);
  expect((await server.call('control')).data.output).toBe('7 one [a b] --no-such-option\n');
  expect(await words()).toEqual(['""', '3']);
  const inTest = await server.call('control');
  expect(inTest.data.output).toBe('dev  [x y] --no-such-option\nterminated\nstatus 129\n');
  expect(localsOf(inTest)).toEqual({ net: '4' });
  expect((await server.call('control')).data.exit).toEqual({ code: 2 });
});

test('explain finds the failing test among packages, though another has its name', async () => {
  const passing = 'package aaa\n\nimport "testing"\n\nfunc TestGross(t *testing.T) {\n\tt.Log("fine")\n}\n';
  const wrong = 'package tax\n\nfunc Gross(net int) int {\n\tgross := net * 3\n\treturn gross\n}\n';
  const Makefile = 'test:\n\tgo test -p 1 -run Gross ./...\n';
  const cwd = project('go/shop', { 'aaa/aaa_test.go': passing, 'tax/tax.go': wrong, Makefile });
  const { text } = await (await startServer()).call('explain', { command: 'make test', cwd });
  expect(text).not.toContain('go-stand-in');
  expect(text).toMatch(/Gross\(net=4\).*12/);
  expect(text).toContain('tax/tax_test.go:7');
});
