import type { FileTables, FunctionTable } from '../tables.js';

/** One function of an instrumented file, and what the recording has said of it so far. */
export class FunctionState {
  /** 0 until it has been declared. */
  id = 0;
  statementsTold = false;
  /** Its branches, by their two lines. */
  readonly branches = new Map<number, Branch>();

  constructor(readonly table: FunctionTable) {}
}

export interface Branch {
  id: number;
  from: number;
  /** The number of the last `ran` event that has it, or will. */
  stretch: number;
}

/** An instrumented file that has begun to run. */
export class RecordedFile {
  readonly functions: FunctionState[];
  /** For each statement, the few branches by which it has been reached. */
  readonly branchesInto: (Branch[] | undefined)[];

  /** `code` gives the file as it was before it was instrumented. */
  constructor(
    readonly tables: FileTables,
    readonly code: () => string,
  ) {
    this.functions = tables.functions.map((table) => new FunctionState(table));
    this.branchesInto = tables.lines.map(() => undefined);
  }
}
