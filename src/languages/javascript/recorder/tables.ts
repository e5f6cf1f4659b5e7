// What the instrumenter tells the recorder about a file. It travels inside the instrumented code, as JSON.
import type { RecordedFunction, RecordedStatement } from '../../../protocol/recording.js';

/** The global through which instrumented code reaches the recorder. */
export const RECORDER_GLOBAL = '$breakwater';
/** Instrumenting only inserts text, always between these two, and adds no line before the last. */
export const INSERTION_START = ' /*$<*/';
export const INSERTION_END = '/*>$*/';
export const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/g;

/** An access path such as `cart.items[i]`. Numbers index the operands that its probe passes. */
export interface AccessPath {
  /** As written. */
  text: string;
  root: number;
  /** For a variable or a private field: what holds the root, and under which key. */
  holder?: [operand: number, key: string];
  keys: PathKey[];
}

/** A property's name, or a path whose value is the key, perhaps with a number added. */
export type PathKey = string | { path: AccessPath; plus?: number };

/** What a statement is about to use. */
export interface Inputs {
  reads: AccessPath[];
  /** Objects that a library call may change. `certain` is for a method such as `sort`. */
  passed: { path: AccessPath; certain?: boolean }[];
}

/** Where an assignment stores. Each kind takes its operands in the order given here. */
export type Target =
  /** The value. */
  | { kind: 'local'; name: string }
  /** The value, and the frame whose variable it is. */
  | { kind: 'shared'; name: string }
  /** The object, and the key. */
  | { kind: 'property' | 'deleted'; text: string; computed: boolean }
  /** The object, and the value. */
  | { kind: 'private'; text: string; key: string };

export interface FunctionTable {
  description: RecordedFunction;
  parameters: string[];
  statements: RecordedStatement[];
  generator?: boolean;
  /** It is written as an argument, so the call that it is written in is what hands it on. */
  inline?: boolean;
}

/** A source map, reduced to lines. The code from each offset on comes from the place with the same index. */
export interface LineMapping {
  files: string[];
  offsets: number[];
  /** An index into `files`, or -1 for none, and a line. */
  places: [file: number, line: number][];
}

export interface FileTables {
  /** As V8 names the script: a path or a URL. */
  script: string;
  file: string;
  /** Stands in each of its functions' text, which is how the recorder knows one that it is shown. */
  tag: number;
  /** The first is the top level. */
  functions: FunctionTable[];
  /** Each statement's line. Negative if it calls code that is not recorded, which may never return. */
  lines: number[];
  inputs: Inputs[];
  targets: Target[][];
  /** Offset in the original code, and length, of each insertion in turn. */
  insertions: number[];
  /** What V8 adds to the columns of the first line. */
  columnOffset: number;
  /** Absent without a source map. */
  mapping?: LineMapping;
  notes: string[];
}

export interface InstrumentOptions {
  script: string;
  /** The script's name if it turns out to be an ES module. */
  moduleUrl?: string;
  file: string;
  /** `wrapped` is a script whose value is a function around the module's code, as test runners make. */
  format: 'commonjs' | 'module' | 'wrapped' | 'unknown';
  roots: string[];
  /** Without this, only branches and checks can be recorded. */
  values: boolean;
  /** Catching an exception to record it moves the place that Node names if it ends the process. */
  mayRethrow: boolean;
  columnOffset?: number;
  /** The URL of its source map, if the code itself names none. */
  sourceMap?: string;
}
