import { renderMessage, type Message } from './message.js';

/**
 * - `input`: the call was wrong. Nothing changed; a launch refused this way leaves no debug session.
 * - `syntax`: an expression does not parse.
 * - `name`: an expression uses a name that has no value there, or not yet.
 * - `exception`: an expression threw.
 * - `state`: the call does not fit what the program is doing now.
 * - `unsupported`: this debugger cannot do it.
 * - `toolchain`: a debugger or runtime is missing or unfit.
 * - `build`: the program does not compile.
 * - `debugger`: the debugger refused, or answered nonsense.
 * - `died`: the worker or the debugger is gone. Only this kind leads to recovery.
 * - `timeout`, `capacity`, `internal`: as named.
 */
export type ErrorKind =
  | 'input'
  | 'syntax'
  | 'name'
  | 'exception'
  | 'state'
  | 'unsupported'
  | 'toolchain'
  | 'build'
  | 'debugger'
  | 'died'
  | 'timeout'
  | 'capacity'
  | 'internal';

export interface WireError {
  kind: ErrorKind;
  message: string;
  /** The same with its next steps as data, where it has any. */
  parts?: Message;
}

/** An error for the caller to read: its message names the cause, then the next step. */
export class BreakwaterError extends Error {
  override readonly name = 'BreakwaterError';

  constructor(
    readonly kind: ErrorKind,
    readonly parts: Message,
  ) {
    super(renderMessage(parts));
  }
}

const factory =
  (kind: ErrorKind) =>
  (message: Message): BreakwaterError =>
    new BreakwaterError(kind, message);

export const badInput = factory('input');
export const wrongState = factory('state');
export const unsupported = factory('unsupported');
export const missingTool = factory('toolchain');
export const buildFailed = factory('build');
export const debuggerError = factory('debugger');
export const died = factory('died');
export const timedOut = factory('timeout');
export const atCapacity = factory('capacity');

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For quoting an error in another message without losing its next steps. */
export function partsOf(error: unknown): Message {
  return error instanceof BreakwaterError ? error.parts : messageOf(error);
}

export function isKind(error: unknown, ...kinds: ErrorKind[]): error is BreakwaterError {
  return error instanceof BreakwaterError && kinds.includes(error.kind);
}

export function toWire(error: unknown): WireError {
  if (!(error instanceof BreakwaterError)) return { kind: 'internal', message: messageOf(error) };
  const { kind, message, parts } = error;
  return typeof parts === 'string' ? { kind, message } : { kind, message, parts };
}

export function fromWire({ kind, message, parts }: WireError): BreakwaterError {
  return new BreakwaterError(kind, parts ?? message);
}
