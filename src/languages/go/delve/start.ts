// The command line of a Delve, and its connection to the debug session.
import type { Socket } from 'node:net';
import path from 'node:path';
import type { Host, SpawnSpec } from '../../language.js';
import type { Lookup } from '../../shared/executables.js';
import type { GoOptions } from '../options.js';
import { withoutTelemetry } from '../toolchain.js';
import { DelveClient } from './client.js';
import { DelveDriver } from './driver.js';
import { Target, type TargetSpec } from './target.js';

export interface DelveRun extends Lookup {
  dlv: string;
  options: GoOptions;
  /** Delve's subcommand and its arguments. */
  args: string[];
}

/** Its socket and its log go in `folder`. */
export function delveCommand(
  { dlv, options, args, cwd, env }: DelveRun,
  folder: string,
): { spec: SpawnSpec; address: string } {
  const address = path.join(folder, 'dlv.sock');
  const flags = [
    '--headless',
    '--api-version=2',
    `--listen=unix:${address}`,
    '--check-go-version=false',
    // A launched program shares Delve's stdio, which must stay free of Delve's own words.
    `--log-dest=${path.join(folder, 'dlv.log')}`,
    ...options.dlvFlags,
  ];
  // Delve prints a warning if this is set. It matters only to builds.
  const { CGO_CFLAGS, ...rest } = env;
  return { spec: { file: dlv, args: [...flags, ...args], cwd, env: withoutTelemetry(rest) }, address };
}

export function connect(socket: Socket, spec: TargetSpec, host: Host): Promise<void> {
  const client = new DelveClient(socket);
  host.defer(() => client.close());
  return host.connect((events) => new DelveDriver(client, host, events, new Target(client, host, spec)));
}
