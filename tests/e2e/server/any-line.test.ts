// Whatever runs in a terminal runs here: each line is compared with bash itself, and then stopped in.
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { serverEnv } from '../../support/environment.js';
import { JAVA, needs, PHP, RUBY, takesLong } from '../../support/needs.js';
import { project, startServer } from '../../support/server.js';

// Each program prints its arguments and $A. With `-` it copies its input, and with `fail` it exits with 3.
const FILES = {
  'app.py': `import os, sys
args = sys.argv[1:]
print(args, os.environ.get("A"), flush=True)
if "-" in args: print(sys.stdin.read().upper(), flush=True)
if "fail" in args: print("failed", file=sys.stderr); sys.exit(3)
`,
  'app.js': `const { readFileSync } = require('fs');
const args = process.argv.slice(2);
console.log(args, process.env.A);
if (args.includes('-')) console.log(readFileSync(0, 'utf8').toUpperCase());
if (args.includes('fail')) process.exit(3);
`,
  'app.rb': `$stdout.sync = true\nargs = ARGV\np args, ENV['A']\nexit 3 if args.include?('fail')\n`,
  'app.php': `<?php\n$args = array_slice($argv, 1);\necho json_encode([$args, getenv('A')]), "\\n";\n`,
  'App.java': `class App {
  public static void main(String[] args) {
    System.out.println(String.join(",", args) + System.getenv("A"));
  }
}
`,
  'in.txt': 'one\ntwo\n',
  'vars.sh': 'export A=sourced\n',
  'sub dir/keep': '',
  'run.sh': '#!/bin/sh\nset -e\necho before\npython3 app.py "$@"\necho after\n',
  'all.sh': '#!/bin/sh\nruby app.rb a\nphp app.php b\n',
  Makefile: 'test:\n\tA=made python3 app.py test\n\nweb:\n\t@node app.js web | cat\n',
};

/** A line, and the file in which it stops if that is not app.py. */
type Line = string | [line: string, file: string];

const LINES: Line[] = [
  'python3 app.py a; python3 app.py fail; echo "status $?"',
  'python3 app.py fail || echo rescued',
  'python3 app.py a || python3 app.py b',
  'false || python3 app.py b',
  'python3 app.py a && echo done',
  '! python3 app.py fail',
  'set -e\npython3 app.py fail\necho not reached',
  'for i in 1 2; do A=$i python3 app.py "x $i"; done',
  'while read -r word; do python3 app.py "$word"; done < in.txt',
  'if python3 app.py fail 2>/dev/null; then echo yes; else echo no; fi',
  'case x in x) python3 app.py case ;; esac',
  `(cd 'sub dir' && python3 ../app.py *); ls -d sub*`,
  '{ echo head; python3 app.py a; } > out.txt; cat out.txt',
  'check() { python3 app.py "$@"; }; check a b',
  'python3 app.py - <<EOF\nhere $((1 + 2))\nEOF',
  `python3 - <<'EOF'\nimport app\nEOF`,
  'python3 app.py - <<< word',
  'sort -r in.txt | python3 app.py - | tr A-Z a-z | tail -n 3',
  'python3 app.py a | python3 app.py -',
  'python3 app.py fail 2>&1 >/dev/null | wc -l; echo "${PIPESTATUS[0]}"',
  'echo "got $(python3 app.py a)"',
  'diff <(python3 app.py a) <(python3 app.py a) && echo same',
  'xargs -n 1 python3 app.py < in.txt',
  'find . -name in.txt -exec python3 app.py {} \\;',
  'nice -n 5 python3 app.py a',
  'env -i A=bare /usr/bin/env python3 app.py a',
  'python3 app.py a & wait $!; echo "status $?"',
  'RUN="python3 app.py"; $RUN {a,b}',
  'eval "python3 app.py a"',
  '. ./vars.sh && exec python3 app.py a # a comment',
  `sh -c 'python3 app.py "$0" || true' named`,
  './run.sh a',
  'bash run.sh fail',
  ['node app.js fail || node app.js again', 'app.js'],
  ['python3 app.py a | node app.js -', 'app.js'],
  ['node app.js a | python3 app.py -', 'app.js'],
  ['export NODE_OPTIONS=--no-warnings; for i in 1 2; do node app.js $i; done', 'app.js'],
];

type Group = [title: string, needed: string[], lines: Line[]];

const GROUPS: Group[] = [
  // A few to each server, which costs as much to start as a line does to run.
  ...[0, 1, 2, 3].map((part): Group => [
    `shell, part ${part + 1}`,
    [],
    LINES.filter((_, at) => at % 4 === part),
  ]),
  ['timeout', ['timeout'], ['timeout 100 env A=1 python3 app.py a']],
  ['make', ['make'], ['make test', ['make -s web && echo made', 'app.js']]],
  ['ruby', RUBY, [['for i in 1 fail; do A=$i ruby app.rb $i || echo no; done', 'app.rb']]],
  ['php', PHP, [['(php app.php a; php app.php b) | sort -r', 'app.php']]],
  ['java', JAVA, [['nice java App.java a b | cat; echo end', 'App.java']]],
  ['script', [...RUBY, ...PHP], ['app.rb', 'app.php'].map((file) => ['./all.sh', file])],
];

test.for(GROUPS)('%s: each line runs as in bash, and stops at a breakpoint', async ([, needed, lines]) => {
  needs('bash', ...needed);
  takesLong();
  const cwd = project(FILES);
  const { attempt, call } = await startServer();
  for (const line of lines) {
    const [command, file] = typeof line === 'string' ? [line, 'app.py'] : line;
    const options = { cwd, env: serverEnv(), encoding: 'utf8' } as const;
    const { stdout: output, status: code } = spawnSync('bash', ['-c', `exec 2>&1\n${command}`], options);
    expect(output, command).not.toBe('');

    const { data } = await attempt('launch', { command, cwd, exceptions: 'none' });
    expect.soft(data, command).toMatchObject({ state: 'exited', output, exit: { code } });

    const stop = await attempt('launch', { command, cwd, breakpoints: [`${file}:3`] });
    expect.soft(stop.text, command).toMatch(new RegExp(`paused: breakpoint 1 .*${file}:3`));
    await call('close', { session: 'all' });
  }
});
