// One call of an instrumented function. The instrumented code calls these methods, and nothing else of ours.
import type { Inputs, Target } from '../tables.js';
import { UNKNOWN } from './properties.js';
import { RecordedCall, type CallWriter } from './recorded-call.js';
import type { FunctionState, RecordedFile } from './recorded-file.js';

/** The call that last passed a function to other code, such as `setTimeout`, and its line. */
export interface Passer {
  frame: Frame;
  line: number;
}

/** What a frame needs of the recorder. */
export interface Thread extends CallWriter {
  /** New calls are recorded step by step; the branches of the others are noted. */
  readonly stepwise: boolean;
  readonly notesBranches: boolean;
  /** The innermost frame on the stack. */
  current: Frame | undefined;
  /** The frame that has just begun a `yield*` or a `for await`, and so starts the next generator. */
  delegator: Frame | undefined;
  /** The recorder itself is reading a variable, so none of the program's functions may begin. */
  peeking: boolean;
  readonly passedBy: Map<FunctionState, Passer>;
  thrown(error: unknown, file: RecordedFile, offset: number): void;
  functionOf(callback: object): FunctionState | undefined;
  checkPassed(): void;
  checkThrew(): void;
}

const UNDEFINED = '"undefined"';

export class Frame {
  /** The current statement is being recorded. */
  on = false;
  /** The value, as JSON, of the `return` that is under way. */
  result: string | undefined = undefined;
  /** Its own call if that is recorded, or else the nearest recorded one that led to it. */
  recorded: RecordedCall | undefined;
  readonly importing: boolean;
  private caller: Frame | undefined;
  private paused: false | 'await' | 'yield' = false;
  private ended = false;
  /** It is a callback, and what passed it on has left that statement. */
  private late = false;
  private statement = -1;
  private line = 0;
  /** The current statement is a loop's header that has begun a pass. */
  private iterating = false;
  /** An assertion has begun, and has not passed. */
  private checking = false;
  private returnLine = 0;
  private assigning = false;
  private call: RecordedCall | undefined = undefined;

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
    if (parent) {
      this.recorded = parent.recorded;
    } else {
      // With nothing of the project's on the stack, this is a callback.
      const { inline, description } = fn.table;
      const passer = inline ? { frame: outer, line: description.line } : thread.passedBy.get(fn);
      this.recorded = passer?.frame?.recorded;
      this.late = passer?.frame?.recorded !== undefined && !passer.frame.isAt(passer.line);
    }
    if (thread.stepwise && !thread.events.full) this.on = this.isKept();
    thread.delegator = undefined;
    thread.current = this;
  }

  begin(...values: unknown[]): void {
    if (!this.on) return;
    // The stack may overflow in here.
    this.on = false;
    this.recorded = this.call = new RecordedCall(this.thread, this.fn, this.recorded, values, this.late);
    this.on = true;
  }

  /** A statement begins. Says whether it is recorded. */
  at(statement: number): boolean {
    const { thread, file, call } = this;
    if (thread.current !== this) this.resumes(undefined);
    const signed = file.tables.lines[statement] as number;
    const line = signed < 0 ? -signed : signed;
    // A line's statements are one step, until a loop goes back.
    const sameStep = line === this.line && statement > this.statement;
    if (call) {
      call.leaveStatement();
      if (!sameStep) this.on = call.step(statement, line);
      if (this.on && signed < 0) thread.events.flush();
    }
    if ((!this.on || sameStep) && thread.notesBranches && !this.importing)
      thread.branches.reach(file, statement, this.fn, this.line, line);
    this.statement = statement;
    this.line = line;
    this.iterating = false;
    return this.on;
  }

  /** A pass of a `for…of` or `for…in` begins. The first belongs to the step that started the loop. */
  iterates(statement: number): void {
    if (this.statement === statement && !this.iterating) this.resumes(undefined);
    else this.at(statement);
    this.iterating = true;
  }

  uses(index: number, ...operands: unknown[]): void {
    for (const callback of this.call?.accesses?.use(this.file.tables.inputs[index] as Inputs, operands) ??
      []) {
      const fn = this.thread.functionOf(callback);
      if (fn) this.thread.passedBy.set(fn, { frame: this, line: this.line });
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
    if (this.on) this.call?.accesses?.store(this.file.tables.targets[index] as Target[], result, operands);
    return result;
  }

  /** The right side of a `??=`, `||=` or `&&=` has run. */
  assigns<T>(value: T): T {
    this.assigning = true;
    return value;
  }

  storedIfAssigned<T>(index: number, result: T, ...operands: unknown[]): T {
    const { assigning } = this;
    this.assigning = false;
    return assigning ? this.stored(index, result, ...operands) : result;
  }

  checks(): this {
    this.checking = true;
    return this;
  }

  checked<T>(result: T): T {
    this.checking = false;
    this.thread.checkPassed();
    return result;
  }

  returns<T>(value?: T): T | undefined {
    if (this.call) this.result = this.thread.values.json(value);
    this.returnLine = this.line;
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
    const known = caught.length > 0 && (this.call !== undefined || thread.unwound.length > 0);
    const exception = known ? thread.values.exception(caught[0]) : thread.inFlight;
    thread.resolveUnwound(exception);
    this.result = undefined;
    this.call?.raised(exception);
    this.endCheck();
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
    const { events, values } = this.thread;
    if (this.on && this.call) events.addJson(`["yield",${this.call.id},${values.json(value)}]`);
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
    this.endCheck();
    // A generator that is closed early ends at its `yield`.
    if (this.paused === 'yield') this.result ??= UNDEFINED;
    if (!this.paused) thread.current = this.caller;
    this.caller = undefined;
    if (this.call) {
      // A `finally` has run since the `return`, to which the result belongs.
      if (this.on && this.result !== undefined && this.returnLine !== 0 && this.returnLine !== this.line)
        this.call.resume(this.returnLine);
      this.call.end(this.result);
      if (!thread.current?.recorded) thread.events.flush();
    } else if (thread.notesBranches && !this.importing) thread.branches.take(this.fn, this.line, 0);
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

  private endCheck(): void {
    if (this.checking) this.thread.checkThrew();
    this.checking = false;
  }

  private abandonCallees(): void {
    Frame.abandon(this.thread, this);
    this.thread.current = this;
  }

  private isAt(line: number): boolean {
    if (line <= this.line) return line === this.line;
    return this.fn.table.statements.some((each) => each.line === this.line && line <= (each.end ?? 0));
  }

  private isKept(): boolean {
    const { sampler, branches } = this.thread;
    if (!sampler.sampling || sampler.keepsCall(this.fn)) return true;
    this.recorded?.omit(branches.idOf(this.fn));
    return false;
  }
}
