// What `explain` and `history` return. These names are public: add to them, never rename or drop one.
import type { Report } from './results.js';

/** One run of a line. */
export interface Pass {
  call: number;
  file: string;
  line: number;
  /** The values that it read. */
  read?: Record<string, string>;
  /** What running it changed. */
  changed?: Record<string, string>;
  /** An exception that reached it. */
  raised?: string;
}

export interface Call {
  call: number;
  parent?: number;
  function: string;
  file: string;
  /** The line of its `def` or `function`. */
  line: number;
  arguments: Record<string, string>;
  returned?: string;
  threw?: string;
  /** It was still running at the failure, where the recording ends. */
  unfinished?: boolean;
  /** The line from which it returned or threw. */
  exitLine?: number;
  /** What it yielded: the first few values, and how many in all. */
  yielded?: { values: string[]; count: number };
  /** What it last wrote to attributes, entries and outer variables. */
  changed?: Record<string, string>;
  /** When the call is opened: unfolded, and paged. */
  steps?: Pass[];
}

export interface Hop {
  call: number;
  function: string;
  file: string;
  line: number;
  /** Absent for a call's result. */
  name?: string;
  value: string;
  /** `earlier`: the value was only read here. No recorded line wrote it. */
  how: 'assigned' | 'argument' | 'passed' | 'returned' | 'yielded' | 'changed' | 'earlier';
}

export interface Suspect {
  function: string;
  file: string;
  line: number;
  call?: number;
  why: string;
}

export interface Failure {
  test?: string;
  file?: string;
  line?: number;
  exception?: { type: string; message: string; expected?: string; actual?: string; details?: string };
}

export interface Explanation extends Pick<
  Report,
  'session' | 'state' | 'exit' | 'runs' | 'reason' | 'output' | 'reaped' | 'notes'
> {
  failure?: Failure;
  tests?: { passed: number; failed: number };
  /** Best first, one for each function. */
  suspects?: Suspect[];
  /** Those that the text shows. */
  calls: Call[];
}

export interface History {
  calls?: Call[];
  passes?: Pass[];
  /** Newest first. */
  origin?: Hop[];
  total?: number;
  notes?: string[];
}
