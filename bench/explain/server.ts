// The built server, behind the SDK's client.
import { closeSync, mkdtempSync, openSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ROOT } from './releases.js';

export const PATIENCE_MS = 600_000;
/** Less than any test runner takes to start. */
const LOOK_EVERY_MS = 40;

export interface Reply<T> {
  text: string;
  data: T;
  ms: number;
}

export class Server {
  readonly #client = new Client({ name: 'bench', version: '1' });
  /** Short, so that the server keeps its debug sessions' folders in it. */
  readonly folder = mkdtempSync('/tmp/bw-bench-');

  async start(): Promise<void> {
    const args = [path.join(ROOT, 'dist/breakwater.cjs'), 'stdio', '--structured', '--log-level', 'error'];
    const env = { ...process.env, TMPDIR: this.folder, BREAKWATER_HOME: path.join(this.folder, 'home') };
    await this.#client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  }

  async call<T>(name: string, args: Record<string, unknown>): Promise<Reply<T>> {
    const began = performance.now();
    const result = await this.#client.callTool({ name, arguments: args }, undefined, {
      timeout: 2 * PATIENCE_MS,
    });
    const ms = performance.now() - began;
    const text = (result.content as { text: string }[]).map((part) => part.text).join('\n');
    if (result.isError) throw new Error(`${name}: ${text}`);
    return { text, data: result.structuredContent as T, ms };
  }

  /** The text of each file that a recorder wrote during `task`. The server deletes them, so they are held open. */
  async withRecordings<T>(task: () => Promise<T>): Promise<[result: T, recordings: string[]]> {
    const opened = new Map<string, number>();
    const openNew = (): void => {
      try {
        for (const name of readdirSync(this.folder, { recursive: true, encoding: 'utf8' })) {
          const isNew = name.startsWith('bw-') && name.endsWith('.jsonl') && !opened.has(name);
          if (isNew) opened.set(name, openSync(path.join(this.folder, name), 'r'));
        }
      } catch {
        // A folder was deleted while it was listed.
      }
    };
    const timer = setInterval(openNew, LOOK_EVERY_MS);
    try {
      return [await task(), [...opened.values()].map((file) => readFileSync(file, 'utf8'))];
    } finally {
      clearInterval(timer);
      for (const file of opened.values()) closeSync(file);
    }
  }

  async stop(): Promise<void> {
    await this.#client.close();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
