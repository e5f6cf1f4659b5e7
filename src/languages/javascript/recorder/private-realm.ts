// The recorder runs in a realm of its own. Tests replace `Date.now`, spy on `JSON.stringify` and put accessors on
// `Array.prototype`, and the recorder must neither notice nor be noticed.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import vm from 'node:vm';

// Taken now, before the recorder replaces it.
const { compileFunction } = vm;

/** Runs one of our bundles in a new realm, and gives its exports. */
export function loadPrivately(bundle: string): unknown {
  const filename = path.join(import.meta.dirname, bundle);
  // Without a sandbox object, globals are as quick to reach as in the main realm.
  const ordinary = (vm as Partial<typeof vm>).constants?.DONT_CONTEXTIFY;
  const realm = Object.assign(vm.createContext(ordinary), { process, Buffer, URL, TextDecoder });
  const parameters = ['exports', 'require', '__filename', '__dirname'];
  const run = compileFunction(readFileSync(filename, 'utf8'), parameters, {
    filename,
    parsingContext: realm,
  });
  const exports = vm.runInContext('({})', realm) as object;
  Reflect.apply(run, undefined, [exports, createRequire(filename), filename, import.meta.dirname]);
  return exports;
}
