// What the stand-in and the worker say to each other, one JSON object a line.
import type { Environment } from '../../../protocol/messages.js';
import type { Exit } from '../../../protocol/results.js';
import type { SpawnSpec } from '../../language.js';

/** The first message. `argv` is the program, or the go tool, and its arguments. */
export interface Hello {
  role: 'go' | 'program';
  argv: [string, ...string[]];
  cwd: string;
  env: Environment;
}

export type FromStandIn =
  | { kind: 'hello'; hello: Hello }
  | { kind: 'delveStarted'; pid: number }
  | { kind: 'delveExited'; exit: Exit }
  | { kind: 'signal'; signal: NodeJS.Signals };

export type ToStandIn =
  /** The shell's words for the go command to run. */
  { kind: 'words'; text: string } | { kind: 'startDelve'; spec: SpawnSpec } | { kind: 'exit'; exit: Exit };
