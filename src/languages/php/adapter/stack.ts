import { fileURLToPath } from 'node:url';
import type { DbgpConnection } from './connection.js';

export interface Location {
  name: string;
  file: string;
  line: number;
}

/** A path for a file; other addresses, such as those of evaluated code, stay as they are. */
export function fileOf(uri = ''): string {
  return uri.startsWith('file:///') ? fileURLToPath(uri) : uri;
}

/** The whole stack, innermost first, or only the frame at `level`. */
export async function readStack(dbgp: DbgpConnection, level?: number): Promise<Location[]> {
  const { stack = [] } = await dbgp.send('stack_get', level === undefined ? {} : { d: level });
  return stack.map(({ attributes: { where = '', filename, lineno } }) => ({
    name: where.replace(/\{closure:.*\}/, '{closure}'),
    file: fileOf(filename),
    line: Number(lineno),
  }));
}
