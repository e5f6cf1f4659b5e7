import type * as z from 'zod';
import type { Environment } from '../protocol/messages.js';
import type { Caller } from '../session/control.js';
import type { DebugSession } from '../session/debug-session.js';
import type { Wait } from '../session/waiting.js';
import type { JsonSchema } from './json-schema.js';

const DEFAULT_TIMEOUT_MS = 10_000;

export interface CallContext extends Caller {
  signal: AbortSignal;
  /** The folder that this `cwd` starts from, or defaults to. */
  base(cwd: string | undefined): Promise<string>;
  /** A calling shell's, which programs get in place of the server's. */
  environment?: Environment;
  maxWaitMs: number;
  /** Cleans a result's texts and masks its secrets. Every result passes through it before it is rendered. */
  safe: <T>(result: T) => T;
  /** Names a debug session that the call is about, for progress and its transcript. The next call may then begin. */
  watch(session: DebugSession): void;
  privacy: boolean;
}

export interface Answer {
  text: string;
  data: object;
  isError?: boolean;
}

/** One definition feeds validation, `tools/list` and docs/tools.md. */
export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  /** The fields of the structured result. */
  output: Record<string, JsonSchema>;
  annotations: {
    readOnlyHint?: boolean;
    destructiveHint?: boolean;
    idempotentHint?: boolean;
    openWorldHint?: boolean;
  };
  handle(args: z.infer<Input>, context: CallContext): Promise<Answer>;
}

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool {
  return tool;
}

export function timeoutOf(asked: number | undefined, { maxWaitMs }: CallContext): number {
  return Math.min(asked ?? DEFAULT_TIMEOUT_MS, maxWaitMs);
}

export function waitOf(args: { timeout_ms?: number }, context: CallContext): Wait {
  return {
    timeoutMs: timeoutOf(args.timeout_ms, context),
    signal: context.signal,
    watch: (session) => context.watch(session),
  };
}

/** Runs a call on the debug session that it means, after the calls before it unless it `interrupts`. */
export function onSession(
  id: string | undefined,
  context: CallContext,
  call: (session: DebugSession) => Promise<Answer>,
  { interrupts = false } = {},
): Promise<Answer> {
  const session = context.registry.find(context.owner, id);
  context.watch(session);
  const run = (): Promise<Answer> => {
    context.signal.throwIfAborted();
    return call(session);
  };
  return context.registry.use(session, () => (interrupts ? run() : session.calls.run(run)));
}
