// What the server forks: runs the worker's bundles.
import { CachedBundles } from '../support/code-cache.js';

const bundles = new CachedBundles(import.meta.dirname, 'worker');
bundles.require('./worker-main.cjs');

const core = bundles.count;
// A spare that never loaded a language has run too little to be worth a cache.
process.on('exit', (code) => code === 0 && bundles.count > core && bundles.save());
