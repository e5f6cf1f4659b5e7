// What the server says of itself and how it serves its tools, whatever carries the messages. It loads no SDK.
import type { CallToolResult, ListToolsResult, ServerContext } from '@modelcontextprotocol/server';
import type { Owner, Registry } from '../session/registry.js';
import type { Logger } from '../support/logger.js';
import { VERSION } from '../support/version.js';
import type * as Call from './call.js';
import { plainTools, structuredTools } from './listing.data.js';
import type { Transcripts } from './transcripts.js';

export const SERVER_INFO = { name: 'breakwater', version: VERSION };
/** The conformance suite expects all five. There are no prompts, and the log goes to its file alone. */
export const CAPABILITIES = { tools: {}, resources: {}, completions: {}, prompts: {}, logging: {} };

export interface McpOptions {
  registry: Registry;
  owner: Owner;
  log: Logger;
  structured: boolean;
  masking: boolean;
  privacy: boolean;
  transcripts?: Transcripts;
  /** A launch may come soon, and nothing waits on the server now. */
  expectLaunch?: () => void;
}

export interface ToolCall extends Pick<ServerContext['mcpReq'], 'signal' | 'notify'> {
  name: string;
  arguments?: unknown;
  progressToken?: string | number;
  /** The folder that relative paths start from. */
  base: () => Promise<string>;
}

let loading: Promise<typeof Call> | undefined;

function loadTools(): Promise<typeof Call> {
  return (loading ??= import('./call.js'));
}

function afterReply({ expectLaunch }: McpOptions): void {
  if (expectLaunch) setImmediate(expectLaunch);
}

export function answerListing(options: McpOptions): ListToolsResult {
  afterReply(options);
  setImmediate(() => void loadTools());
  return { tools: options.structured ? structuredTools : plainTools } as ListToolsResult;
}

export async function answerCall(call: ToolCall, options: McpOptions): Promise<CallToolResult> {
  const { text, data, isError } = await (await loadTools()).callTool(call, options);
  afterReply(options);
  return {
    content: [{ type: 'text', text }],
    ...(options.structured && data && { structuredContent: data }),
    ...(isError && { isError }),
  };
}
