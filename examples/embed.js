// Drives one worker without MCP: prints `subtotal` at each turn of cart.js's loop.
import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createContainment, ProxyManager } from 'breakwater';

const cwd = realpathSync(import.meta.dirname);
const stateDir = process.env.BREAKWATER_HOME ?? path.join(os.homedir(), '.cache', 'breakwater-example');
const log = { error: console.error, warn: console.error, info() {}, debug() {} };

const containment = createContainment({ stateDir, log });
const proxy = new ProxyManager({ id: 'w1', containment, log });
proxy.on('event', (event) => {
  if (event.event === 'ended') proxy.emit('done', event.ending);
  if (event.event !== 'stopped') return;
  console.log(event.snapshot.locals.find(({ name }) => name === 'subtotal').value);
  proxy.request('resume', { motion: 'continue' }).catch(() => proxy.stop());
});
proxy.start({
  target: { kind: 'launch', command: 'node cart.js' },
  cwd,
  env: process.env,
  breakpoints: [{ place: { kind: 'line', file: path.join(cwd, 'cart.js'), line: 5 }, probe: { id: 1, stops: true } }],
  exceptions: 'uncaught',
  show: [],
  settings: { cacheDir: path.join(stateDir, 'cache'), privacy: false, startTimeoutMs: 120_000 },
});

const [ending] = await once(proxy, 'done');
await proxy.stop();
await containment.close();
console.log(ending.cause);
