// One tool call from a shell: finds or starts the project's background server, and prints its reply.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { died } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import { byDeadline, within } from '../../support/deadline.js';
import { distPath } from '../../support/paths.js';
import { readSettings } from '../settings.js';
import { Address, enterSocketFolder, projectOf } from './address.js';
import { dial } from './endpoint.js';
import { ownVariables, thisBuild, type Channel, type Greeting, type Request, type Response } from './wire.js';

/** For a server to start, to greet or to exit. None of these runs the user's code. */
const SERVER_MS = 30_000;
/** Each failed attempt follows a server's exit, or its replacement. */
const ATTEMPTS = 5;
/** Read at each call, and not at the server's start. */
const PER_CALL = new Set(['BREAKWATER_MAX_WAIT_MS']);

type Connection = Channel<Greeting | Response, Request>;

/** Resolves with the exit code. */
export async function callFromShell(
  tool: string,
  args: Record<string, unknown>,
  json: boolean,
): Promise<number> {
  const cwd = process.cwd();
  const env = { ...process.env } as Environment;
  enterSocketFolder(readSettings(env, note).stateDir);
  const connection = await reachServer(cwd);
  connection.send({ tool, arguments: args, cwd, env });
  const response = await connection.receive<Response>();
  if (!response)
    throw died('The background server ended during the call, and its debug sessions with it. Start anew.');
  const { text, data, isError, last } = response;
  process.stdout.write(`${json ? JSON.stringify(data ?? { error: text }) : text}\n`);
  if (last) await within(connection.receive(), SERVER_MS);
  connection.socket.destroy();
  return isError ? 1 : 0;
}

function note(text: string): void {
  process.stderr.write(`note: ${text}\n`);
}

async function reachServer(cwd: string): Promise<Connection> {
  const project = projectOf(cwd);
  const address = new Address(project);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const number = address.current;
    const met = await byDeadline(meet(address.socket(number)), SERVER_MS, () =>
      died(`The background server does not answer. End the process "breakwater shell-server ${project}".`),
    );
    if (met?.greeting.build === thisBuild()) {
      noteOtherSettings(met.greeting);
      return met.connection;
    }
    if (met) {
      note(
        'The background server was of another version. It was replaced, and its debug sessions were closed.',
      );
      met.connection.send({ stop: true });
      await within(met.connection.receive(), SERVER_MS);
    } else if (address.current === number) {
      const why = address.takeNote();
      if (why) note(why);
      else if (number > 0) note('The background server had died, so its debug sessions are gone.');
      await startServer(cwd, project, number + 1);
    }
  }
  throw died('The background server keeps exiting. `breakwater doctor` checks the installation.');
}

/** Undefined if no server is there. */
async function meet(socket: string): Promise<{ connection: Connection; greeting: Greeting } | undefined> {
  const connection: Connection | undefined = await dial(socket);
  const greeting = await connection?.receive<Greeting>();
  return connection && greeting && { connection, greeting };
}

function noteOtherSettings({ variables }: Greeting): void {
  const differing = Object.entries(ownVariables())
    .filter(([name, value]) => !PER_CALL.has(name) && variables[name] !== value)
    .map(([name]) => name);
  if (differing.length > 0)
    note(
      `The background server started without this ${differing.join(' and ')}. \`breakwater close all\` ends it.`,
    );
}

/** Resolves once it listens, or has left the socket to another. */
async function startServer(cwd: string, project: string, number: number): Promise<void> {
  const server = spawn(
    process.execPath,
    [distPath('breakwater.cjs'), 'shell-server', project, String(number)],
    {
      cwd,
      // These are for the program. Python's launcher takes an environment that the server has too for the host's.
      env: { ...process.env, NODE_OPTIONS: undefined, VIRTUAL_ENV: undefined, CONDA_PREFIX: undefined },
      detached: true,
      windowsHide: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    },
  );
  let said = '';
  server.stderr.on('data', (chunk: Buffer) => (said += chunk.toString()));
  const listening = once(server.stdout, 'data').then(() => true);
  const beaten = once(server, 'close').then(([code]) => code === 0);
  const started = await within(Promise.race([listening, beaten]), SERVER_MS);
  server.stdout.destroy();
  server.stderr.destroy();
  server.unref();
  if (started === true) return;
  server.kill();
  throw died(
    `The background server did not start. ${said.trim() || '`breakwater doctor` checks the installation.'}`,
  );
}
