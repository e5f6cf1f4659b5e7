import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { BIN, serverEnv } from './environment.js';

export const HELLO = {
  protocolVersion: '2025-06-18',
  capabilities: {},
  clientInfo: { name: 'tests', version: '0' },
};

/** The built server with no client in between, for tests of the messages themselves. */
export function openWire(flags: string[] = [], cwd?: string) {
  const child = spawn(process.execPath, [BIN, ...flags], { env: serverEnv(), cwd });
  onTestFinished(() => void child.stdin.end());
  let warnings = '';
  child.stderr.on('data', (chunk) => (warnings += chunk));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const write = (text: string) => void child.stdin.write(text);
  const tell = (message: object) => write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const next = async () => JSON.parse((await lines.next()).value);
  const ask = (message: object) => (tell(message), next());
  return { write, tell, next, ask, warnings: () => warnings };
}
