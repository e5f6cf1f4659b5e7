// An MCP host that keeps hold of its server's process and pipes, so that it can mistreat them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { Duplex } from 'node:stream';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Sessions } from '../../../src/protocol/results.js';
import { BIN } from '../environment.js';
import { PATIENT_MS, toolsOf } from '../server.js';
import { sight, treeOf } from './census.js';

export interface HostOptions {
  env?: Record<string, string | undefined>;
  /** Puts a parent between host and server, as npx does. */
  launcher?: boolean;
  /** Another copy of the server, and the user to run it as. */
  bin?: string;
  uid?: number;
}

export async function startHost(
  logFile: string,
  env: Record<string, string>,
  { launcher, bin = BIN, uid }: HostOptions,
) {
  const command = [
    process.execPath,
    bin,
    'stdio',
    '--structured',
    '--log-file',
    logFile,
    '--log-level',
    'debug',
  ];
  // Node closes a child's stdin when the child exits. Descriptor 3 stays open, as a real host's pipe does.
  const script = launcher ? '"$@" <&3 3<&-; exit' : 'exec "$@" <&3 3<&-';
  const child = spawn('sh', ['-c', script, 'sh', ...command], {
    env,
    cwd: '/',
    uid,
    gid: uid,
    // Its own process group, so that a test can kill that.
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  const [input, output] = [child.stdio[3] as Duplex, child.stdout!];
  input.on('error', () => undefined);
  let stderr = '';
  child.stderr!.on('data', (chunk) => (stderr = (stderr + chunk).slice(-2000)));

  const client = new Client({ name: 'breakwater-tests', version: '0' });
  output.on('close', () => void client.close());
  const exited = once(child, 'exit') as Promise<[code: number | null, signal: string | null]>;
  // This transport speaks MCP over any two streams, whichever side it is on.
  await client.connect(new StdioServerTransport(output, input), { timeout: PATIENT_MS }).catch((error) => {
    throw new Error(`The server did not start (${error}): ${stderr}`);
  });
  const tools = toolsOf(client);
  const log = () => readFileSync(logFile, 'utf8');

  return {
    ...tools,
    child,
    exited,
    server: launcher ? treeOf(child.pid!)[1]! : sight(child.pid!)!,
    log,
    timesLogged: (text: string) => log().split(text).length - 1,
    sessions: async () => (await tools.call<Sessions>('sessions')).data,
    closeStdin: () => void input.end(),
    closeAllPipes: () => [output, child.stderr!, input].forEach((pipe) => pipe.destroy()),
  };
}

export type Host = Awaited<ReturnType<typeof startHost>>;
