import type { AnyNode } from 'acorn';
import type { FileTables, FunctionTable, InstrumentOptions } from '../tables.js';
import type { Edits } from './edits.js';
import type { Source, SourceFile } from './source.js';
import type { Variables } from './variables.js';

/** The file that is being instrumented. */
export interface FileContext {
  options: InstrumentOptions;
  edits: Edits;
  source: Source;
  tables: FileTables;
  /** The nodes around the one that is being visited, innermost last. */
  ancestors: AnyNode[];
  /** Absent when no values are recorded. */
  variables?: Variables;
}

/** The function, or top level, that is being instrumented. */
export interface FunctionContext {
  node: AnyNode;
  /** The variable that holds its `Frame`. Inner functions see it too, so each depth has its own name. */
  frame: string;
  depth: number;
  outer?: FunctionContext;
  table: FunctionTable;
  source: SourceFile;
  /** `this` throws until `super()` has been called. */
  thisMayThrow: boolean;
  /** Temporary variables: those that the current statement uses, and the most that any does. */
  temporaries: { used: number; declared: number };
}
