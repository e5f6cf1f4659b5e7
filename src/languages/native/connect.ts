import path from 'node:path';
import { isDying, signalIfSame } from '../../containment/identity.js';
import { debuggerError } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import type { Host, StartedProcess } from '../language.js';
import { debuggerDied } from '../shared/wrapper.js';
import { rebuildAdvice, type Binary } from './binary.js';
import { NativeDriver } from './driver.js';
import { explainRefusal } from './ptrace.js';
import type { DriverSetup, JoinTarget } from './setup.js';
import { debuggerEnv, type Debugger } from './toolchain.js';

type ConnectSetup = Omit<DriverSetup, 'streams' | 'backend'>;

/** Starts a debugger, and connects it to its target. */
export async function connect(
  { backend, file }: Debugger,
  env: Environment,
  setup: ConnectSetup,
): Promise<void> {
  const { host, binary, target } = setup;
  host.identify(binary.language);
  if (target.kind !== 'join') warnOfBuild(binary, host);
  const spec = { file, args: backend.commandLine(binary), cwd: setup.sources.cwd, env: debuggerEnv(env) };
  const stdio = target.kind === 'launch' ? 'dap+program' : 'dap';
  const child = await host.spawnDebugger(spec, stdio, target.kind === 'join' ? target : undefined);
  const { stdin, stdout } = child;
  if (!stdin || !stdout) throw debuggerError('The debugger was started without pipes.');
  const streams = { input: stdout, output: stdin };
  const exited = target.kind === 'join' ? endTogether(child, target, setup) : setup.exited;
  try {
    await host.connect((events) => new NativeDriver({ ...setup, exited, streams, backend }, events));
  } catch (error) {
    if (target.kind === 'join' && isDying(target.pid)) exited({});
    throw explainRefusal(error, target.kind === 'attach' ? target.pid : undefined);
  }
}

export function warnOfBuild(binary: Binary, host: Host): void {
  if (!binary.hasDebugInfo) {
    host.note(
      `${path.basename(binary.file)} has no debug information, so its lines and variables are unknown. ${rebuildAdvice(binary.language)}`,
    );
  }
  if (binary.isOptimised) {
    host.tracingLost(
      `${path.basename(binary.file)} is optimised, so lines may run without passing a breakpoint; build it with -O0`,
    );
  }
}

/** The command goes on, so neither a debugger nor its process may outlast the other. Returns what takes the exit. */
function endTogether(child: StartedProcess, target: JoinTarget, setup: ConnectSetup): DriverSetup['exited'] {
  const { host, binary } = setup;
  let hasExited = false;
  child.once('exit', () => {
    if (hasExited || host.signal.aborted) return;
    debuggerDied(binary.file, host);
    // It would run on with breakpoints in its code.
    void signalIfSame(target.pid, target.start, 'SIGKILL');
    setup.exited({});
  });
  return (exit) => {
    hasExited = true;
    setup.exited(exit);
    child.kill('SIGKILL');
  };
}
