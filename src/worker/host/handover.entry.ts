// The shell runs this in a command's place, so it has that command's words, variables, pipes and redirections.
// It tells them to the worker, starts what the worker asks for, and exits with the command's status.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { isatty } from 'node:tty';
import spawn from 'cross-spawn';
import { ignore } from '../../support/async.js';
import { mergeVariables } from '../../support/environment.js';
import { onLines } from '../../support/lines.js';
import type { FromHandover, HandoverStream, ToHandover } from './handover-messages.js';

/** If the worker dies, the rest of the line must not run. The reaper comes long before this. */
const LINGER_MS = 30_000;

const [address = '', descriptors = '', nodeOptions = '', command = '', program = '', ...args] =
  process.argv.slice(2);
const worker = connect(address).on('error', ignore);
const children = new Map<number, ChildProcess>();

function send(message: FromHandover): void {
  worker.write(`${JSON.stringify(message)}\n`);
}

async function open(stream: HandoverStream): Promise<number | 'ignore' | Socket> {
  if (typeof stream !== 'object') return stream;
  const socket = connect(stream.socket);
  await once(socket, 'connect');
  return socket;
}

async function start({ id, spec, stdio: wanted }: Extract<ToHandover, { kind: 'spawn' }>): Promise<void> {
  const stdio = await Promise.all(wanted.map(open));
  // Those of `3>file` and `<(command)` keep their numbers.
  const inherited = descriptors.split(' ').map(Number);
  for (let next = stdio.length; next <= Math.max(...inherited); next++)
    stdio.push(inherited.includes(next) ? next : 'ignore');
  const { file, args, ...options } = spec;
  const child = spawn(file, args, { ...options, stdio, windowsHide: true });
  for (const stream of stdio) if (typeof stream === 'object') stream.destroy();
  if (child.pid === undefined) await once(child, 'spawn');
  children.set(id, child.on('error', ignore));
  child.once('exit', (code, signal) => send({ kind: 'exited', id, code, signal }));
  send({ kind: 'started', id, pid: child.pid as number });
}

onLines(worker, (line) => {
  const message = JSON.parse(line) as ToHandover;
  if (message.kind === 'exit') process.exit(message.code);
  else if (message.kind === 'kill') children.get(message.id)?.kill(message.signal);
  else
    start(message).catch((error: unknown) =>
      send({ kind: 'failed', id: message.id, message: String(error) }),
    );
});

// `kill $!` names this process. A terminal sends SIGINT to the program too.
const signals: NodeJS.Signals[] = ['SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2'];
if (![0, 1, 2].some(isatty)) signals.push('SIGINT');
process.on('SIGINT', ignore);
for (const signal of signals) process.on(signal, () => send({ kind: 'signalled', signal }));

worker.once('close', () => {
  for (const signal of signals) process.removeAllListeners(signal);
  setTimeout(() => process.exit(1), LINGER_MS);
});

// The shell's `_` names this Node.
const env = mergeVariables(process.env, { _: null });
if (nodeOptions) env.NODE_OPTIONS = nodeOptions.slice('='.length);
send({
  kind: 'hello',
  command: Number(command),
  pid: process.pid,
  argv: [program, ...args],
  cwd: process.cwd(),
  env,
});
