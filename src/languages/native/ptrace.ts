import { platform } from '../../platform/index.js';
import { debuggerError, isKind } from '../../protocol/errors.js';
import { readHead } from '../shared/executables.js';
import { refusedByMacos } from './xcode.js';

const REFUSAL =
  /not permitted|ptrace|already (being )?(traced|debugged)|could not trace|lost connection|attach failed|developer mode|permission to debug|not allowed to attach/i;

/** If the error says that the kernel would not let the debugger trace, one with the fix; else itself. */
export function explainRefusal(error: unknown, pid: number | undefined): unknown {
  return isKind(error, 'debugger') && REFUSAL.test(error.message) ? refusedAccess(error.message, pid) : error;
}

export function refusedAccess(cause: string, pid: number | undefined): Error {
  if (platform.name === 'darwin') return refusedByMacos(cause);
  const advice = ptraceFix({
    tracer: pid === undefined ? 0 : tracerOf(pid),
    scope: Number(readHead('/proc/sys/kernel/yama/ptrace_scope').toString()),
    attaching: pid !== undefined,
  });
  return debuggerError(`The system refused ptrace (${cause.replace(/\.$/, '')}). ${advice}`);
}

/** 0 if nothing traces it. */
export function tracerOf(pid: number): number {
  const status = readHead(`/proc/${pid}/status`, 4096).toString();
  return Number(/^TracerPid:\s*(\d+)/m.exec(status)?.[1] ?? 0);
}

export function ptraceFix({
  tracer,
  scope,
  attaching,
}: {
  tracer: number;
  scope: number;
  attaching: boolean;
}): string {
  if (tracer > 0) return `Process ${tracer} is tracing it already: close that debugger first.`;
  if (scope === 3) return 'kernel.yama.ptrace_scope is 3, which forbids all debugging until the next boot.';
  if (scope > (attaching ? 0 : 1)) {
    const otherwise = scope === 1 ? ', or start the program with launch' : '';
    return `kernel.yama.ptrace_scope is ${scope}. Run: sudo sysctl kernel.yama.ptrace_scope=0${otherwise}.`;
  }
  const container = 'start the container with --cap-add=SYS_PTRACE';
  return attaching
    ? `Run Breakwater as the user who owns the process, or ${container}.`
    : `If this is a container, ${container}.`;
}
