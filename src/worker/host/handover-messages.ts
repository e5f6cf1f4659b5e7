// What the worker and a handover process tell each other, as one JSON object a line.
import type { Invocation, SpawnSpec } from '../../languages/language.js';

/** One of the handover's own descriptors, or a connection to this socket of the worker. */
export type HandoverStream = number | 'ignore' | { socket: string };

export interface Hello extends Invocation {
  kind: 'hello';
  /** The command's number in its line. */
  command: number;
  pid: number;
}

export type FromHandover =
  | Hello
  | { kind: 'started'; id: number; pid: number }
  | { kind: 'failed'; id: number; message: string }
  | { kind: 'exited'; id: number; code: number | null; signal: NodeJS.Signals | null }
  | { kind: 'signalled'; signal: NodeJS.Signals };

export type ToHandover =
  | { kind: 'spawn'; id: number; spec: SpawnSpec & { detached?: boolean }; stdio: HandoverStream[] }
  | { kind: 'kill'; id: number; signal: NodeJS.Signals }
  | { kind: 'exit'; code: number };
