// What a debugger may miss, and must not be silent about.
import { readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { Evaluation } from '../../../src/protocol/results.js';
import { JAVA, needs } from '../../support/needs.js';
import { project, startServer, tempDir } from '../../support/server.js';
import { evaluateAll, marked } from './support.js';

needs(...JAVA);

test('hidden classes, far pages, breakpoints inside an evaluated call, and a child JVM', async () => {
  const [server, cwd] = [await startServer(), project('java/tour')];
  const at = (marker: string) => marked(cwd, 'Unseen.java', marker);
  const breakpoints = [{ function: 'twice', trace: true }, at('twice'), at('child'), at('ready')];
  await server.call('launch', { command: 'java Unseen.java', cwd, breakpoints });

  const values = await evaluateAll(
    server,
    [
      'byId.keySet().stream().map(k -> k + 1).findFirst().get()',
      'secrets.stream().filter(s -> s != null).count()',
      'secrets.stream().map(s -> s.code).count()',
    ],
    { timeout_ms: 60_000 },
  );
  expect(Object.values(values)).toEqual(['2', '1', expect.stringMatching(/private class Secret.*for loop/)]);

  const page = async (expression: string, timeout_ms: number) => {
    const args = { expressions: [expression], depth: 1, start: 199_998, timeout_ms };
    return (await server.call<{ results: Evaluation[] }>('evaluate', args)).data.results[0]!;
  };
  // A subclass's own methods must not run, so it is walked, node by node.
  expect((await page('walked', 100)).error).toContain('did not finish in time');
  expect((await page('large', 60_000)).children).toMatchObject([
    { name: '199997', value: '-199997' },
    { name: '199996', value: '-199996' },
  ]);

  const { text } = await server.call('evaluate', { expressions: ['both(5)'], timeout_ms: 60_000 });
  expect(text).toMatch(/passed breakpoint 2 without stopping[^]*= 22/);

  const end = await server.call('control');
  expect(end.data, end.text).toMatchObject({ exit: { code: 0 }, output: 'child\n' });
  expect(end.data.records?.[0]?.rows.map(({ returned }) => returned)).toEqual(['10', '12']);
  expect(end.text).toContain('started a child process (java)');
  expect(end.text).not.toContain('never reached');
});

test('a cache that has lost a class of the debugger repairs itself', async () => {
  const BREAKWATER_HOME = tempDir();
  const [server, cwd] = [await startServer({ env: { BREAKWATER_HOME } }), project('java/tour')];
  const args = { command: 'java Unseen.java child', cwd, timeout_ms: 120_000 };
  await server.call('launch', args);
  const files = readdirSync(BREAKWATER_HOME, { recursive: true, encoding: 'utf8' });
  rmSync(
    path.join(
      BREAKWATER_HOME,
      files.find((name) => name.endsWith('/Session.class'))!,
    ),
  );
  expect((await server.call('launch', args)).data).toMatchObject({ exit: { code: 0 }, output: 'child\n' });
});
