import type { Exit } from '../../protocol/results.js';
import type { Invocation } from '../language.js';
import type { Sources } from './frames.js';
import type { ConnectionSetup } from './debugger-connection.js';
import type { NativeOptions } from './options.js';

export type Target =
  | ({ kind: 'launch'; stopOnEntry: boolean } & Invocation)
  | { kind: 'attach'; pid: number }
  | { kind: 'core'; core: string };

export interface DriverSetup extends ConnectionSetup {
  target: Target;
  sources: Sources;
  record: NativeOptions['record'];
  /** Resolves once any program that follows this one is under way. */
  exited(exit: Exit): void | Promise<void>;
}
