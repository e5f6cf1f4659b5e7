// A preload whose thread relays the main thread's inspector to a Unix socket. Node's WebSocket stalls each step.
/* global process, __filename */
const { isMainThread, Worker, workerData } = require('node:worker_threads');

if (isMainThread) {
  const released = new Int32Array(new SharedArrayBuffer(4));
  new Worker(__filename, { workerData: released, execArgv: [] }).unref();
  while (Atomics.wait(released, 0, 0, 2) === 'timed-out');
} else {
  const session = new (require('node:inspector').Session)();
  const socket = require('node:net').connect(process.env.FLOOR_SOCKET);
  const send = (message) => socket.write(`${JSON.stringify(message)}\n`);
  session.connectToMainThread();
  session.on('Debugger.paused', send);
  require('node:readline')
    .createInterface({ input: socket })
    .on('line', (line) => {
      const { id, method, params } = JSON.parse(line);
      if (method === 'release') {
        Atomics.store(workerData, 0, 1);
        Atomics.notify(workerData, 0);
      } else session.post(method, params, (error, result) => send({ id, result, error: error?.message }));
    });
}
