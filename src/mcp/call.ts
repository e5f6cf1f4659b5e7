// One tool call, from its raw arguments to a reply within the budget.
import path from 'node:path';
import type { ServerContext } from '@modelcontextprotocol/server';
import { badInput, BreakwaterError, messageOf } from '../protocol/errors.js';
import type { Environment } from '../protocol/messages.js';
import { sanitise } from '../render/sanitise.js';
import { fit, sentence } from '../render/text.js';
import type { DebugSession } from '../session/debug-session.js';
import type { Owner } from '../session/registry.js';
import { deferred, ignore } from '../support/async.js';
import { clip, didYouMean } from '../support/text.js';
import { parseArguments } from './arguments.js';
import { inputSchemaOf, TOOLS } from './catalogue.js';
import type { McpOptions } from './options.js';
import type { Answer, CallContext, Tool } from './tool.js';

const PROGRESS_MS = 2000;

const admissions = new WeakMap<Owner, Promise<unknown>>();

export interface ToolCall extends Partial<Pick<ServerContext['mcpReq'], 'notify'>> {
  signal: AbortSignal;
  name: string;
  arguments?: unknown;
  progressToken?: string | number;
  /** The folder that relative paths start from. */
  base: () => Promise<string>;
  /** A calling shell's, which programs get in place of the server's. */
  environment?: Environment;
}

type Reply = Omit<Answer, 'data'> & { data?: object };

export async function callTool(
  call: ToolCall,
  { registry, owner, log, masking, privacy, transcripts, maxWaitMs = Infinity }: McpOptions,
): Promise<Reply> {
  const { name, arguments: given, base, signal, environment } = call;
  const began = Date.now();
  const subjects = new Set<DebugSession>();
  const { earlier, admit } = queueFor(owner);
  const context: CallContext = {
    registry,
    owner,
    privacy,
    // Asking the client for its roots can take seconds.
    base: (cwd) => (cwd !== undefined && path.isAbsolute(cwd) ? Promise.resolve(cwd) : base()),
    environment,
    maxWaitMs,
    signal,
    safe: (result) => sanitise(result, masking),
    watch(session) {
      subjects.add(session);
      admit();
    },
  };
  const stopProgress = sendProgress(call, () =>
    context.safe([...subjects].map(describeWait).join(', ') || 'waiting'),
  );
  let reply: Reply;
  try {
    const tool = findTool(name);
    log.debug(`call ${name}`);
    await earlier;
    reply = await tool.handle(parseArguments(name, given, tool.input, inputSchemaOf(tool)), context);
  } catch (error) {
    if (!(error instanceof BreakwaterError) && !context.signal.aborted) {
      log.error(`${name} failed: ${error instanceof Error ? (error.stack ?? error.message) : String(error)}`);
    }
    reply = { text: sentence(context.safe(messageOf(error))).join('\n'), isError: true };
  } finally {
    admit();
    stopProgress();
  }
  const text = fit(reply.text);
  for (const session of subjects) {
    const ms = Date.now() - began;
    transcripts?.add(session, {
      tool: name,
      arguments: context.safe(given),
      reply: text,
      isError: reply.isError === true,
      ms,
    });
  }
  return { ...reply, text };
}

/**
 * A client's calls find their debug session in the order in which they came, so that a `close` right behind a
 * `launch` sees what that started. `admit` lets the next call go on. Sessionless calls always name theirs.
 */
function queueFor(owner: Owner): { earlier: Promise<unknown> | undefined; admit: () => void } {
  const earlier = admissions.get(owner);
  const { promise, resolve } = deferred();
  if (!owner.sessionless)
    admissions.set(
      owner,
      Promise.resolve(earlier).then(() => promise),
    );
  return { earlier, admit: resolve };
}

function findTool(name: string): Tool {
  const tool = TOOLS.find((each) => each.name === name);
  if (tool) return tool;
  const names = TOOLS.map((each) => each.name);
  throw badInput(
    `There is no tool "${clip(name, 40)}".${didYouMean(name, names)} The tools: ${names.join(', ')}.`,
  );
}

function describeWait({ id, phase }: DebugSession): string {
  return `${id} ${phase.state}${phase.state === 'starting' && phase.progress ? `: ${phase.progress}` : ''}`;
}

/** Hosts reset their own timeout on progress, and show it to the user. */
function sendProgress({ progressToken, notify }: ToolCall, describe: () => string): () => void {
  if (progressToken === undefined || !notify) return ignore;
  let progress = 0;
  const timer = setInterval(() => {
    const params = { progressToken, progress: ++progress, message: describe() };
    notify({ method: 'notifications/progress', params }).catch(ignore);
  }, PROGRESS_MS);
  return () => clearInterval(timer);
}
