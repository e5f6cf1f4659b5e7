// One call of an instrumented function. The instrumented code calls these methods, and nothing else of ours.
import type { Inputs, Target } from '../tables.js';
import { Accesses } from './accesses.js';
import type { Branches } from './branches.js';
import type { EventFile } from './event-file.js';
import { UNKNOWN } from './properties.js';
import type { FunctionState, RecordedFile } from './recorded-file.js';
import { Omissions, type Sampler } from './sampler.js';
import type { Values } from './values.js';

/** What a frame needs of the recorder. */
export interface Thread {
  readonly events: EventFile;
  readonly values: Values;
  readonly branches: Branches;
  readonly sampler: Sampler;
  /** New calls are recorded step by step; the branches of the others are noted. */
  readonly stepwise: boolean;
  readonly notesBranches: boolean;
  /** The innermost frame on the stack. */
  current: Frame | undefined;
  /** The frame that has just begun a `yield*` or a `for await`, and so starts the next generator. */
  delegator: Frame | undefined;
  /** The recorder itself is reading a variable, so none of the program's functions may begin. */
  peeking: boolean;
  /** Frames that an exception has ended, and that wait to be told which. */
  unwound: Frame[];
  /** The call that last passed each function to other code, such as `setTimeout`. */
  readonly passedBy: Map<FunctionState, Frame>;
  nextCall(): number;
  /** The text of an exception that a `throw` statement has just thrown, until something catches it. */
  inFlight: string | undefined;
  thrown(error: unknown, file: RecordedFile, offset: number): void;
  /** Names the exception of the frames in `unwound`. */
  resolveUnwound(exception?: string): void;
  functionOf(callback: object): FunctionState | undefined;
  checkPassed(): void;
}

const UNDEFINED = '"undefined"';

export class Frame {
  /** The current statement is being recorded. */
  on = false;
  /** The value, as JSON, of the `return` that is under way. */
  result: string | undefined = undefined;
  /** Its id in the recording, or 0. */
  call = 0;
  /** Itself if it is recorded, or else the nearest recorded frame that led to it. */
  recorded: Frame | undefined;
  readonly importing: boolean;
  private caller: Frame | undefined;
  private paused: false | 'await' | 'yield' = false;
  private ended = false;
  private statement = -1;
  private line = 0;
  private calledRecordedCode = false;
  private exception: string | undefined = undefined;
  private accesses: Accesses | undefined = undefined;
  private omissions: Omissions | undefined = undefined;

  /** `outer` is the call in which the function was made. */
  constructor(
    private readonly thread: Thread,
    private readonly file: RecordedFile,
    private readonly fn: FunctionState,
    outer: Frame | undefined,
  ) {
    const { current, delegator } = thread;
    const parent = (fn.table.generator && delegator) || current;
    this.caller = current;
    this.importing = fn.table.description.kind === 'import' || current?.importing === true;
    // With nothing of the project's on the stack, this is a callback.
    this.recorded = parent ? parent.recorded : (fn.table.inline ? outer : thread.passedBy.get(fn))?.recorded;
    if (thread.stepwise && !thread.events.full) this.on = this.isKept();
    thread.delegator = undefined;
    thread.current = this;
  }

  begin(...values: unknown[]): void {
    if (!this.on) return;
    const { thread, fn } = this;
    const { events } = thread;
    this.on = false;
    if (thread.unwound.length > 0) thread.resolveUnwound();
    const id = thread.branches.idOf(fn);
    if (!fn.statementsTold) events.add(['statements', id, fn.table.statements]);
    fn.statementsTold = true;
    const named = fn.table.parameters.map((name, index) => `"${name}":${thread.values.json(values[index])}`);
    const call = thread.nextCall();
    this.accesses = new Accesses(call, events, thread.values);
    events.addJson(`["call",${call},${id},${this.recorded?.call ?? 0},{${named.join()}}]`);
    if (this.recorded) this.recorded.calledRecordedCode = true;
    this.call = call;
    this.recorded = this;
    this.on = true;
  }

  /** A statement begins. Says whether it is recorded. */
  at(statement: number): boolean {
    const { thread, file } = this;
    if (thread.current !== this) this.resumes(undefined);
    const signed = file.tables.lines[statement] as number;
    const line = signed < 0 ? -signed : signed;
    if (this.call !== 0) this.step(statement, line, signed < 0);
    if (!this.on && thread.notesBranches && !this.importing)
      thread.branches.reach(file, statement, this.fn, this.line, line);
    this.statement = statement;
    this.line = line;
    return this.on;
  }

  /** A pass of a `for…of` or `for…in` begins. The first belongs to the step that started the loop. */
  iterates(statement: number): void {
    if (this.statement !== statement) this.at(statement);
    else this.resumes(undefined);
    this.statement = -1;
  }

  uses(index: number, ...operands: unknown[]): void {
    for (const callback of this.accesses?.use(this.file.tables.inputs[index] as Inputs, operands) ?? []) {
      const fn = this.thread.functionOf(callback);
      if (fn) this.thread.passedBy.set(fn, this);
    }
  }

  /** For a variable that may not be initialised yet, and for what a compiler has put behind a getter. */
  peek(read: () => unknown): unknown {
    if (!this.on) return UNKNOWN;
    this.thread.peeking = true;
    try {
      return read();
    } catch {
      return UNKNOWN;
    } finally {
      this.thread.peeking = false;
    }
  }

  stored<T>(index: number, result: T, ...operands: unknown[]): T {
    if (this.on) this.accesses?.store(this.file.tables.targets[index] as Target[], result, operands);
    return result;
  }

  checked<T>(result: T): T {
    this.thread.checkPassed();
    return result;
  }

  returns<T>(value?: T): T | undefined {
    if (this.call !== 0) this.result = this.thread.values.json(value);
    // A module's top level has no `finally` of ours.
    if (this.fn.table.description.kind) this.exit();
    return value;
  }

  takeResult(): string | undefined {
    const { result } = this;
    this.result = undefined;
    return result;
  }

  throws(offset: number, error: unknown): unknown {
    this.thread.thrown(error, this.file, offset);
    return error;
  }

  /** An exception has reached a `catch`, the program's or ours. Its value is missing if a pattern takes it apart. */
  raised(...caught: unknown[]): void {
    const { thread } = this;
    if (this.paused) this.resumes(undefined);
    else this.abandonCallees();
    const known = caught.length > 0 && (this.call !== 0 || thread.unwound.length > 0);
    const exception = known ? thread.values.exception(caught[0]) : thread.inFlight;
    thread.resolveUnwound(exception);
    if (this.call === 0) return;
    this.result = undefined;
    this.exception = exception;
    this.settle();
    if (exception) thread.events.add(['raise', this.call, exception]);
  }

  pauses<T>(value?: T): T | undefined {
    const { thread } = this;
    if (this.paused) return value;
    this.paused = 'await';
    thread.current = this.caller;
    this.caller = undefined;
    if (!thread.current && this.recorded) thread.events.flush();
    return value;
  }

  yields<T>(value?: T): T | undefined {
    if (this.on) this.thread.events.addJson(`["yield",${this.call},${this.thread.values.json(value)}]`);
    this.pauses();
    this.paused = 'yield';
    return value;
  }

  delegates<T>(iterable: T): T {
    this.pauses();
    this.thread.delegator = this;
    return iterable;
  }

  resumes<T>(value: T): T {
    const { thread } = this;
    if (this.paused) this.caller = thread.current;
    this.paused = false;
    thread.current = this;
    thread.delegator = undefined;
    return value;
  }

  exit(): void {
    const { thread } = this;
    if (this.ended) return;
    this.ended = true;
    // A generator that is closed early ends at its `yield`.
    if (this.paused === 'yield') this.result ??= UNDEFINED;
    if (!this.paused) thread.current = this.caller;
    this.caller = undefined;
    if (this.call !== 0) this.recordExit();
    else if (thread.notesBranches && !this.importing) thread.branches.take(this.fn, this.line, 0);
    this.on = false;
  }

  /** Ends the modules above this frame whose top level threw. With no frame, all that are on the stack. */
  static abandon(thread: Thread, below?: Frame): void {
    for (
      let frame = thread.current;
      frame && frame !== below && frame.fn.table.description.kind;
      frame = thread.current
    )
      frame.exit();
  }

  threw(exception: string): void {
    const { events } = this.thread;
    if (this.exception === undefined) events.add(['raise', this.call, exception]);
    events.add(['throw', this.call, exception]);
  }

  private abandonCallees(): void {
    Frame.abandon(this.thread, this);
    this.thread.current = this;
  }

  private recordExit(): void {
    const { thread } = this;
    this.settle();
    this.omissions?.tell();
    this.accesses = this.omissions = undefined;
    const exception = this.exception ?? thread.inFlight;
    if (this.result !== undefined) {
      thread.resolveUnwound();
      thread.events.addJson(`["return",${this.call},${this.result}]`);
    } else if (exception === undefined) thread.unwound.push(this);
    else this.threw(exception);
    if (!thread.current?.recorded) thread.events.flush();
  }

  private step(statement: number, line: number, mayBlock: boolean): void {
    const { thread } = this;
    const { events, sampler } = thread;
    // While an exception unwinds the stack, only `finally` blocks run, and they are rare enough to count as its end.
    if (thread.unwound.length > 0) thread.resolveUnwound();
    thread.inFlight = this.exception = undefined;
    this.settle();
    this.on = !events.full && (!sampler.sampling || this.isLineKept(statement, line));
    if (!this.on) return;
    events.addJson(`[${this.call},${line}]`);
    sampler.countStep();
    if (mayBlock) events.flush();
  }

  private settle(): void {
    this.accesses?.settle(this.calledRecordedCode);
    this.calledRecordedCode = false;
  }

  private isKept(): boolean {
    const { sampler, branches } = this.thread;
    if (!sampler.sampling || sampler.keepsCall(this.fn)) return true;
    this.recorded?.omit(branches.idOf(this.fn));
    return false;
  }

  private isLineKept(statement: number, line: number): boolean {
    const { sampler, events } = this.thread;
    const { test, kind } = this.fn.table.description;
    if (test ?? kind === 'main') sampler.testReached(line);
    this.omissions ??= new Omissions(this.call, events);
    const kept = this.omissions.keepsLine(statement, sampler.limits.sampledLines);
    if (!kept) this.omit(0);
    return kept;
  }

  private omit(fn: number): void {
    (this.omissions ??= new Omissions(this.call, this.thread.events)).add(fn);
  }
}
