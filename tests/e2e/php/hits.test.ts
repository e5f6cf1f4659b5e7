// Xdebug knows statements and the classes of objects. A breakpoint is about a line or a declaration.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { Report } from '../../../src/protocol/results.js';
import { needs, PHP } from '../../support/needs.js';
import { localsOf, project, startServer } from '../../support/server.js';

needs(...PHP);

const hitsOf = ({ records = [] }: Report) => records.map(({ hits }) => hits);

test('a line with several statements is one hit and one step', async () => {
  const { call } = await startServer();
  const cwd = project({
    'a.php': `<?php
foreach ([10, 20, 30] as $n) {
    echo $n, "\\n";
}
function fib($n) {
    if ($n < 2) return $n;
    $a = fib($n - 1); $b = fib($n - 2);
    return $a + $b;
}
function twice($n) { $n *= 2; }
fib(5);
array_map('twice', [1, 2, 3]);
foreach ([1, 2, 3] as $n) {
    if ($n > 1) $last = $n;
}
`,
  });
  const launch = (breakpoints: object[]) => call('launch', { command: 'php a.php', cwd, breakpoints });
  const counted = await launch([3, 6, 7, 10, 14].map((line) => ({ file: 'a.php', line, record: ['$n'] })));
  expect(hitsOf(counted.data).slice(0, 4)).toEqual([3, 15, 7, 3]);
  expect(counted.text).toMatch(/breakpoint 5, .*each statement on this line counts as a hit/);

  const third = await launch([{ file: 'a.php', line: 3, hit: '3', condition: '$n > 0' }]);
  expect(localsOf(third).$n).toBe('30');
  expect((await call('control', { action: 'next' })).data).toMatchObject({
    stop: { line: 11 },
    output: '30\n',
  });
});

test('a line inside a statement stops only if it is sure to run', async () => {
  const { call } = await startServer();
  const cwd = project({
    'a.php': `<?php
function size($k) {
    $r = match (true) {
        $k > 5 => 'big',
        default => throw new Exception('small'),
    };
    $r = $r
        ?: 'none';
    $all = strrev(
        $r,
    );
    return $all;
}
size(9);
`,
  });
  const { data, text } = await call('launch', {
    command: 'php a.php',
    cwd,
    breakpoints: ['a.php:5', 'a.php:8', 'a.php:10'],
  });
  expect(data.stop).toMatchObject({ breakpoint: 3, line: 9 });
  expect(text).toMatch(/breakpoint 1, .*not set, PHP cannot stop in one branch.*Use line 3/);
  expect(text).toMatch(/breakpoint 2, .*not set, PHP cannot stop in one branch.*Use line 7/);
  expect((await call('control')).data.state).toBe('exited');
});

test('a method counts every call of its declaration, whatever the class of the object', async () => {
  const { call } = await startServer();
  const cwd = project({
    'base.php': `<?php
namespace Shop;
trait Greets { public function greet($x) { return $x; } }
class Base {
    use Greets;
    public function direct($x) { return $x; }
}
`,
    'a.php': `<?php
require 'base.php';
class Child extends Shop\\Base {}
class Own extends Child {
    public function direct($x) {
        return parent::direct($x + 100);
    }
}
(new Shop\\Base)->direct(1);
(new Child)->direct(2);
(new Own)->direct(3);
(new class extends Child {})->direct(4);
(new Own)->greet(5);
function pages($x) {
    yield 1;
    yield 2;
}
iterator_to_array(pages(6));
`,
  });
  const breakpoints = ['Base::direct', 'Own::direct', 'direct', 'greet', 'pages'].map((name) => ({
    function: name,
    record: ['$x'],
  }));
  const { data } = await call('launch', { command: 'php a.php', cwd, breakpoints });
  expect(data.records!.map(({ rows }) => rows.map(({ values }) => values.$x).join())).toEqual([
    '1,2,103,4',
    '3',
    '1,2,3,103,4',
    '5',
    '6',
  ]);
});

test("hits in a real package agree with Xdebug's own trace of calls", async () => {
  const folder = '/usr/share/php/SebastianBergmann/Diff';
  needs(folder);
  const cwd = project({
    'a.php': `<?php
require '${folder}/autoload.php';
$differ = new SebastianBergmann\\Diff\\Differ();
for ($n = 1; $n <= 12; $n++) {
    $differ->diff(implode("\\n", range(0, $n)), implode("\\n", range(2, 2 * $n + 2, 2)));
}
`,
  });
  const settings = [
    'start_with_request=yes',
    `output_dir=${cwd}`,
    'trace_output_name=calls',
    'use_compression=0',
  ];
  execFileSync('php', [...settings.map((setting) => `-dxdebug.${setting}`), 'a.php'], {
    cwd,
    env: { ...process.env, XDEBUG_MODE: 'trace' },
  });
  const trace = readFileSync(path.join(cwd, 'calls.xt'), 'utf8');
  const [split, longest] = [/Differ->splitStringByLines\(/, /-> max\(.*TimeEfficient/].map(
    (name) => trace.split(name).length - 1,
  );
  expect(Math.min(split!, longest!)).toBeGreaterThan(20);

  const { call } = await startServer();
  const { data } = await call('launch', {
    command: 'php a.php',
    cwd,
    breakpoints: [
      { function: 'SebastianBergmann\\Diff\\Differ::splitStringByLines', record: ['1'] },
      {
        file: `${folder}/TimeEfficientLongestCommonSubsequenceCalculator.php`,
        text: '= max(',
        record: ['1'],
      },
    ],
  });
  expect(hitsOf(data)).toEqual([split, longest]);
});

test('a script that dispatches its own signals is not sent ours, and an unknown Xdebug is named', async () => {
  const { call, attempt } = await startServer();
  const cwd = project({
    'a.php': '<?php\npcntl_signal(SIGTERM, fn () => 0);\n$up = 1;\nsleep(600);\n',
    newer: `#!/bin/sh\ncase "$1" in -r) php "$@" | sed 's/|3\\.[0-9.]*|/|3.10.0|/' ;; *) exec php "$@" ;; esac\n`,
  });
  const options = { adapter_options: { php: './newer' }, breakpoints: ['a.php:4'] };
  const stop = await call('launch', { command: 'php a.php', cwd, ...options });
  expect(stop.text).toContain('Xdebug 3.10.0 is newer than Breakwater knows');
  const endless = await call('evaluate', { expressions: ['while (true) {}'], timeout_ms: 300 });
  expect(endless.text).toContain('interrupted');
  expect((await call('control', { timeout_ms: 300 })).data.state).toBe('running');
  expect((await attempt('control', { action: 'pause' })).text).toContain('handles signals in its own way');
});
