// Runs the relay's server or its worker from V8's code cache, as Breakwater runs its own.
import { CachedBundles } from '../../src/support/code-cache.js';

const bundles = new CachedBundles(import.meta.dirname);
let requests = 0;
process.on('message', () => requests++);
process.on('exit', () => bundles.save(requests));
bundles.require(process.send ? './worker.cjs' : './server.cjs');
