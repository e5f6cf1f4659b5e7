// What one test, or one whole run, did: its calls, their lines and their values.
import type { Mark, RecordedFunction, RecordedStatement } from '../protocol/recording.js';
import type { SourcePlace } from '../protocol/test-events.js';
import { Kind, Log } from './log.js';

const CALL_BYTES = 100;

export interface FunctionRecord extends RecordedFunction {
  /** Its position in `functions`, from 1. */
  id: number;
  statements: Map<number, RecordedStatement>;
  calls: number[];
  /** Calls that sampling left out. */
  skipped: number;
  /** Further calls were left out, and not counted. */
  hasUncounted?: boolean;
}

/** Its numbers, but for `id` and `parent`, are entries of the log. */
export interface CallRecord {
  id: number;
  fn: FunctionRecord;
  /** 0 if its caller was not recorded. */
  parent: number;
  /** The caller's step that made it, or 0 where that is not known. */
  calledAt: number;
  /** Where it began, among the caller's entries. */
  began: number;
  first: number;
  last: number;
  lastStep: number;
  /** Its `return` or `throw`, or 0 while it is open. */
  result: number;
  /** It was under way at the failure, where the recording ends. */
  unfinished?: boolean;
  /** It is an import, or was made by one. */
  importing: boolean;
}

/** The same in every process and every run. */
export function functionKey({ file, line, column = 0, name }: RecordedFunction): string {
  return `${line}:${column}:${name}:${file}`;
}

/** Where a subtest, and any earlier ones of its name, lie among the entries. */
export interface Subtest {
  name: string;
  spans: { from: number; to: number }[];
  /** It has a function of its own, so what the tests around it were doing is no part of its failure. */
  ownFunction?: boolean;
}

export class Recording {
  readonly log = new Log();
  /** Call N is at position N - 1. */
  readonly calls: CallRecord[] = [];
  readonly functions = new Map<string, FunctionRecord>();
  /** For each object, the entries that wrote into it. */
  readonly writes = new Map<number, number[]>();
  /** For a step that went on after other lines, its entries from then on. */
  readonly resumed = new Map<number, number[]>();
  /** The lines of each file, as they were just after the run. */
  readonly sources = new Map<string, string[]>();
  /** For a call that began a child process or a thread with its own heap: that process. */
  readonly processes = new Map<number, number>();
  /** The entry at which each such process or thread begins. */
  readonly fileStarts: number[] = [];
  /** Each with the entry that follows it. */
  readonly marks: (Mark & { at: number })[] = [];
  /** If the subject is one. */
  subtest: Subtest | undefined;
  /** Where the first other subtest ended. Those may not have been recorded. */
  siblingsFrom = Infinity;
  steps = 0;
  objects = 0;
  /** The entries from the last passed check up to the failure. */
  failingFrom = 0;
  failedAt = Infinity;
  limit: 'steps' | 'bytes' | undefined;
  skippedLines = 0;

  get bytes(): number {
    return this.log.bytes + this.calls.length * CALL_BYTES;
  }

  call(id: number): CallRecord {
    return this.calls[id - 1] as CallRecord;
  }

  callAt(entry: number): CallRecord {
    return this.call(this.log.call(entry));
  }

  /** Its callers, nearest first. */
  *ancestors(call: CallRecord): Generator<CallRecord> {
    for (let id = call.parent; id !== 0; id = this.call(id).parent) yield this.call(id);
  }

  /** The entries of one kind that a call has, in order. */
  entriesOf(call: CallRecord, kind: Kind): number[] {
    const { log } = this;
    const found = [];
    for (let at = call.first; at !== 0; at = log.next(at)) if (log.kind(at) === kind) found.push(at);
    return found;
  }

  /** The entries that belong to a step: all of its call's up to that call's next line, and those once it was resumed. */
  effectsOf(step: number): number[] {
    const { log } = this;
    const found = [];
    for (let at = log.next(step); at !== 0 && log.kind(at) !== Kind.line; at = log.next(at))
      if (log.line(at) === log.line(step)) found.push(at);
    return found.concat(this.resumed.get(step) ?? []);
  }

  /** The lines of Ruby blocks that ran apart from this method, as a fork's or a stored one does. */
  linesRunApart(outer: FunctionRecord): Set<number> {
    const blocks = [...this.functions.values()].filter(
      (fn) => fn !== outer && fn.file === outer.file && !fn.kind && outer.line <= fn.line,
    );
    return new Set(blocks.flatMap((fn) => [...fn.statements.keys()].filter((line) => fn.line < line)));
  }

  /** Whether sampling, or a gap in the tracing, left out some of this call's lines. */
  hasSkippedLines(call: CallRecord): boolean {
    return this.entriesOf(call, Kind.skipped).some((at) => this.log.owner(at) === 0);
  }

  /** Of a failure's steps, the test's own. Without a test, the innermost. */
  ownStep(steps: readonly number[]): number | undefined {
    return steps.findLast((step) => this.callAt(step).fn.test) ?? steps[0];
  }

  sourceLine(file: string, line: number): string | undefined {
    return this.sources.get(file)?.[line - 1];
  }

  /** For each frame of a failure's stack that was recorded, its last step there. Innermost first. */
  stepsAt(stack: readonly SourcePlace[]): number[] {
    const steps: number[] = [];
    for (const [index, place] of stack.entries()) {
      const inner = steps.at(-1);
      const step =
        (inner === undefined ? undefined : this.#callerStepAt(inner, place)) ??
        this.#lastStepAt(place, stack[index + 1]);
      if (step === undefined || steps.includes(step)) continue;
      // A Ruby block is a frame of its own, but part of its method's call.
      if (inner === undefined || this.callAt(inner) !== this.callAt(step)) steps.push(step);
    }
    const from = this.subtest?.ownFunction ? (this.subtest.spans.at(-1)?.from ?? 0) : 0;
    return steps.filter((step) => step >= from);
  }

  /** A callback that runs later is among its parent's entries too, but no step made it. */
  isCallOfStep(entry: number): boolean {
    return this.log.kind(entry) === Kind.call && this.call(this.log.object(entry)).calledAt !== 0;
  }

  /** Imports are left out of trees, unless they failed, or were all that the main script did. */
  revealImports(): void {
    const isAll = this.calls.every(({ importing, fn }) => importing || fn.kind === 'main');
    for (const call of this.calls) {
      const isDone =
        call.fn.kind === 'import' && call.result !== 0 && this.log.kind(call.result) === Kind.return;
      call.importing = !isAll && (isDone || (call.parent !== 0 && this.call(call.parent).importing));
    }
  }

  #callerStepAt(inner: number, place: SourcePlace): number | undefined {
    const call = this.callAt(inner);
    return [call, ...this.ancestors(call)]
      .map(({ calledAt }) => calledAt)
      .find((step) => step !== 0 && this.#isAt(step, place));
  }

  /** `caller` is the next frame of the stack. */
  #lastStepAt(place: SourcePlace, caller: SourcePlace | undefined): number | undefined {
    if (!this.sources.has(place.file)) return undefined;
    for (let at = Math.min(this.failedAt, this.log.end) - 1; at > 0; at--) {
      if (this.log.kind(at) !== Kind.line || !this.#isAt(at, place)) continue;
      if (!this.#isFinishedCallback(at, place, caller)) return at;
    }
    return undefined;
  }

  /** Whether the step is in a lambda of the statement that failed, as in `xs.find((x) => x > 5).y`. */
  #isFinishedCallback(step: number, place: SourcePlace, caller: SourcePlace | undefined): boolean {
    const { result, calledAt } = this.callAt(step);
    if (result === 0 || result > this.failedAt || this.log.kind(result) !== Kind.return) return false;
    // A failure that is reported late may have been in the lambda. Then the stack has that statement twice.
    return calledAt !== 0 && this.#isAt(calledAt, place) && !(caller && this.#isAt(calledAt, caller));
  }

  #isAt(step: number, { file, line }: SourcePlace): boolean {
    const first = this.log.line(step);
    if (first > line) return false;
    const { fn } = this.callAt(step);
    return fn.file === file && line <= (fn.statements.get(first)?.end ?? first);
  }
}

/** The first line of the statement that holds this line. */
export function statementLine(fn: FunctionRecord, line: number): number {
  if (fn.statements.has(line)) return line;
  const around = [...fn.statements.values()].findLast((each) => each.line < line && line <= (each.end ?? 0));
  return around?.line ?? line;
}
