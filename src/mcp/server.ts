import { fileURLToPath } from 'node:url';
import { Server, type ListToolsResult } from '@modelcontextprotocol/server';
import { platform } from '../platform/index.js';
import { badInput } from '../protocol/errors.js';
import { ignore } from '../support/async.js';
import { VERSION } from '../support/version.js';
import { callTool } from './call.js';
import { INSTRUCTIONS, listTools } from './catalogue.js';
import type { McpOptions } from './options.js';
import { listResources, OUTPUT_TEMPLATE, readResource } from './resources.js';

const ROOTS_MS = 2000;
const WSL_SHARE = /^file:\/\/wsl(?:\.localhost|\$|%24)\/[^/]+\//i;
/** The conformance suite expects all five. There are no prompts, and the log goes to its file alone. */
const CAPABILITIES = { tools: {}, resources: {}, completions: {}, prompts: {}, logging: {} };

/* eslint-disable @typescript-eslint/no-deprecated --
   The high-level server validates arguments before we can coerce them, and clients still offer roots. */

/** An MCP server for one client, on any transport. It is cheap to make: the state is in the registry. */
export function createMcpServer(options: McpOptions): Server {
  const { structured, expectLaunch = ignore } = options;
  const server = new Server(
    { name: 'breakwater', version: VERSION },
    { capabilities: CAPABILITIES, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler('tools/list', () => {
    setImmediate(expectLaunch);
    return { tools: listTools(structured) } as ListToolsResult;
  });
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq: { signal, notify, _meta } }) => {
    const base = (): Promise<string> => firstRoot(server);
    const call = { ...params, progressToken: _meta?.progressToken, signal, notify, base };
    const { text, data, isError } = await callTool(call, options);
    setImmediate(expectLaunch);
    return {
      content: [{ type: 'text', text }],
      ...(structured && data && { structuredContent: data }),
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
  if (!uri?.startsWith('file:')) return process.cwd();
  try {
    // An editor on Windows names a folder of this WSL system by its network path.
    return fileURLToPath(platform.name === 'linux' ? uri.replace(WSL_SHARE, 'file:///') : uri);
  } catch {
    throw badInput(`The client's root, ${uri}, is no folder of this machine. Give cwd as an absolute path.`);
  }
}
