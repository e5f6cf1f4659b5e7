// The report of a failing test holds no less than its runner's own output does.
import { spawnSync } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { ROOT, serverEnv, TOOLS } from '../../support/environment.js';
import { GO, JAVA, needs, PHP, RUBY } from '../../support/needs.js';
import { PATIENT_MS, project, startServer } from '../../support/server.js';

const PYTEST = path.join(TOOLS, 'python/runners/bin/pytest');
const MODULES = path.join(TOOLS, 'javascript/node_modules');
const MAVEN_REPOSITORY = path.join(TOOLS, 'java/maven-repository');
const ENV = { MAVEN_OPTS: `-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dmaven.repo.local=${MAVEN_REPOSITORY}` };

/** The expected value, the actual one, a print and a log line. The tests compute them, so no source shows them. */
const FACTS = [/\b4861\b/, /\b5403\b/, /printed 1001/, /logged 2002/];
const NOISE =
  /\bfine\b|test session starts|TAP version|Sebastian Bergmann|Run options|running 2 tests|\[INFO\]|\[={10}\]/i;

const RUNS = [
  { runner: 'pytest', command: `'${PYTEST}' test_pytest.py`, wanted: [PYTEST], explained: true },
  { runner: 'unittest', command: 'python3 -m unittest test_unittest', wanted: [], explained: true },
  { runner: 'Jest', command: 'node_modules/.bin/jest jest.test', wanted: [MODULES], explained: true },
  {
    runner: 'Vitest',
    command: 'node_modules/.bin/vitest run vitest.test',
    wanted: [MODULES],
    explained: true,
  },
  { runner: 'mocha', command: 'node_modules/.bin/mocha mocha.cjs', wanted: [MODULES], explained: true },
  { runner: 'node --test', command: 'node --test node-test.cjs', wanted: [], explained: true },
  { runner: 'go test', command: 'cd go && go test', wanted: GO, explained: true },
  {
    runner: 'cargo test',
    command: 'cd rust && cargo test --offline --lib',
    wanted: ['rustc', 'cargo', 'gdb 14'],
    explained: true,
  },
  { runner: 'JUnit', command: 'mvn -B -o test', wanted: [...JAVA, 'mvn', MAVEN_REPOSITORY] },
  { runner: 'RSpec', command: 'rspec cart_spec.rb', wanted: [...RUBY, 'rspec'], explained: true },
  { runner: 'minitest', command: 'ruby cart_test.rb', wanted: RUBY, explained: true },
  { runner: 'PHPUnit', command: 'phpunit CartTest.php', wanted: [...PHP, 'phpunit'] },
  {
    runner: 'GoogleTest',
    build: 'g++ -g cart_test.cpp -o cart -lgtest -lgtest_main',
    command: './cart',
    wanted: ['g++', 'gdb 14', '/usr/include/gtest/gtest.h'],
  },
];

test.for(RUNS)('$runner', async ({ build = 'true', command, wanted, explained }) => {
  needs(...wanted);
  const cwd = project('failing-tests');
  symlinkSync(MODULES, path.join(cwd, 'node_modules'));
  cpSync(path.join(ROOT, 'scripts/setup/java'), cwd, { recursive: true });
  const plain = spawnSync('sh', ['-c', `exec 2>&1; ${build} && ${command}`], {
    cwd,
    env: serverEnv(ENV),
    encoding: 'utf8',
    timeout: PATIENT_MS,
  });
  const own = stripVTControlCharacters(plain.stdout);
  for (const fact of FACTS) expect(own).toMatch(fact);

  const { call } = await startServer();
  const { text, data } = await call('launch', { command, cwd, env: ENV });
  for (const fact of FACTS) expect.soft(text).toMatch(fact);
  expect.soft(data.stop?.test ?? text).toMatch(/^.*total.*$/i);
  expect.soft(text).not.toMatch(NOISE);
  if (!explained) return;
  const explanation = await call('explain', { command, cwd, test: 'otal' });
  for (const fact of FACTS) expect.soft(explanation.text).toMatch(fact);
  expect.soft(explanation.data.output).toMatch(/^(.*(printed 1001|logged 2002)\n){2}$/);
});
