// Runs first in every Node process of a launched command, and holds it until its breakpoints are set.
import type inspector from 'node:inspector';
import path from 'node:path';
import { isMainThread, Worker } from 'node:worker_threads';
import { realPath } from '../../../support/paths.js';
import { isInspectFlag } from '../node-arguments.js';
import { builtin } from './builtin.js';
import { followChildren } from './children.js';
import { isFrontEnd, isPackageManager } from './front-ends.js';
import { reportNotDebugged, unsupportedRuntime } from './not-debugged.js';
import { writeOutputAtOnce } from './output.js';
import { raise, READY, RELEASED } from './signals.js';
import { SOCKET_VARIABLE } from './variables.js';

const TAKES_INSPECT_FLAGS = /[\\/]node_modules[\\/](vitest|mocha|jest|jest-cli|tsx|nodemon)[\\/]/;
const PRELOAD = path.join(import.meta.dirname, 'node-preload.cjs');
const SLICE_MS = 1;
const START_TIMEOUT_MS = 120_000;

function startRelay(socket: string): Int32Array {
  const signals = new Int32Array(new SharedArrayBuffer(8));
  const options = { workerData: { socket, signals }, execArgv: [], env: {}, stdout: true, stderr: true };
  new Worker(path.join(import.meta.dirname, 'node-relay.cjs'), options).unref();
  return signals;
}

/** Done while the relay's thread starts. V8 hashes every script for its first debugger, and keeps the hashes. */
function warmUp(): void {
  builtin('node:v8');
  const session = new (builtin('node:inspector') as typeof inspector).Session();
  session.connect();
  session.post('Debugger.enable');
  session.disconnect();
}

/** The inspector's requests arrive as interrupts. A wait serves them, but not one that came just before it began. */
function waitForRelease(signals: Int32Array): void {
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (Atomics.wait(signals, RELEASED, 0, SLICE_MS) === 'timed-out' && Date.now() < deadline);
}

function join(socket: string): void {
  const script = realPath(process.argv[1] ?? '');
  const runsScripts = isPackageManager(script);
  const debugged = !isFrontEnd(script);
  const signals = debugged ? startRelay(socket) : undefined;
  if (TAKES_INSPECT_FLAGS.test(script)) process.argv = process.argv.filter((word) => !isInspectFlag(word));
  followChildren(PRELOAD, socket, runsScripts);
  writeOutputAtOnce(socket);
  if (!signals) return;
  warmUp();
  raise(signals, READY);
  waitForRelease(signals);
}

function start(socket: string): void {
  // Both read NODE_OPTIONS, and neither has the inspector that the relay needs.
  if (process.versions.deno) return reportNotDebugged(socket, unsupportedRuntime('Deno'));
  if (process.versions.bun) return reportNotDebugged(socket, unsupportedRuntime('Bun'));
  try {
    join(socket);
  } catch (error) {
    // Threads are forbidden under `--permission`, for one.
    reportNotDebugged(
      socket,
      `Node process ${process.pid} ran without the debugger: ${String(error).split('\n')[0] ?? ''}`,
    );
  }
}

try {
  const socket = process.env[SOCKET_VARIABLE];
  if (socket && isMainThread) start(socket);
  // A worker thread joins through its process.
  else if (socket) followChildren(PRELOAD, socket, false);
} catch {
  // Deno lets a program read its environment only with --allow-env.
}
