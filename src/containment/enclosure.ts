import type { Environment, ProcessRole } from '../protocol/messages.js';
import type { Reaped, State } from '../protocol/results.js';

export interface CommandLine {
  file: string;
  args: string[];
  env: Environment;
}

export interface Sweep {
  /** What outlived the program and was ended: not the worker, the debugger or the program itself. */
  reaped: Reaped[];
  /** Ours, and still alive. */
  survivors: number[];
  /** Why other processes may be left, which could not be looked for or proven ours. */
  unverified?: string;
}

export interface EnclosureFacts {
  session?: string;
  language?: string;
  /** Already masked. */
  command?: string;
  state?: State;
  keepChildren?: boolean;
}

/** One worker and all that it starts. */
export interface Enclosure {
  /** A private folder with a short path, for sockets and build products. It goes with the enclosure. */
  readonly scratch: string;
  /** The variables that every process inside must carry. */
  readonly marks: Environment;
  /** Set while its record cannot be saved, without which nobody can reap for a server that was killed. */
  readonly warning?: string;
  /** The worker's command, changed so that the worker and its descendants are marked. Its pid is the worker's. */
  wrap(command: CommandLine): CommandLine;
  /** Records a process, in the background. `hasExited` guards a child of the caller's against a recycled pid. */
  track(role: ProcessRole | 'worker', pid: number, hasExited?: () => boolean): void;
  /**
   * Notes the processes inside while their parents live, for `reap` to end later, and gives the program's
   * family. Returns nothing where the marks give every orphan away. Rejects if they cannot be listed.
   */
  survey?(): Promise<number[]> | undefined;
  /** Adds to the record on disk. */
  describe(facts: EnclosureFacts): void;
  /** Ends all that is proven ours and not kept. Bounded, never rejects, and may be repeated. */
  reap(): Promise<Sweep>;
  /** Ends the attached program, if it is still the process that was tracked. */
  endAttached(): Promise<Sweep>;
  /** Nothing is left: removes the scratch folder and closes the record. */
  release(): void;
}

export interface Containment {
  enclose(): Enclosure;
  /** For the server's own exit, after its enclosures were released. Bounded. */
  close(): Promise<void>;
}
