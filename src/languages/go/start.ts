// Starts or reaches a Delve, and joins it to the debug session.
import { statSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { platform } from '../../platform/index.js';
import { badInput, debuggerError, messageOf, unsupported } from '../../protocol/errors.js';
import { Tail } from '../../support/text.js';
import type { AttachPlan, Host, LaunchPlan } from '../language.js';
import { dial } from '../shared/dial.js';
import { findExecutable } from '../shared/executables.js';
import { isWrapper } from '../shared/wrapper-names.js';
import { CpuAffinity, type PinnedStart } from './affinity.js';
import { isGoBinary, isGoTool } from './binary.js';
import { build, type Program } from './command/build.js';
import { parseGoCommand } from './command/parse.js';
import { testsSeveralPackages } from './command/test-package.js';
import { connect, delveCommand, dialDelve, type DelveRun } from './delve/start.js';
import type { TargetSpec } from './delve/target.js';
import { parseOptions } from './options.js';
import { explainRefusal } from './refusals.js';
import { findDelve } from './toolchain.js';

/** A larger binary's debug information may be worth more than one processor. */
const SMALL_BINARY_BYTES = 25_000_000;
/** Written in Go themselves, but only there to run the project's own programs. */
const GO_WRAPPERS = ['gotestsum', 'richgo'];

async function runDelve(
  run: DelveRun & { pinned?: PinnedStart },
  spec: TargetSpec,
  host: Host,
): Promise<void> {
  const { pinned, cwd, env } = run;
  const delve = delveCommand(run, host.scratch);
  const child = await host.spawnDebugger(
    pinned?.wrap(delve) ?? delve,
    spec.kind === 'launched' ? 'program' : 'none',
  );
  const said = new Tail();
  const hooks: Partial<TargetSpec> = pinned
    ? { beforeRun: pinned.release }
    : { onBusy: () => void CpuAffinity.find({ cwd, env }, host)?.pin(child.pid as number) };
  child.stderr?.on('data', (chunk: Buffer) => {
    said.add(chunk);
    const refusal = explainRefusal(String(said));
    if (refusal) host.fail(refusal);
  });
  await connect(
    await host.expect(dialDelve(host.scratch, host.signal), 'Delve did not start'),
    { ...spec, ...hooks },
    host,
  );
}

/** Undefined for a wrapper: a script, or a tool such as make. */
function binaryOf({ argv: [name, ...args], cwd, env }: LaunchPlan): Program | undefined {
  const file = findExecutable(name, { cwd, env });
  if (!file) throw badInput(`${name} is no executable in ${cwd}. Launch go run, go test, or a built binary.`);
  return isGoBinary(file) && !isWrapper(name, GO_WRAPPERS) ? { file, args, cwd } : undefined;
}

/** The one program that the command comes to, if it does. */
function directProgram(plan: LaunchPlan, host: Host): Program | Promise<Program> | undefined {
  if (!isGoTool(plan.argv[0])) return binaryOf(plan);
  const command = parseGoCommand(plan.argv.slice(1));
  return testsSeveralPackages(command) ? undefined : build(plan, command, host);
}

export async function launch(plan: LaunchPlan, host: Host): Promise<void> {
  const options = parseOptions(plan.options);
  const program = directProgram(plan, host);
  if (!program) {
    if (!platform.hasPosixShell) {
      throw unsupported(
        'On Windows, one launch debugs one Go program. Give go run, go test of one package, or the built binary.',
      );
    }
    const delve = { dlv: await findDelve(options.dlv, plan, host), options, stopOnEntry: plan.stopOnEntry };
    return (await import('./wrapped/launch.js')).launchWrapped(plan, delve, host);
  }
  const [{ file, args, cwd }, dlv, start] = await Promise.all([
    program,
    findDelve(options.dlv, plan, host),
    // The user's flags or their own Delve might let the program run before it is released. The build starts first.
    options.dlv === undefined && options.dlvFlags.length === 0
      ? setImmediate().then(() => CpuAffinity.find(plan, host)?.fromStart())
      : undefined,
  ]);
  const pinned = statSync(file).size < SMALL_BINARY_BYTES ? start : undefined;
  await runDelve(
    { dlv, options, pinned, args: ['exec', file, '--', ...args], cwd, env: { ...plan.env, PWD: cwd } },
    { kind: 'launched', cwd, stopOnEntry: plan.stopOnEntry },
    host,
  );
}

export async function attach(plan: AttachPlan, host: Host): Promise<void> {
  const { pid, port, core, cwd, env, pathMappings } = plan;
  const options = parseOptions(plan.options);
  if (port !== undefined) {
    const socket = await host
      .expect(
        dial({ host: plan.host ?? '127.0.0.1', port }, host.signal),
        'The port did not accept a connection',
      )
      .catch((error: unknown) => {
        throw debuggerError(
          `No Delve answers on port ${port} (${messageOf(error)}). Start one with: dlv exec --headless --accept-multiclient --continue --listen=127.0.0.1:${port} BINARY`,
        );
      });
    return connect(socket, { kind: 'headless', cwd, pathMappings }, host);
  }
  const args = core === undefined ? ['attach', String(pid)] : ['core', plan.program ?? '', core];
  const dlv = await findDelve(options.dlv, plan, host);
  await runDelve(
    { dlv, options, args, cwd, env },
    { kind: core === undefined ? 'attached' : 'core', cwd, pathMappings },
    host,
  );
}
