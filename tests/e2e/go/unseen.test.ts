// What a debugger may miss, and must not be silent about.
import { readdirSync, truncateSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { GO, needs } from '../../support/needs.js';
import { project, startServer, tempDir } from '../../support/server.js';
import { marked } from './support.js';

needs(...GO);

const at = (marker: string) => marked('unseen', 'main.go', marker);

test('a line that another process runs is not called unreached, and a damaged binary is not reused', async () => {
  const BREAKWATER_HOME = tempDir();
  const [server, cwd] = [await startServer({ env: { BREAKWATER_HOME } }), project('go/unseen')];
  const launch = (mode: string) =>
    server.call('launch', { command: `go run . ${mode}`, cwd, breakpoints: [at('twice'), at('unused')] });

  const spawned = await launch('spawn');
  expect(spawned.text).toContain('started a child process');
  expect(spawned.data.breakpoints?.[1]).toMatchObject({ verified: false, line: at('unused').line });

  const kept = readdirSync(BREAKWATER_HOME, { recursive: true, encoding: 'utf8' }).filter((name) =>
    /go-checked-binaries./.test(name),
  );
  expect(kept).toHaveLength(1);
  truncateSync(path.join(BREAKWATER_HOME, kept[0]!), 100_000);
  const replaced = await launch('exec');
  expect(replaced.data.output).toBe('10\n');
  expect(replaced.text).toContain('replaced itself by exec');
  expect(replaced.text).toContain('The program sent a SIGSTOP');
  expect(spawned.text + replaced.text).not.toContain('never reached');
});

test('breakpoints inside an evaluated call count, and a skipped stop is said', async () => {
  const [server, cwd] = [await startServer(), project('go/unseen')];
  const breakpoints = [{ function: 'twice', trace: true }, at('end')];
  await server.call('launch', { command: 'go run . work', cwd, breakpoints });
  await server.call('breakpoints', { add: [at('twice')] });
  const { text } = await server.call('evaluate', { expressions: ['p both(5)'] });
  expect(text).toMatch(/passed breakpoint 3 without stopping[^]*= 22/);
  const end = await server.call('control');
  expect(
    end.data.records?.[0]?.rows.map(({ returned }) => returned),
    end.text,
  ).toEqual(['10', '12']);
});

test('an optimised binary is named even if nothing stops', async () => {
  const [server, cwd] = [await startServer(), project('go/unseen')];
  const reply = await server.call('launch', {
    command: 'go build -o app . && ./app work',
    cwd,
    breakpoints: [{ function: 'show', trace: true }],
  });
  expect(reply.text).toContain('the binary is optimised');
  // It is inlined into main, whose return is not its own.
  expect(
    reply.data.records?.[0]?.rows.map(({ returned }) => returned),
    reply.text,
  ).toEqual([undefined]);
});
