import path from 'node:path';
import { isWindows } from '../../../platform/name.js';
import { pathOfAddress } from '../../../platform/pipe-names.js';

/** Names the socket on which the debug session waits for Node processes. */
export const SOCKET_VARIABLE = 'BREAKWATER_NODE_SOCKET';
/** The folder, beside that socket, of the `node` that stands first on PATH. */
export const SHIM_FOLDER = 'breakwater-node';

export type Variables = Record<string, string | undefined>;

/** The files through which a preload and its debug session tell each other things without a connection. */
export function sessionFile(socket: string, name: 'output' | 'not-debugged'): string {
  return `${pathOfAddress(socket)}.${name}`;
}

export function requireOption(preload: string): string {
  return `--require "${preload.replace(/["\\]/g, '\\$&')}"`;
}

/**
 * The variables that make a Node process started with `env` join the debug session. The recorder has a `variable` of
 * its own, and its request's file stands for the socket.
 */
export function joiningVariables(
  env: Variables,
  preload: string,
  socket: string,
  variable = SOCKET_VARIABLE,
): Record<string, string> {
  const option = requireOption(preload);
  const others = (env.NODE_OPTIONS ?? '')
    .replace(option, '')
    .replace(/(^|\s)--inspect(-brk|-wait)?(=\S*)?(?=\s|$)/g, '');
  return { NODE_OPTIONS: `${option} ${others.trim()}`.trim(), [variable]: socket };
}

export function pathWithShim(searchPath: string, socket: string): string {
  if (isWindows) return searchPath;
  const shim = path.join(path.dirname(socket), SHIM_FOLDER);
  return [shim, ...searchPath.split(path.delimiter).filter((folder) => folder !== shim)].join(path.delimiter);
}
