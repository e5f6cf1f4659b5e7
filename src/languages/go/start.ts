// Starts or reaches a Delve, and joins it to the debug session.
import { statSync } from 'node:fs';
import type net from 'node:net';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { platform } from '../../platform/index.js';
import { badInput, debuggerError, messageOf, unsupported } from '../../protocol/errors.js';
import { Tail } from '../../support/text.js';
import type { AttachPlan, Host, LaunchPlan } from '../language.js';
import { dial, dialWhenListening } from '../shared/dial.js';
import { findExecutable, type Lookup } from '../shared/executables.js';
import { CpuAffinity, type PinnedStart } from './affinity.js';
import { isGoBinary, isGoTool } from './binary.js';
import { build, type Program } from './command/build.js';
import { DelveClient } from './delve/client.js';
import { DelveDriver } from './delve/driver.js';
import { Target, type TargetSpec } from './delve/target.js';
import { parseOptions, type GoOptions } from './options.js';
import { explainRefusal } from './refusals.js';
import { findDelve, withoutTelemetry } from './toolchain.js';

/** A larger binary's debug information may be worth more than one processor. */
const SMALL_BINARY_BYTES = 25_000_000;

function connect(socket: net.Socket, spec: TargetSpec, host: Host): Promise<void> {
  const client = new DelveClient(socket);
  host.defer(() => client.close());
  return host.connect((events) => new DelveDriver(client, host, events, new Target(client, host, spec)));
}

interface DelveRun extends Lookup {
  dlv: string;
  options: GoOptions;
  /** Delve's subcommand and its arguments. */
  args: string[];
  pinned?: PinnedStart;
}

async function runDelve(
  { dlv, options, args, pinned, cwd, env }: DelveRun,
  spec: TargetSpec,
  host: Host,
): Promise<void> {
  if (!platform.hasUnixSockets)
    throw unsupported(
      'Go is debugged on Windows only inside WSL, or by attaching to the port of a headless Delve.',
    );
  const address = path.join(host.scratch, 'dlv.sock');
  const flags = [
    '--headless',
    '--api-version=2',
    `--listen=unix:${address}`,
    '--check-go-version=false',
    // A launched program shares Delve's stdio, which must stay free of Delve's own words.
    `--log-dest=${path.join(host.scratch, 'dlv.log')}`,
    ...options.dlvFlags,
  ];
  // Delve prints a warning if this is set. It matters only to builds.
  const { CGO_CFLAGS, ...rest } = env;
  const delve = { file: dlv, args: [...flags, ...args], cwd, env: withoutTelemetry(rest) };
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
    await host.expect(dialWhenListening({ path: address }, host.signal), 'Delve did not start'),
    { ...spec, ...hooks },
    host,
  );
}

function binaryOf({ argv: [name, ...args], cwd, env }: LaunchPlan): Program {
  const file = findExecutable(name, { cwd, env });
  if (!file) throw badInput(`${name} is no executable in ${cwd}. Launch go run, go test, or a built binary.`);
  if (!isGoBinary(file))
    throw badInput(
      `${name} is no Go binary. Launch the go run, go test or binary that it starts, or attach to that by pid.`,
    );
  return { file, args, cwd };
}

export async function launch(plan: LaunchPlan, host: Host): Promise<void> {
  const options = parseOptions(plan.options);
  const [{ file, args, cwd }, dlv, start] = await Promise.all([
    isGoTool(plan.argv[0]) ? build(plan, host) : binaryOf(plan),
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
