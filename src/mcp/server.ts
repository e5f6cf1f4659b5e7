import { fileURLToPath } from 'node:url';
import {
  Server,
  type CallToolResult,
  type ListToolsResult,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { badInput, BreakwaterError, messageOf } from '../protocol/errors.js';
import { sanitise } from '../render/sanitise.js';
import { fit, sentence } from '../render/text.js';
import type { DebugSession } from '../session/debug-session.js';
import type { Owner, Registry } from '../session/registry.js';
import { ignore } from '../support/async.js';
import type { Logger } from '../support/logger.js';
import { clip, nearest } from '../support/text.js';
import { VERSION } from '../support/version.js';
import { parseArguments } from './arguments.js';
import { inputSchemaOf, INSTRUCTIONS, listTools, TOOLS } from './catalogue.js';
import type { Answer, CallContext } from './tool.js';

const PROGRESS_MS = 2000;
const ROOTS_MS = 2000;

export interface McpOptions {
  registry: Registry;
  owner: Owner;
  log: Logger;
  structured: boolean;
  masking: boolean;
  privacy: boolean;
}

/* eslint-disable @typescript-eslint/no-deprecated --
   The high-level server validates arguments before we can forgive them, and clients still offer roots. */

/** An MCP server for one client, on any transport. It is cheap to make: the state is in the registry. */
export function createMcpServer(options: McpOptions): Server {
  const server = new Server(
    { name: 'breakwater', version: VERSION },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler('tools/list', () => ({ tools: listTools(options.structured) }) as ListToolsResult);
  server.setRequestHandler('tools/call', async ({ params }, request): Promise<CallToolResult> => {
    const { text, data, isError } = await callTool(params.name, params.arguments, options, request, () =>
      firstRoot(server),
    );
    return {
      content: [{ type: 'text', text: fit(text) }],
      ...(options.structured && data && { structuredContent: data }),
      ...(isError && { isError }),
    };
  });
  return server;
}

async function firstRoot(server: Server): Promise<string> {
  const offered = server.getClientCapabilities()?.roots !== undefined;
  const listed = offered ? await server.listRoots(undefined, { timeout: ROOTS_MS }).catch(ignore) : undefined;
  const uri = listed?.roots[0]?.uri;
  return uri?.startsWith('file:') ? fileURLToPath(uri) : process.cwd();
}

/* eslint-enable @typescript-eslint/no-deprecated */

async function callTool(
  name: string,
  given: unknown,
  { registry, owner, log, masking, privacy }: McpOptions,
  request: ServerContext,
  base: () => Promise<string>,
): Promise<Omit<Answer, 'data'> & { data?: object }> {
  let watched: DebugSession | undefined;
  const context: CallContext = {
    registry,
    owner,
    privacy,
    base,
    signal: request.mcpReq.signal,
    safe: (result) => sanitise(result, masking),
    watch: (session) => (watched = session),
  };
  const stopProgress = sendProgress(request, () => context.safe(describeWait(watched)));
  try {
    const tool = TOOLS.find((each) => each.name === name);
    const names = TOOLS.map((each) => each.name);
    if (!tool)
      throw badInput(
        `There is no tool "${clip(name, 40)}". Did you mean "${nearest(name, names) ?? ''}"? The tools: ${names.join(', ')}.`,
      );
    log.debug(`call ${name}`);
    return await tool.handle(parseArguments(name, given, tool.input, inputSchemaOf(tool)), context);
  } catch (error) {
    if (!(error instanceof BreakwaterError) && !context.signal.aborted) {
      log.error(`${name} failed: ${error instanceof Error ? (error.stack ?? error.message) : String(error)}`);
    }
    return { text: sentence(context.safe(messageOf(error))).join('\n'), isError: true };
  } finally {
    stopProgress();
  }
}

function describeWait(session: DebugSession | undefined): string {
  if (!session) return 'waiting';
  const { id, phase } = session;
  return `${id} ${phase.state}${phase.state === 'starting' && phase.progress ? `: ${phase.progress}` : ''}`;
}

/** Hosts reset their own timeout on progress, and show it to the user. */
function sendProgress({ mcpReq }: ServerContext, describe: () => string): () => void {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return ignore;
  let progress = 0;
  const timer = setInterval(() => {
    const params = { progressToken, progress: ++progress, message: describe() };
    mcpReq.notify({ method: 'notifications/progress', params }).catch(ignore);
  }, PROGRESS_MS);
  return () => clearInterval(timer);
}
