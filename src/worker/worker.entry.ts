// What the server forks: runs the worker's bundles.
import type { ParentMessage } from '../protocol/messages.js';
import { CachedBundles } from '../support/code-cache.js';

const bundles = new CachedBundles(import.meta.dirname);
bundles.require('./worker-main.cjs');

const core = bundles.count;
let requests = 0;
process.on('message', ({ kind }: ParentMessage) => (requests += Number(kind === 'request')));
// A spare that never loaded a language has run too little to be worth a cache.
process.on('exit', (code) => code === 0 && bundles.count > core && bundles.save(requests));
