import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { within } from '../../src/support/deadline.js';
import { Family } from '../family.js';
import { JsonLines } from '../json-lines.js';
import type { Workbench } from '../workbench.js';

const EXIT_MS = 10_000;

export interface Reply {
  text: string;
  structured: unknown;
}

interface ToolResult {
  content: { text: string }[];
  structuredContent?: unknown;
  isError?: boolean;
}

/** An MCP server over stdio. The client is bare, so that its own work hardly counts in either side's times. */
export class McpServer {
  readonly family: Family;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #rpc: JsonLines;
  readonly #exited: Promise<unknown>;

  constructor(bench: Workbench, args: string[], env?: NodeJS.ProcessEnv) {
    this.family = new Family(bench.env);
    this.#child = this.family.spawn(bench.node, args, bench.folder, env);
    this.#exited = once(this.#child, 'exit');
    this.#child.stderr.resume();
    this.#rpc = new JsonLines(this.#child.stdout, this.#child.stdin, { jsonrpc: '2.0' });
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  /** Shakes hands, and gives the answer to `tools/list`. */
  async listTools(): Promise<{ tools: { name: string }[] }> {
    const clientInfo = { name: 'bench', version: '1' };
    await this.#rpc.request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
    this.#rpc.notify('notifications/initialized');
    return this.#rpc.request('tools/list');
  }

  async call(name: string, args: object): Promise<Reply> {
    const result = await this.#rpc.request<ToolResult>('tools/call', { name, arguments: args });
    const text = result.content.map((part) => part.text).join('');
    if (result.isError) throw new Error(`${name}: ${text}`);
    return { text, structured: result.structuredContent };
  }

  async stop(): Promise<void> {
    this.#child.stdin.end();
    this.#child.kill('SIGTERM');
    await within(this.#exited, EXIT_MS);
    await this.family.end();
  }
}
