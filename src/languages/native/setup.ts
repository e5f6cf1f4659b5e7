import type { Exit } from '../../protocol/results.js';
import type { Invocation } from '../language.js';
import type { Sources } from './frames.js';
import type { ConnectionSetup } from './debugger-connection.js';
import type { NativeOptions } from './options.js';

/** Reading a large program's symbols takes its time, which the caller's own timeout reports on. */
export const LOAD_TIMEOUT_MS = 600_000;

export type Target =
  | ({ kind: 'launch'; stopOnEntry: boolean } & Invocation)
  | { kind: 'attach'; pid: number }
  | { kind: 'core'; core: string };

export interface DriverSetup extends ConnectionSetup {
  target: Target;
  sources: Sources;
  record: NativeOptions['record'];
  exited(exit: Exit): void;
}
