import path from 'node:path';
import { debuggerError } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import { rebuildAdvice } from './binary.js';
import { NativeDriver } from './driver.js';
import { explainRefusal } from './ptrace.js';
import type { DriverSetup } from './setup.js';
import { debuggerEnv, type Debugger } from './toolchain.js';

/** Starts a debugger, and connects it to its target. */
export async function connect(
  { backend, file }: Debugger,
  env: Environment,
  setup: Omit<DriverSetup, 'streams' | 'backend'>,
): Promise<void> {
  const { host, binary, target } = setup;
  host.identify(binary.language);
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
  const spec = { file, args: backend.commandLine(binary), cwd: setup.sources.cwd, env: debuggerEnv(env) };
  const { stdin, stdout } = await host.spawnDebugger(spec, target.kind === 'launch' ? 'dap+program' : 'dap');
  if (!stdin || !stdout) throw debuggerError('The debugger was started without pipes.');
  const streams = { input: stdout, output: stdin };
  try {
    await host.connect((events) => new NativeDriver({ ...setup, streams, backend }, events));
  } catch (error) {
    throw explainRefusal(error, target.kind === 'attach' ? target.pid : undefined);
  }
}
