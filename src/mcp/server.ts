import { fileURLToPath } from 'node:url';
import { Server } from '@modelcontextprotocol/server';
import { ignore } from '../support/async.js';
import { answerCall, answerListing, CAPABILITIES, SERVER_INFO, type McpOptions } from './handlers.js';
import { instructions } from './listing.data.js';
import { listResources, OUTPUT_TEMPLATE, readResource } from './resources.js';

const ROOTS_MS = 2000;

/* eslint-disable @typescript-eslint/no-deprecated --
   The high-level server validates arguments before we can forgive them, and clients still offer roots. */

/** An MCP server for one client, on any transport. It is cheap to make: the state is in the registry. */
export function createMcpServer(options: McpOptions): Server {
  const server = new Server(SERVER_INFO, { capabilities: CAPABILITIES, instructions });
  server.setRequestHandler('tools/list', () => answerListing(options));
  server.setRequestHandler('tools/call', ({ params }, { mcpReq: { signal, notify, _meta } }) => {
    const base = (): Promise<string> => firstRoot(server);
    return answerCall({ ...params, progressToken: _meta?.progressToken, signal, notify, base }, options);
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

export async function firstRoot(server: Server | undefined): Promise<string> {
  const offered = server?.getClientCapabilities()?.roots !== undefined;
  const listed = offered ? await server.listRoots(undefined, { timeout: ROOTS_MS }).catch(ignore) : undefined;
  const uri = listed?.roots[0]?.uri;
  return uri?.startsWith('file:') ? fileURLToPath(uri) : process.cwd();
}
