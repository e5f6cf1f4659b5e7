// A thread beside the program's main one that carries its inspector session over a Unix socket, a message a line.
// Node's own way needs a TCP port, which any local user could reach, and stalls 40 ms on most messages.
import { Session, type Debugger } from 'node:inspector';
import { connect } from 'node:net';
import { workerData } from 'node:worker_threads';
import { onLines } from '../../../support/lines.js';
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
    );
  });
}

// Node aborts if the main thread answers a thread that has ended, so this one lasts as long as the process.
setInterval(() => undefined, 2 ** 30);

session.on('inspectorNotification', (message) => {
  if (message.method === 'Debugger.paused') paused = true;
  if (message.method === 'Debugger.resumed') return void (paused = false);
  if (message.method !== 'Debugger.scriptParsed') return send(message);
  // Each evaluation is a script without a name. Node's own come by the hundred, and matter only at a pause.
  const script = message.params as Debugger.ScriptParsedEventDataType;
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
