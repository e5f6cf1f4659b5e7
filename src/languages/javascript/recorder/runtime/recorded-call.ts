// The events of one call that is recorded step by step.
import { Accesses } from './accesses.js';
import type { Branches } from './branches.js';
import type { EventFile } from './event-file.js';
import type { FunctionState } from './recorded-file.js';
import { Omissions, type Sampler } from './sampler.js';
import type { Values } from './values.js';

/** What a recorded call needs of the recorder. */
export interface CallWriter {
  readonly events: EventFile;
  readonly values: Values;
  readonly branches: Branches;
  readonly sampler: Sampler;
  /** Calls that an exception has ended, and that wait to be told which. */
  readonly unwound: RecordedCall[];
  /** The text of an exception that a `throw` statement has just thrown, until something catches it. */
  inFlight: string | undefined;
  nextCall(): number;
  /** Names the exception of the calls in `unwound`. */
  resolveUnwound(exception?: string): void;
}

export class RecordedCall {
  readonly id: number;
  /** Dropped at its end: a closure may keep the call for long. */
  accesses: Accesses | undefined;
  #omissions: Omissions | undefined;
  #calledRecordedCode = false;
  /** The exception that has reached the current statement. */
  #exception: string | undefined;

  constructor(
    private readonly writer: CallWriter,
    private readonly fn: FunctionState,
    parent: RecordedCall | undefined,
    args: unknown[],
    late: boolean,
  ) {
    const { events, values } = writer;
    writer.resolveUnwound();
    const fnId = writer.branches.idOf(fn);
    if (!fn.statementsTold) events.add(['statements', fnId, fn.table.statements]);
    fn.statementsTold = true;
    const named = fn.table.parameters.map((name, index) => `"${name}":${values.json(args[index])}`);
    this.id = writer.nextCall();
    this.accesses = new Accesses(this.id, events, values);
    events.addJson(`["call",${this.id},${fnId},${parent?.id ?? 0},{${named.join()}}${late ? ',true' : ''}]`);
    if (parent) parent.#calledRecordedCode = true;
  }

  /** Ends the statement before. */
  leaveStatement(): void {
    // While an exception unwinds the stack, only `finally` blocks run, and they are rare enough to count as its end.
    this.writer.resolveUnwound();
    this.writer.inFlight = this.#exception = undefined;
    this.#settle();
  }

  /** Says whether this pass of the line is kept. */
  step(statement: number, line: number): boolean {
    const { events, sampler } = this.writer;
    if (events.full || (sampler.sampling && !this.#keepsLine(statement, line))) return false;
    events.addJson(`[${this.id},${line}]`);
    sampler.countStep();
    return true;
  }

  resume(line: number): void {
    this.#settle();
    this.writer.events.add(['resume', this.id, line]);
  }

  raised(exception: string | undefined): void {
    this.#exception = exception;
    this.#settle();
    if (exception) this.writer.events.add(['raise', this.id, exception]);
  }

  /** `result` is JSON. Without one, an exception has ended the call. */
  end(result: string | undefined): void {
    const { writer } = this;
    this.#settle();
    this.#omissions?.tell();
    this.accesses = this.#omissions = undefined;
    const exception = this.#exception ?? writer.inFlight;
    if (result !== undefined) {
      writer.resolveUnwound();
      writer.events.addJson(`["return",${this.id},${result}]`);
    } else if (exception === undefined) writer.unwound.push(this);
    else this.threw(exception);
  }

  threw(exception: string): void {
    const { events } = this.writer;
    if (this.#exception === undefined) events.add(['raise', this.id, exception]);
    events.add(['throw', this.id, exception]);
  }

  /** Sampling has left out a call of this function, or with 0 a line. */
  omit(fn: number): void {
    (this.#omissions ??= new Omissions(this.id, this.writer.events)).add(fn);
  }

  #settle(): void {
    this.accesses?.settle(this.#calledRecordedCode);
    this.#calledRecordedCode = false;
  }

  #keepsLine(statement: number, line: number): boolean {
    const { sampler, events } = this.writer;
    const { test, kind } = this.fn.table.description;
    if (test ?? kind === 'main') sampler.testReached(line);
    this.#omissions ??= new Omissions(this.id, events);
    const kept = this.#omissions.keepsLine(statement, sampler.limits.sampledLines);
    if (!kept) this.omit(0);
    return kept;
  }
}
