import path from 'node:path';
import { badInput } from '../../protocol/errors.js';
import { realPath } from '../../support/paths.js';

export interface JavaOptions {
  /** Folders to search for sources, beside the project. */
  sourcePaths: string[];
  /** The `java` that runs the debugger. */
  debuggerJava?: string;
}

export function readOptions(options: Record<string, unknown>, root: string): JavaOptions {
  const { sourcePaths = [], debuggerJava, ...rest } = options;
  const [unknown] = Object.keys(rest);
  if (unknown !== undefined) {
    throw badInput(`Java has no adapter option "${unknown}". It has sourcePaths and debuggerJava.`);
  }
  const resolve = (value: unknown): string => {
    if (typeof value === 'string') return realPath(path.resolve(root, value));
    throw badInput(`Java's adapter options take paths, not ${JSON.stringify(value)}.`);
  };
  return {
    sourcePaths: [sourcePaths].flat().map(resolve),
    debuggerJava: debuggerJava === undefined ? undefined : resolve(debuggerJava),
  };
}
