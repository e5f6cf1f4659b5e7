// Why Delve cannot take hold of a program, with the remedy.
import { unsupported, type BreakwaterError } from '../../protocol/errors.js';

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
