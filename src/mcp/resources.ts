// Each debug session's output as an MCP resource, for hosts that show them to the user.
import { ResourceNotFoundError } from '@modelcontextprotocol/server';
import { sanitise } from '../render/sanitise.js';
import type { DebugSession } from '../session/debug-session.js';
import { recentOutput } from '../session/output-pages.js';
import { describeTarget } from '../session/plan.js';
import { refresh } from '../session/requests.js';
import { clip } from '../support/text.js';
import type { McpOptions } from './options.js';

const mimeType = 'text/plain';
const BUDGET = { bytes: 64 * 1024, lines: Infinity };

export const OUTPUT_TEMPLATE = {
  uriTemplate: 'breakwater://sessions/{session}/output',
  name: 'output',
  description: "The last 64 KiB of a debugged program's output",
  mimeType,
};

export function listResources({
  registry,
  owner,
  masking,
}: McpOptions): { uri: string; name: string; description: string }[] {
  return registry.list(owner).map(({ id, plan }) => ({
    uri: OUTPUT_TEMPLATE.uriTemplate.replace('{session}', id),
    name: `${id} output`,
    description: `Output of ${clip(sanitise(describeTarget(plan), masking), 80)}`,
    mimeType,
  }));
}

/** Reading it uses up nothing: the next report still shows what is new. */
export async function readResource(
  uri: string,
  options: McpOptions,
): Promise<{ uri: string; mimeType: string; text: string }> {
  const session = sessionOf(uri, options);
  await refresh(session);
  const { output: text, from: before } = recentOutput(session.output, BUDGET);
  const cut = before > 0 ? `(${before} earlier bytes are left out; the output tool reads them)\n` : '';
  return { uri, mimeType, text: cut + sanitise(text, options.masking) };
}

function sessionOf(uri: string, { registry, owner }: McpOptions): DebugSession {
  try {
    return registry.find(owner, /^breakwater:\/\/sessions\/(\w+)\/output$/.exec(uri)?.[1] ?? '');
  } catch {
    throw new ResourceNotFoundError(uri);
  }
}
