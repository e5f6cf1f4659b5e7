import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { parse as parseToml } from 'smol-toml';
import { expect, onTestFinished, test } from 'vitest';
import { parseArguments } from '../../../src/mcp/arguments.js';
import { inputSchemaOf, listTools, TOOLS } from '../../../src/mcp/catalogue.js';
import { BIN, ROOT } from '../../support/environment.js';
import { project, tempDir, toolsOf } from '../../support/server.js';

const print = (name: string, env = process.env) =>
  execFileSync(process.execPath, [BIN, 'config', name], { encoding: 'utf8', stdio: 'pipe', env });

test.for([
  ['claude-code', 'mcpServers'],
  ['claude-desktop', 'mcpServers'],
  ['cursor', 'mcpServers'],
  ['gemini', 'mcpServers'],
  ['vscode', 'servers'],
  ['codex', 'mcp_servers'],
] as const)(
  'the configuration for %s starts a working server, from / and with no PATH',
  async ([host, key]) => {
    const config = host === 'codex' ? parseToml(print(host)) : JSON.parse(print(host));
    const { command, args } = config[key].breakwater;
    const client = new Client({ name: host, version: '0' });
    const env = { HOME: tempDir(), PATH: '' };
    onTestFinished(() => client.close());
    await client.connect(new StdioClientTransport({ command, args, cwd: '/', env }));
    const stop = await toolsOf(client).call('launch', {
      command: 'node a.js',
      cwd: project({ 'a.js': 'let n = 7;\nn.x.y;\n' }),
    });
    expect(stop.text).toMatch(/TypeError[^]*n=7/);
  },
);

test("Codex is told to pass on the user's variables, and hosts that cut calls short get a cap on waits", () => {
  const { mcp_servers } = parseToml(print('codex')) as never as { mcp_servers: { breakwater: object } };
  const env = { BREAKWATER_MAX_WAIT_MS: '50000' };
  expect(mcp_servers.breakwater).toMatchObject({ env, env_vars: expect.arrayContaining(['PATH', 'VITEST']) });
  expect(JSON.parse(print('claude-desktop')).mcpServers.breakwater).toMatchObject({ env });
});

test("Gemini's configuration says when Gemini starts no server, and how to pass it a secret", () => {
  const { stderr } = spawnSync(process.execPath, [BIN, 'config', 'gemini'], { encoding: 'utf8' });
  expect(stderr).toMatch(/not trusted.*"NAME": "\$NAME"/);
});

test('a breakpoint is advertised only as an object, since Gemini checks the schema itself', () => {
  const lists = TOOLS.flatMap((tool) => Object.values(inputSchemaOf(tool).properties ?? {})).filter(
    ({ items }) => items?.properties?.line,
  );
  expect(new Set(lists.map(({ items }) => items!.type))).toEqual(new Set(['object']));
  expect(JSON.stringify(lists)).not.toContain('FILE:LINE');
});

test('hosts are told that a tool is harmless only if it runs no code, and read-only only if it opens no port', () => {
  const named = (hint: object) =>
    listTools(false)
      .filter(({ annotations }) => expect.objectContaining(hint).asymmetricMatch(annotations))
      .map(({ name }) => name)
      .sort();
  expect(named({ readOnlyHint: true })).toEqual(['health', 'history', 'inspect']);
  expect(named({ destructiveHint: false })).toEqual(['output', 'sessions']);
});

test('a configuration names Node as PATH does, and not by the folder of its version', () => {
  const [other, perShell, stable] = [project({ node: '#!/bin/sh\n' }), tempDir('fnm_multishells'), tempDir()];
  for (const folder of [perShell, stable]) symlinkSync(process.execPath, path.join(folder, 'node'));
  const nodeWith = (...folders: string[]) =>
    JSON.parse(print('cursor', { PATH: folders.join(path.delimiter) })).mcpServers.breakwater.command;
  expect(nodeWith(other, perShell, stable)).toBe(path.join(stable, 'node'));
  expect(nodeWith(other)).toBe(process.execPath);
});

test('every call that the skill teaches is valid, and the subagent names real tools', () => {
  const calls = [...print('skill').matchAll(/`(\w+) (\{.*?\})`/g)];
  expect(calls.length).toBeGreaterThan(8);
  for (const [, name, json] of calls) {
    const tool = TOOLS.find((each) => each.name === name)!;
    expect(parseArguments(name!, JSON.parse(json!), tool.input, inputSchemaOf(tool))).toEqual(
      JSON.parse(json!),
    );
  }
  const subagent = print('subagent');
  expect(subagent).toBe(readFileSync(path.join(ROOT, 'agents/subagents/debugger.md'), 'utf8'));
  expect(TOOLS.map(({ name }) => name)).toEqual(
    expect.arrayContaining(subagent.match(/(?<=mcp__breakwater__)\w+/g)!),
  );
});
