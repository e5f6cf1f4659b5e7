import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished } from 'vitest';
import type { Report } from '../../src/protocol/results.js';
import { BIN, ROOT, serverEnv } from './environment.js';

export interface Reply<T> {
  text: string;
  data: T;
  isError: boolean;
}

/** Long enough that only a hang runs out, even on a busy machine. */
export const PATIENT_MS = 120_000;
const WAITING_TOOLS = ['explain', 'launch', 'attach', 'control', 'evaluate'];

/** A folder that is removed after the test. */
export function tempDir(prefix = 'bw-test-', afterTest = onTestFinished) {
  const folder = realpathSync(mkdtempSync(path.join(os.tmpdir(), prefix)));
  afterTest(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** A temporary project: a copy of a folder under tests/fixtures, the given files, or both. */
export function project(...parts: (string | Record<string, string>)[]) {
  const folder = tempDir();
  for (const part of parts) {
    if (typeof part === 'string') {
      cpSync(path.join(ROOT, 'tests/fixtures', part), folder, { recursive: true });
      continue;
    }
    for (const [name, text] of Object.entries(part)) {
      mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
      writeFileSync(path.join(folder, name), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
    }
  }
  return folder;
}

/** The tools of a connected MCP client, as tests like to call them. */
export function toolsOf(client: Pick<Client, 'callTool'>) {
  /** Calls a tool, and returns errors as replies. */
  async function attempt<T = Report>(name: string, args: Record<string, unknown> = {}): Promise<Reply<T>> {
    const patience = WAITING_TOOLS.includes(name) ? { timeout_ms: PATIENT_MS } : {};
    const result = await client.callTool({ name, arguments: { ...patience, ...args } }, undefined, {
      timeout: 2 * PATIENT_MS,
    });
    const text = (result.content as { text: string }[]).map((part) => part.text).join('\n');
    return { text, data: result.structuredContent as T, isError: result.isError === true };
  }

  /** Calls a tool that must succeed. */
  async function call<T = Report>(name: string, args: Record<string, unknown> = {}): Promise<Reply<T>> {
    const reply = await attempt<T>(name, args);
    if (reply.isError) throw new Error(`${name} failed: ${reply.text}`);
    return reply;
  }

  return { attempt, call };
}

export interface ServerOptions {
  env?: Record<string, string | undefined>;
  /** Replaces the default, `--structured`. */
  flags?: string[];
  cwd?: string;
  /** Another copy of the server than the one that was built. */
  bin?: string;
}

/** The built server behind a real MCP client. It is closed after the test. */
export async function startServer({ env, flags = ['--structured'], cwd, bin = BIN }: ServerOptions = {}) {
  const folder = tempDir();
  const logFile = path.join(folder, 'server.log');
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [bin, 'stdio', '--log-file', logFile, '--log-level', 'debug', ...flags],
    env: serverEnv(env),
    cwd: cwd ?? folder,
  });
  const client = new Client({ name: 'breakwater-tests', version: '0' });
  onTestFinished(() => client.close());
  await client.connect(transport);
  return { ...toolsOf(client), client, pid: transport.pid!, log: () => readFileSync(logFile, 'utf8') };
}

export type Server = Awaited<ReturnType<typeof startServer>>;

/** A report's locals as `{name: value}`. */
export function localsOf(reply: Reply<Pick<Report, 'locals'>>) {
  return Object.fromEntries((reply.data.locals ?? []).map(({ name, value }) => [name, value]));
}
