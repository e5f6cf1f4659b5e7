import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import path from 'node:path';
import type { DapStreams } from '../../dap/channel.js';
import { debuggerError, missingTool } from '../../protocol/errors.js';
import type { Host } from '../language.js';
import { dialWhenListening } from '../shared/dial.js';
import { findExecutable, type Lookup } from '../shared/executables.js';
import type { Declaration } from './declaration.js';
import { expand, type Variables } from './template.js';

const LOOPBACK = '127.0.0.1';

async function freePort(): Promise<number> {
  const server = createServer().listen(0, LOOPBACK);
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Starts a declared debugger, and connects to it. */
export async function startAdapter(
  { name, command, transport, env: ownEnv, inheritsStdio, install }: Declaration,
  { cwd, env }: Lookup,
  variables: Variables,
  host: Host,
): Promise<DapStreams> {
  const socket = path.join(host.scratch, 'adapter.sock');
  const port = transport === 'port' ? await freePort() : undefined;
  const [word = '', ...args] = (expand(command, { ...variables, socket, port }) as unknown[]).map(String);
  const lookup = { cwd, env: { ...env, ...ownEnv } };
  const file = findExecutable(word, lookup);
  if (!file) {
    throw missingTool(
      `${word}, the debugger declared as "${name}", was not found. ${install ? `Run: ${install}` : 'Install it, or correct its "command".'}`,
    );
  }
  const besideSocket = inheritsStdio ? 'program' : 'none';
  const stdio = transport === 'stdio' ? 'dap' : besideSocket;
  const { stdin, stdout } = await host.spawnDebugger({ file, args, ...lookup }, stdio);
  if (transport === 'stdio') {
    if (!stdin || !stdout) throw debuggerError(`${word} was started without pipes.`);
    return { input: stdout, output: stdin };
  }
  const address = port === undefined ? { path: socket } : { host: LOOPBACK, port };
  const connection = await host.expect(dialWhenListening(address, host.signal), `${word} did not listen`);
  return { input: connection, output: connection };
}
