import { appendFileSync } from 'node:fs';
import { sessionFile } from './variables.js';

/** A child that is not Node, and may start one. It is told as a line of JSON. */
export interface OtherCommand {
  argv: string[];
  cwd: string;
  /** In its NODE_OPTIONS. */
  hasPreload: boolean;
  /** On its PATH. */
  hasShim: boolean;
}

/** Tells the debug session of a process that will not join it. A file, since the process may end at once. */
export function reportNotDebugged(socket: string, why: string): void {
  try {
    appendFileSync(sessionFile(socket, 'not-debugged'), `${why}\n`);
  } catch {
    // The debug session is over, or this process may not write.
  }
}

export function unsupportedRuntime(name: string): string {
  return `${name} is not supported, and ran without the debugger; run that code with Node to debug it`;
}
