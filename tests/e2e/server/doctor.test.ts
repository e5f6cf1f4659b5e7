import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import { BIN, serverEnv } from '../../support/environment.js';
import { GO, JAVA, needs, PHP, RUBY } from '../../support/needs.js';
import { project } from '../../support/server.js';

const doctor = (args: string[], env = {}) =>
  spawnSync(process.execPath, [BIN, 'doctor', ...args], {
    env: serverEnv(env),
    encoding: 'utf8',
    timeout: 220_000,
  });

test('proves every built-in language by a real launch', () => {
  needs(...GO, ...JAVA, ...PHP, ...RUBY, 'gcc', 'gdb 14');
  const { status, stdout } = doctor(['--json']);
  const findings = JSON.parse(stdout);
  expect(findings).toMatchObject({
    leftovers: expect.any(Array),
    teardowns: expect.any(Array),
    problems: [],
  });
  expect(findings.languages.filter(({ ready, versions }) => !ready || versions.length === 0)).toEqual([]);
  const names = new Set(findings.languages.map(({ language }) => language));
  expect(names).toEqual(new Set(['python', 'javascript', 'go', 'java', 'ruby', 'php', 'native']));
  expect(status).toBe(0);
});

test('a toolchain that answers but cannot debug is not ready, and the reply says how to fix it', () => {
  const fake = project({
    'bin/python3': '#!/bin/sh\n[ "$1" = --version ] && echo "Python 3.99" && exit\necho broken >&2; exit 1\n',
  });
  const { status, stdout } = doctor(['python', 'js'], {
    PATH: `${path.join(fake, 'bin')}:${process.env.PATH}`,
  });
  expect(stdout).toMatch(
    /^python: not ready \(Python 3\.99\)[^]*broken[^]*install[^]*^javascript: ready \(v\d+/m,
  );
  expect(status).toBe(1);
});
