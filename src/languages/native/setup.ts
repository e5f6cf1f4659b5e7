import type { Exit } from '../../protocol/results.js';
import type { Invocation } from '../language.js';
import type { Sources } from './frames.js';
import type { ConnectionSetup } from './debugger-connection.js';
import type { NativeOptions } from './options.js';

/** A process that a wrapper has started, and that waits in the exec hook. */
export interface JoinTarget {
  kind: 'join';
  pid: number;
  start: string;
  /** It is still a shell, which will execute the program. */
  execs: boolean;
  stopOnEntry: boolean;
  /** Ends its wait. */
  release(): void;
}

export type Target =
  | ({ kind: 'launch'; stopOnEntry: boolean } & Invocation)
  | JoinTarget
  | { kind: 'attach'; pid: number }
  | { kind: 'core'; core: string };

export interface DriverSetup extends ConnectionSetup {
  target: Target;
  sources: Sources;
  record: NativeOptions['record'];
  exited: (exit: Exit) => void;
}
