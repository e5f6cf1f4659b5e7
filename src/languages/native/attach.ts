import path from 'node:path';
import { programOf } from '../../containment/identity.js';
import { platform } from '../../platform/index.js';
import { badInput, unsupported } from '../../protocol/errors.js';
import { realPath } from '../../support/paths.js';
import type { AttachPlan, Host } from '../language.js';
import { readElf } from '../shared/elf.js';
import { PathMap } from '../shared/path-map.js';
import { readBinary, type Binary } from './binary.js';
import { connect } from './connect.js';
import { Sources } from './frames.js';
import { readMachO } from './macho.js';
import { readOptions } from './options.js';
import { refusedAccess } from './ptrace.js';
import type { Target } from './setup.js';
import { findDebugger } from './toolchain.js';

export async function attach(plan: AttachPlan, host: Host): Promise<void> {
  const options = readOptions(plan.options);
  const { target, binary } = plan.core === undefined ? await runningProcess(plan) : coreDump(plan.core, plan);
  const found = await findDebugger(options, plan, host);
  if (target.kind === 'attach') host.programStarted(target.pid);
  await connect(found, plan.env, {
    host,
    target,
    binary,
    sources: new Sources(plan.cwd, new PathMap(plan.pathMappings)),
    record: options.record && 'stop',
    exited: (exit) => host.programExited(exit),
  });
}

async function runningProcess({ pid }: AttachPlan): Promise<{ target: Target; binary: Binary }> {
  if (pid === undefined)
    throw unsupported('C, C++ and Rust have no debug port. Attach by pid, or to a core.');
  // The link opens even when the file has been built anew since.
  const file = platform.hasProcfs ? `/proc/${pid}/exe` : (await programOf(pid))?.executable;
  const binary = file === undefined ? undefined : readBinary(file);
  if (!binary) throw refusedAccess(`the executable of process ${pid} cannot be read`, pid);
  return { target: { kind: 'attach', pid }, binary: { ...binary, file: realPath(binary.file) } };
}

function coreDump(given: string, { program, cwd }: AttachPlan): { target: Target; binary: Binary } {
  const core = path.resolve(cwd, given);
  if (!(readElf(core) ?? readMachO(core))?.isCore) {
    throw badInput(
      `${given} is no core dump. If systemd keeps it, write it out with: coredumpctl dump -o core`,
    );
  }
  const binary = program === undefined ? undefined : readBinary(path.resolve(cwd, program));
  if (!binary) throw badInput('program must be the executable that left this core dump.');
  return { target: { kind: 'core', core }, binary };
}
