import { fileURLToPath } from 'node:url';
import { Server, type CallToolResult, type ListToolsResult } from '@modelcontextprotocol/server';
import type { Owner, Registry } from '../session/registry.js';
import { ignore } from '../support/async.js';
import type { Logger } from '../support/logger.js';
import { VERSION } from '../support/version.js';
import { instructions, plainTools, structuredTools } from './listing.data.js';
import { listResources, OUTPUT_TEMPLATE, readResource } from './resources.js';
import type { Transcripts } from './transcripts.js';

const ROOTS_MS = 2000;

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

/* eslint-disable @typescript-eslint/no-deprecated --
   The high-level server validates arguments before we can forgive them, and clients still offer roots. */

/** An MCP server for one client, on any transport. It is cheap to make: the state is in the registry. */
export function createMcpServer(options: McpOptions): Server {
  const server = new Server(
    { name: 'breakwater', version: VERSION },
    {
      // The conformance suite expects all five. There are no prompts, and the log goes to its file alone.
      capabilities: { tools: {}, resources: {}, completions: {}, prompts: {}, logging: {} },
      instructions,
    },
  );
  const afterReply = (): void => void setImmediate(() => options.expectLaunch?.());
  server.setRequestHandler('tools/list', () => {
    afterReply();
    setImmediate(() => void import('./call.js'));
    return { tools: options.structured ? structuredTools : plainTools } as ListToolsResult;
  });
  server.setRequestHandler('tools/call', async ({ params }, request): Promise<CallToolResult> => {
    const { callTool } = await import('./call.js');
    const { text, data, isError } = await callTool(params, options, request, () => firstRoot(server));
    afterReply();
    return {
      content: [{ type: 'text', text }],
      ...(options.structured && data && { structuredContent: data }),
      ...(isError && { isError }),
    };
  });
  server.setRequestHandler('resources/list', () => ({ resources: listResources(options) }));
  server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [OUTPUT_TEMPLATE] }));
  server.setRequestHandler('resources/read', async ({ params }) => ({
    contents: [await readResource(params.uri, options)],
  }));
  server.setRequestHandler('completion/complete', ({ params: { ref, argument } }) => {
    const offered = ref.type === 'ref/resource' && ref.uri === OUTPUT_TEMPLATE.uriTemplate;
    const ids = offered ? options.registry.list(options.owner).map(({ id }) => id) : [];
    return { completion: { values: ids.filter((id) => id.startsWith(argument.value)).slice(0, 100) } };
  });
  server.setRequestHandler('prompts/list', () => ({ prompts: [] }));
  return server;
}

async function firstRoot(server: Server): Promise<string> {
  const offered = server.getClientCapabilities()?.roots !== undefined;
  const listed = offered ? await server.listRoots(undefined, { timeout: ROOTS_MS }).catch(ignore) : undefined;
  const uri = listed?.roots[0]?.uri;
  return uri?.startsWith('file:') ? fileURLToPath(uri) : process.cwd();
}
