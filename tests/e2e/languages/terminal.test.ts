// `tty: true`, on each real debugger.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Report, Sessions } from '../../../src/protocol/results.js';
import { ROOT } from '../../support/environment.js';
import { GO, needs } from '../../support/needs.js';
import { expectAllToDie } from '../../support/processes.js';
import { project, startServer, type Server } from '../../support/server.js';
import { rows } from './rows.js';

needs('linux', '/usr/bin/perl');

/** Each says whether it has a terminal, reads a name from stdin and a word from /dev/tty, and exits with code 3. */
const PROGRAMS: Record<string, string> = {
  'main.py': `import getpass, sys
print("terminal" if sys.stdin.isatty() and sys.stdout.isatty() else "pipe")
name = input()
word = getpass.getpass("") # @stop
print("\\x1b[1mgot\\x1b[0m", name, word)
sys.exit(3)`,
  'main.cjs': `const fs = require('node:fs');
const read = (fd, bytes = Buffer.alloc(99)) => bytes.toString('utf8', 0, fs.readSync(fd, bytes)).trim();
console.log(process.stdout.isTTY && require('node:tty').isatty(0) ? 'terminal' : 'pipe');
const name = read(0);
const word = read(fs.openSync('/dev/tty')); // @stop
console.log('got', name, word);
process.exit(3);`,
  'main.go': `package main
import ("fmt"; "os")
func main() {
	if info, _ := os.Stdout.Stat(); info.Mode()&os.ModeCharDevice != 0 { fmt.Println("terminal") }
	var name, word string
	fmt.Scanln(&name)
	tty, _ := os.Open("/dev/tty") // @stop
	fmt.Fscanln(tty, &word)
	fmt.Println("got", name, word)
	os.Exit(3)
}`,
  'program.c': `#include <stdio.h>
#include <unistd.h>
int main(void) {
  char name[99];
  puts(isatty(0) && isatty(1) ? "terminal" : "pipe");
  scanf("%98s", name);
  char *word = getpass(""); // @stop
  printf("got %s %s\\n", name, word);
  return 3;
}`,
  'Main.java': `public class Main {
  public static void main(String[] args) {
    System.out.println(System.console() == null ? "pipe" : "terminal");
    String name = System.console().readLine();
    char[] word = System.console().readPassword(); // @stop
    System.out.println("got " + name + " " + new String(word));
    System.exit(3);
  }
}`,
  'main.rb': `require 'io/console'
puts $stdin.tty? && $stdout.tty? ? 'terminal' : 'pipe'
name = $stdin.gets.chomp
word = IO.console.getpass # @stop
puts "got #{name} #{word}"
exit 3`,
  'main.php': `<?php
echo stream_isatty(STDIN) && stream_isatty(STDOUT) ? "terminal\\n" : "pipe\\n";
$name = trim(fgets(STDIN));
$word = trim(fgets(fopen('/dev/tty', 'r'))); // @stop
echo "got $name $word\\n";
exit(3);`,
};

async function untilWaiting({ call }: Server) {
  const ask = async () => (await call('control', { action: 'wait', timeout_ms: 300 })).text;
  await expect.poll(ask, { timeout: 120_000 }).toContain('The program waits for input');
}

async function wholeOutput({ call }: Server) {
  return (await call<{ output: string }>('output', { since: 0 })).data.output;
}

// C++ and Rust are started as C is.
describe.for(rows.filter(({ file }) => file in PROGRAMS).map((row) => [row.title, row] as const))(
  '%s',
  ([, row]) => {
    needs(...row.needs);

    test('has a terminal, is answered on it across a stop, and gives its exit code', async () => {
      const cwd = project(row.fixture, { [row.file]: PROGRAMS[row.file]! });
      row.build?.(cwd);
      const server = await startServer({ env: row.env });
      const stop = await server.call('launch', {
        ...row.launch,
        command: row.command,
        cwd,
        tty: true,
        stdin: 'ann\nsesame\n',
        exceptions: 'none',
        breakpoints: [{ file: row.file, text: '@stop' }],
      });
      expect(stop.data).toMatchObject({ state: 'paused', output: 'terminal\n' });
      const end = await server.call('control', { action: 'continue' });
      expect(end.data.exit).toEqual({ code: 3 });
      // A password prompt ends its own line.
      expect(end.data.output).toMatch(/^\n?got ann sesame\n$/);
    });
  },
);

test('a password prompt is reported as a wait, takes input, and close leaves no process', async () => {
  const cwd = project({
    'a.py': `import getpass, os, subprocess, sys
child = subprocess.Popen(["sleep", "600"], start_new_session=True)
open("child", "w").write(str(child.pid))
print(os.environ["TERM"], tuple(os.get_terminal_size()), repr(sys.stdin.read()))
print(getpass.getpass("Word: ")[::-1])
try:
    input()
except KeyboardInterrupt:
    print("interrupted")
`,
  });
  const server = await startServer({ env: { TERM: 'dumb' } });
  const { call, attempt } = server;
  await call('launch', {
    command: 'python3 a.py',
    cwd,
    tty: true,
    breakpoints: ['a.py:5', 'a.py:9'],
    timeout_ms: 0,
  });
  await untilWaiting(server);
  expect(await attempt('output', { input: 'x'.repeat(5000) })).toMatchObject({
    isError: true,
    text: expect.stringContaining('lines of at most 4095 bytes'),
  });
  await call('output', { input: 'é\r\nb', eof: true });
  expect((await call('control', { action: 'wait' })).data.stop).toMatchObject({ line: 5 });
  await call('control', { action: 'continue', timeout_ms: 0 });
  await untilWaiting(server);
  await call('output', { input: 'sesame' });
  await expect.poll(() => wholeOutput(server)).toBe("xterm (120, 40) 'é\\nb'\nWord: \nemases\n");
  await untilWaiting(server);
  await call('output', { input: '\u0003' });
  expect((await call('control', { action: 'wait' })).data.stop).toMatchObject({ line: 9 });

  const { pids } = (await call<Sessions>('sessions')).data.sessions[0]!;
  await call('close');
  await expectAllToDie([...Object.values(pids), Number(readFileSync(path.join(cwd, 'child'), 'utf8'))]);
});

test("a line editor's answers appear once, under npm and when recorded, and all of a long output arrives", async () => {
  const cwd = project({
    'package.json': JSON.stringify({ scripts: { start: 'node a.mjs' } }),
    'a.mjs': `import { createInterface } from 'node:readline/promises';
const lines = createInterface({ input: process.stdin, output: process.stdout });
const [name, age] = [await lines.question('Name: '), await lines.question('Age: ')];
lines.close();
console.log({ name, age: Number(age), terminal: lines.terminal });
`,
    'long.py': 'for n in range(30000): print(n)\n',
  });
  const { call } = await startServer();
  const output = "Name: ann\nAge: 7\n{ name: 'ann', age: 7, terminal: true }\n";
  const given = { cwd, tty: true, stdin: 'ann\r\n7' };
  const { data } = await call('launch', { command: 'npm start --silent', ...given });
  expect(data).toMatchObject({ exit: { code: 0 }, output });
  expect((await call<Report>('explain')).data.output).toBe(output);

  const long = await call('launch', { command: 'python3 long.py', cwd, tty: true });
  expect(long.data.output).toMatch(/\n29999\n$/);
});

test('a declared debugger that keeps the stdio to itself is refused', async () => {
  needs(...GO);
  const BREAKWATER_ADAPTERS = path.join(ROOT, 'tests/fixtures/configured/adapters.json');
  const { attempt } = await startServer({ env: { BREAKWATER_ADAPTERS } });
  const command = 'go build -o program . && ./program family';
  const reply = await attempt('launch', {
    command,
    cwd: project('go/basic'),
    language: 'delve-port',
    tty: true,
  });
  expect(reply).toMatchObject({ isError: true, text: expect.stringContaining('without our terminal') });
});
