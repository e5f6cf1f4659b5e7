import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { TOOLS } from '../../support/environment.js';
import { GO, needs } from '../../support/needs.js';
import { project, startServer, tempDir } from '../../support/server.js';

needs(...GO);

const goEnv = (name: string) => execFileSync('go', ['env', name], { encoding: 'utf8' }).trim();

/** A server that has Go, with its caches, but no Delve on PATH or in GOPATH. */
function withoutDelve(env: Record<string, string>) {
  const [GOROOT, GOCACHE, GOMODCACHE] = ['GOROOT', 'GOCACHE', 'GOMODCACHE'].map(goEnv);
  const HOME = tempDir();
  const own = { HOME, GOPATH: HOME, GOBIN: undefined, BREAKWATER_HOME: tempDir() };
  return startServer({ env: { ...own, PATH: path.join(GOROOT!, 'bin'), GOCACHE, GOMODCACHE, ...env } });
}

const sum = () => ({
  command: 'go run . sum',
  cwd: project('go/basic'),
  breakpoints: [{ function: 'total' }],
});

test('Delve is built into the cache when that on PATH is too old, with progress', async () => {
  const BREAKWATER_HOME = tempDir();
  const server = await withoutDelve({ BREAKWATER_HOME });
  // It answers as Debian 12's does.
  const old = tempDir();
  writeFileSync(path.join(old, 'dlv'), '#!/bin/sh\nprintf "Delve Debugger\\nVersion: 1.20.2\\n"\n', {
    mode: 0o755,
  });
  const env = { PATH: `${old}:${path.join(goEnv('GOROOT'), 'bin')}` };
  const progress: unknown[] = [];
  const { content } = await server.client.callTool(
    { name: 'launch', arguments: { ...sum(), env, timeout_ms: 220_000 } },
    undefined,
    {
      timeout: 230_000,
      onprogress: ({ message }) => progress.push(message),
    },
  );
  expect(JSON.stringify(content)).toContain('main.total');
  expect(progress.join('\n')).toContain('building Delve');
  expect(readdirSync(BREAKWATER_HOME, { recursive: true })).toContainEqual(
    expect.stringMatching(/delve-v[\d.]+-go[\d.]+\/dlv$/),
  );
});

test('in privacy mode nothing is downloaded, but a Delve in GOBIN is found', async () => {
  const server = await withoutDelve({ BREAKWATER_PRIVACY: '1' });
  expect((await server.attempt('launch', sum())).text).toMatch(/BREAKWATER_PRIVACY.*go install github/);
  const found = await server.call('launch', { ...sum(), env: { GOBIN: path.join(TOOLS, 'bin') } });
  expect(found.data.state).toBe('paused');
});
