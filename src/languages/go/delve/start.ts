// The command line of a Delve, and its connection to the debug session.
import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import path from 'node:path';
import { platform } from '../../../platform/index.js';
import { delay } from '../../../support/deadline.js';
import type { Host, SpawnSpec } from '../../language.js';
import { dial, dialWhenListening } from '../../shared/dial.js';
import type { Lookup } from '../../shared/executables.js';
import type { GoOptions } from '../options.js';
import { withoutTelemetry } from '../toolchain.js';
import { DelveClient } from './client.js';
import { DelveDriver } from './driver.js';
import { Target, type TargetSpec } from './target.js';

const SOCKET = 'dlv.sock';
const LOG = 'dlv.log';
const LOG_CHECK_MS = 10;

export interface DelveRun extends Lookup {
  dlv: string;
  options: GoOptions;
  /** Delve's subcommand and its arguments. */
  args: string[];
}

/** Its socket and its log go in `folder`. */
export function delveCommand({ dlv, options, args, cwd, env }: DelveRun, folder: string): SpawnSpec {
  // Delve knows neither Windows's named pipes nor a token. It closes the port after its first client.
  const address = platform.hasUnixSockets ? `unix:${path.join(folder, SOCKET)}` : '127.0.0.1:0';
  const flags = [
    '--headless',
    '--api-version=2',
    `--listen=${address}`,
    '--check-go-version=false',
    // A launched program shares Delve's stdio, which must stay free of Delve's own words.
    `--log-dest=${path.join(folder, LOG)}`,
    ...options.dlvFlags,
  ];
  // Delve prints a warning if this is set. It matters only to builds.
  const { CGO_CFLAGS, ...rest } = env;
  return { file: dlv, args: [...flags, ...args], cwd, env: withoutTelemetry(rest) };
}

/** Reaches the Delve that was started with this `folder`. Waits for it until `signal` aborts. */
export async function dialDelve(folder: string, signal: AbortSignal): Promise<Socket> {
  if (platform.hasUnixSockets) return dialWhenListening({ path: path.join(folder, SOCKET) }, signal);
  for (;;) {
    const log = await readFile(path.join(folder, LOG), 'utf8').catch(() => '');
    const port = /listening at: 127\.0\.0\.1:(\d+)\n/.exec(log)?.[1];
    if (port !== undefined) return dial({ host: '127.0.0.1', port: Number(port) }, signal);
    await delay(LOG_CHECK_MS, signal);
    signal.throwIfAborted();
  }
}

export function connect(socket: Socket, spec: TargetSpec, host: Host): Promise<void> {
  const client = new DelveClient(socket);
  host.defer(() => client.close());
  return host.connect((events) => new DelveDriver(client, host, events, new Target(client, host, spec)));
}
