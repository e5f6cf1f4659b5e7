// Runs in the place of a Go program that a wrapper starts. Delve cannot attach before a program's first line, so this
// starts Delve with the program's own stdio, passes signals on, and ends as the program does.
import { spawn, type ChildProcess } from 'node:child_process';
import { connect } from 'node:net';
import { exitFrom } from '../../../protocol/exit.js';
import type { Environment } from '../../../protocol/messages.js';
import type { Exit } from '../../../protocol/results.js';
import { ignore } from '../../../support/async.js';
import { onLines } from '../../../support/lines.js';
import type { SpawnSpec } from '../../language.js';
import type { FromStandIn, Hello, ToStandIn } from './messages.js';

const PASSED_ON = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2', 'SIGALRM'] as const;

// NODE_OPTIONS comes as an argument, since it is for the program and not for this Node.
const [address = '', role, nodeOptions, ...argv] = process.argv.slice(2);
const socket = connect(address).on('error', ignore);
let delve: ChildProcess | undefined;

function send(message: FromStandIn): void {
  socket.write(`${JSON.stringify(message)}\n`);
}

function startDelve({ file, args, cwd, env }: SpawnSpec): void {
  delve = spawn(file, args, { cwd, env, stdio: 'inherit' });
  delve.on('spawn', () => send({ kind: 'delveStarted', pid: delve?.pid ?? 0 }));
  delve.on('error', () => send({ kind: 'delveExited', exit: {} }));
  delve.on('exit', (code, signal) => send({ kind: 'delveExited', exit: exitFrom(code, signal) }));
}

function endAs({ code, signal = 'SIGKILL' }: Exit): void {
  const end = (): void => {
    if (code !== undefined) process.exit(code);
    // Node ignores SIGPIPE and handles SIGUSR1. Taking the last listener off restores a signal's default action.
    if (signal !== 'SIGKILL') process.on(signal as NodeJS.Signals, ignore).removeAllListeners(signal);
    process.kill(process.pid, signal);
  };
  if (delve?.kill('SIGKILL')) delve.once('exit', end);
  else end();
}

if (role === 'program')
  for (const signal of PASSED_ON) process.on(signal, () => send({ kind: 'signal', signal }));
let isAnswered = false;
onLines(socket, (line) => {
  const message = JSON.parse(line) as ToStandIn;
  if (message.kind === 'startDelve') return startDelve(message.spec);
  isAnswered = true;
  if (message.kind === 'exit') endAs(message.exit);
  else process.stdout.write(message.text, () => process.exit(0));
});
socket.on('close', () => {
  if (!isAnswered) endAs({});
});
const env = { ...process.env, NODE_OPTIONS: nodeOptions || undefined } as Environment;
send({ kind: 'hello', hello: { role, argv, cwd: process.cwd(), env } as Hello });
