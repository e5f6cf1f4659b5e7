#!/usr/bin/env node
// The executable: runs the server's bundles.
import { CachedBundles } from '../support/code-cache.js';

/** By then the code of a start has been compiled, and so is in the cache. */
const SAVE_AFTER_MS = 2000;

const bundles = new CachedBundles(import.meta.dirname, 'server');
// A cache made by `--help` would lack most of what a server runs.
if (/^(stdio$|http$|shell-server$|--(?!help|version)|$)/.test(process.argv[2] ?? '')) {
  setTimeout(() => bundles.save(), SAVE_AFTER_MS).unref();
  process.on('exit', () => bundles.save());
}
bundles.require('./server-main.cjs');
