// Gives a worker of the broken copy a job that cannot start, then stops it.
import { once } from 'node:events';
import path from 'node:path';
import { createContainment, ProxyManager } from './broken/index.js';

const cwd = import.meta.dirname;
const stateDir = path.join(cwd, 'broken/state');
const log = { error: console.error, warn: console.error, info() {}, debug() {} };

const containment = createContainment({ stateDir, log });
const proxy = new ProxyManager({ id: 'w1', containment, log, killGraceMs: 1000 });
proxy.on('event', ({ event, ending }) => event === 'ended' && proxy.emit('done', ending));
proxy.start({
  target: { kind: 'attach', core: 'missing.core' },
  cwd,
  env: {},
  breakpoints: [],
  exceptions: 'uncaught',
  show: [],
  settings: { cacheDir: stateDir, privacy: true, startTimeoutMs: 120_000 },
});

const [ending] = await once(proxy, 'done');
console.log(`the worker says: ${ending.cause}`);
await proxy.stop();
await containment.close();
console.log('all gone');
