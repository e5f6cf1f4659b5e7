import { createRequire } from 'node:module';

/** Loads one of Node's modules now, rather than as the preload starts, when it would hold up the relay's thread. */
export function builtin(name: string): unknown {
  return createRequire(process.execPath)(name);
}
