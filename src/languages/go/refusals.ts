// Delve's refusals, each with its fix.
import { BreakwaterError, isKind, unsupported, type ErrorKind } from '../../protocol/errors.js';

export function noDebugInfo(): BreakwaterError {
  return unsupported(
    'This binary has no debug information: it was stripped, linked with -s or -w, or made by a plain go run or go test. Launch the go run or go test command instead, or rebuild it with: go build -gcflags="all=-N -l"',
  );
}

/** From what Delve wrote before it gave up. */
export function explainRefusal(said: string): BreakwaterError | undefined {
  const [refusal] = /could not attach to pid .*/i.exec(said) ?? [];
  if (/debug info|decoding dwarf/i.test(said)) return noDebugInfo();
  if (refusal?.includes('already being debugged')) {
    return unsupported(`Delve ${refusal}. Close that debug session first, or attach to its Delve by port.`);
  }
  if (!refusal || !/not permitted|security setting|does not own/.test(refusal)) return undefined;
  return unsupported(
    `The system refused ptrace (${refusal}). Launch the program instead; or run as its user with "sudo sysctl kernel.yama.ptrace_scope=0", in a container with --cap-add=SYS_PTRACE, and with no other debugger attached.`,
  );
}

/** Delve 1.27 gives a failed expression no more than a text. */
const EXPRESSION_ERRORS: [RegExp, ErrorKind][] = [
  [/^\d+:\d+: /, 'syntax'],
  [/^could not find symbol value for /, 'name'],
  [/nil pointer dereference| is nil$|^index out of|^key not found|divide by zero/, 'exception'],
];

export function withExpressionKind(error: unknown): unknown {
  if (!isKind(error, 'debugger')) return error;
  const kind = EXPRESSION_ERRORS.find(([pattern]) => pattern.test(error.message))?.[1];
  return kind ? new BreakwaterError(kind, error.message) : error;
}

const CALL_FIXES: [RegExp, string][] = [
  [/^could not find symbol \S+\.\S+$/, 'Only functions that the program itself uses can be called.'],
  [/escaping pointer/, 'The function might keep a pointer into the stack. Evaluate the variable itself.'],
  [
    /runtime|not running|safe point|stack/,
    'Go cannot run a call here. Read fields and variables, or call it at a breakpoint in your own code.',
  ],
];

export function explainFailedCall(refusal: string): BreakwaterError | undefined {
  const fix = CALL_FIXES.find(([pattern]) => pattern.test(refusal))?.[1];
  return fix === undefined ? undefined : unsupported(`${refusal}. ${fix}`);
}
