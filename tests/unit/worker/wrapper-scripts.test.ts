import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { computedCommand } from '../../../src/languages/shared/computed-commands.js';
import { scriptsBehind } from '../../../src/languages/shared/wrapper-scripts.js';
import { tempDir } from '../../support/server.js';

test.for([
  ['ci/$1', 'ci/$1'],
  ['A="b c" exec "$(dirname "$0")/test-${kind}"', '$(…)/test-$kind'],
  ['for step in ci/steps/*; do "$step"; done', '$step'],
  ['for step in $(ls ci); do\n  bash -e \\\n "$step"\ndone', '$step'],
  ['ls ci | while read -r step; do . $step; done', '$step'],
  ['first=`ls ci`\nstep=$first\n$step', '$step'],
  ['test:\n\t@for d in */; do $(MAKE) -C $$d; done', '$d'],
])('%j starts a command by a computed name', ([script, name]) => {
  expect(computedCommand(script!)).toBe(name);
});

test.for([
  'exec "$@"',
  'PYTHON=${PYTHON:-python3}\n"$PYTHON" -m pytest "$file"',
  'PYTHON := $(shell which python3)\nPYTEST = $(PYTHON) -m pytest\ntest:\n\t$(PYTEST) $(ARGS)',
  'OBJECTS = $(wildcard *.o)\n$(OBJECTS): a.h\n\t$(CC) -c $<\n\t$(VENV)/bin/python a.py',
  'ROOT=$(cd "$(dirname "$0")" && pwd)\n"$ROOT/ci/test"',
  'for python in python3.11 python3.12; do $python a.py; done',
])('%j does not', (script) => {
  expect(computedCommand(script)).toBeUndefined();
});

test.for(['sh all', 'bash -eu ./all', 'true; . ./all', 'make -s -f all'])(
  '%s reads a file without #!',
  (line) => {
    const cwd = tempDir();
    writeFileSync(path.join(cwd, 'all'), 'echo inside\n');
    expect(scriptsBehind([line], cwd).text).toContain('echo inside');
  },
);

test('a script that is named but not found is unread, and the environment may name one', () => {
  const cwd = tempDir();
  mkdirSync(path.join(cwd, 'ci'));
  writeFileSync(path.join(cwd, 'ci/unit.sh'), 'echo unit\n');
  const behind = (line: string, env = {}) => scriptsBehind(['sh', '-c', line], cwd, env);
  expect(behind('ci/unit.sh').unread).toBeUndefined();
  expect(behind('cd "$folder" && ./unit.sh').unread).toContain('"./unit.sh"');
  expect(behind('find ci -name "*.sh" | xargs -n1 sh').unread).toContain('"*.sh"');
  expect(behind('$RUNNER', { RUNNER: 'ci/unit.sh' }).text).toContain('echo unit');
});

test('Windows line ends are noticed in a shell script, and not in a makefile', () => {
  const cwd = tempDir();
  writeFileSync(path.join(cwd, 'test.sh'), '#!/bin/sh\r\npytest\r\n');
  writeFileSync(path.join(cwd, 'Makefile'), 'test:\r\n\tpytest\r\n');
  expect(scriptsBehind(['./test.sh'], cwd).withCrlf).toBe('test.sh');
  expect(scriptsBehind(['make'], cwd).withCrlf).toBeUndefined();
});
