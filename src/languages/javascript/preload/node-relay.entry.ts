// A thread beside the program's main one that carries its inspector session over a Unix socket, a message a line.
// Node's own way needs a TCP port, which any local user could reach, and stalls 40 ms on most messages.
import { Session, type Debugger } from 'node:inspector';
import { connect } from 'node:net';
import { workerData } from 'node:worker_threads';
import type { Paused } from '../adapter/stacks.js';
import { onLines } from '../../../support/lines.js';
import { ReadAhead } from './read-ahead.js';
import { raise, READY, RELEASED } from './signals.js';

const READY_MS = 30_000;

interface Request {
  id: number;
  method: string;
  params: object;
}

const { socket: address, signals } = workerData as { socket: string; signals: Int32Array };
const session = new Session();
const socket = connect(address);
const readAhead = new ReadAhead();
/** The adapter's own count upwards. */
let ownId = 0;
let paused = false;
let withheld = '';

/** A message that `canWait` goes out with the next that cannot. */
function send(message: object, canWait = false): void {
  withheld += `${JSON.stringify(message)}\n`;
  if (canWait) return;
  socket.write(withheld);
  withheld = '';
}

function release(): void {
  raise(signals, RELEASED);
}

function forward({ id, method, params }: Request): void {
  const isStep = method.startsWith('Debugger.step');
  if (isStep) readAhead.sawStep(params);
  if (method === 'Debugger.disable') {
    // The thread runs on at once. If it then exits with the session still there, Node says so on stderr.
    paused = false;
    session.disconnect();
    socket.end();
  }
  if (socket.writableEnded) return;
  session.post(method, params, (error, result) => {
    if (method === 'Runtime.runIfWaitingForDebugger') release();
    send(
      error
        ? { id, error: { message: error.message.replace(/^Inspector error -?\d+: /, '') } }
        : { id, result },
      // Nothing waits for a step's answer, and its pause is about to follow.
      isStep,
    );
  });
}

function onPaused(pause: Paused): void {
  paused = true;
  const params = readAhead.at(pause);
  if (!params) return;
  pause.localsId = --ownId;
  forward({ id: ownId, method: 'Runtime.callFunctionOn', params });
}

// Node aborts if the main thread answers a thread that has ended, so this one lasts as long as the process.
setInterval(() => undefined, 2 ** 30);

session.on('inspectorNotification', (message) => {
  if (message.method === 'Debugger.paused') onPaused(message.params as Paused);
  if (message.method === 'Runtime.bindingCalled') readAhead.cancel();
  if (message.method === 'Debugger.resumed') return void (paused = false);
  if (message.method !== 'Debugger.scriptParsed') return send(message);
  // Each evaluation is a script without a name. Node's own come by the hundred, and matter only at a pause.
  const script = message.params as Debugger.ScriptParsedEventDataType;
  readAhead.sawScript(script);
  if (script.url) send(message, script.url.startsWith('node:'));
});
socket.on('connect', () => {
  Atomics.wait(signals, READY, 0, READY_MS);
  session.connectToMainThread();
});
onLines(socket, (line) => forward(JSON.parse(line) as Request));
socket.on('error', release).on('close', () => {
  // The debugger died while the program was paused. What it was kept from doing must not happen now.
  if (paused) process.kill(process.pid, 'SIGKILL');
  session.disconnect();
  release();
});
