import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, serverEnv } from '../../support/environment.js';
import { PATIENT_MS, startServer } from '../../support/server.js';

const run = (file: string, ...args: string[]) =>
  execFileSync(file, args, { cwd: ROOT, env: serverEnv(), input: '', encoding: 'utf8', timeout: PATIENT_MS });

test("the README's reply is the real one", async () => {
  const [, args, reply] = /`explain (\{.*\})` begins its answer:\n\n```text\n([^]*?)\n```/.exec(
    readFileSync(path.join(ROOT, 'README.md'), 'utf8'),
  )!;
  const { call } = await startServer({ cwd: ROOT });
  const untimed = (text: string) => text.replace(/after [\d.]+ s/, '');
  const { text } = await call('explain', JSON.parse(args!));
  expect(untimed(text).slice(0, untimed(reply!).length)).toBe(untimed(reply!));
});

test("the README's example command debugs the example", () => {
  const printed = run('npm', 'run', 'example');
  // Output is printed as it comes, which may be before the exit.
  expect(printed).toMatch(/paused: breakpoint 1 \(hit 2\)[^]*cost: 4\.5[^]*output: NaN/);
  expect(printed).toContain('exited 0');
});

test('another program can embed ProxyManager through the package', () => {
  expect(run(process.execPath, 'examples/embed.js')).toBe('0\n19\nexited\n');
});
