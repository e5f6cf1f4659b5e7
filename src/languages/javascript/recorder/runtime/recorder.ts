// One thread's recording: what is recorded when, and the events that belong to no call.
import type { RecordingRequest } from '../../../../protocol/recording.js';
import type { TestEvent, TestFailure } from '../../../../protocol/test-events.js';
import type { Runner, TestWatch } from '../../runners/index.js';
import type { FileTables } from '../tables.js';
import { Branches } from './branches.js';
import { EventFile } from './event-file.js';
import { Frame, type Passer, type Thread } from './frame.js';
import { isObject, isProxy } from './properties.js';
import type { RecordedCall } from './recorded-call.js';
import { RecordedFile, type FunctionState } from './recorded-file.js';
import { Sampler } from './sampler.js';
import { Values } from './values.js';

const UNSEEN_EXCEPTION = 'exception: caught by code that is not recorded';
const ENTERING = /\.enter\((\d+),(\d+)/;

/** Where a `throw` statement threw. */
export interface ThrowSite {
  file: RecordedFile;
  offset: number;
}

/** What a file's instrumented code holds. */
interface FileHandle {
  enter(index: number, tag: number, outer?: Frame): Frame;
}

export class Recorder implements Thread {
  readonly events: EventFile;
  readonly values: Values;
  readonly branches: Branches;
  readonly sampler: Sampler;
  readonly passedBy = new Map<FunctionState, Passer>();
  /** By the name that V8 has for each script. */
  readonly files = new Map<string, RecordedFile>();
  stepwise = true;
  notesBranches: boolean;
  current: Frame | undefined = undefined;
  delegator: Frame | undefined = undefined;
  peeking = false;
  readonly unwound: RecordedCall[] = [];
  inFlight: string | undefined = undefined;
  runner: Runner | undefined;
  tests: TestWatch | undefined;
  /** The tests that have started and not ended. */
  readonly running: string[] = [];
  readonly #loaded = new Map<string, RecordedFile>();
  readonly #tagged = new Map<number, RecordedFile>();
  readonly #functions = new WeakMap<object, FunctionState | undefined>();
  readonly #noted = new Set<string>();
  /** The running tests that are recorded step by step. */
  readonly #wanted: string[] = [];
  #wantedFailed = false;
  #ended = false;
  #lastCall = 0;
  #lastThrow: (ThrowSite & { error: unknown }) | undefined;

  constructor(
    readonly request: RecordingRequest,
    private readonly isMain: (file: string) => boolean,
  ) {
    this.events = new EventFile(request);
    this.values = new Values(request.limits.valueChars);
    this.branches = new Branches(this.events);
    this.sampler = new Sampler(request.limits, this.events);
    this.notesBranches = request.detail.kind !== 'test';
  }

  /** The test that was asked for has failed, so the runner need start no other. */
  get satisfied(): boolean {
    return this.#wantedFailed;
  }

  /** Jest runs one file many times, and its functions are the same each time. */
  load(json: string, code: () => string): FileHandle {
    let file = this.#loaded.get(json);
    if (!file) {
      const tables = JSON.parse(json) as FileTables;
      this.#loaded.set(json, (file = new RecordedFile(tables, code)));
      this.#tagged.set(tables.tag, file);
      const [topLevel] = tables.functions;
      if (topLevel) topLevel.description.kind = this.isMain(tables.file) ? 'main' : 'import';
      for (const note of tables.notes) this.note(note);
    }
    const loaded = file;
    this.files.set(loaded.tables.script, loaded);
    return {
      enter: (index, _tag, outer) => {
        if (this.peeking) throw new Error('Recording runs none of the program’s getters');
        return new Frame(this, loaded, loaded.functions[index] as FunctionState, outer);
      },
    };
  }

  nextCall(): number {
    return ++this.#lastCall;
  }

  thrown(error: unknown, file: RecordedFile, offset: number): void {
    this.resolveUnwound();
    this.inFlight = this.current?.recorded && this.values.exception(error);
    // By its id, so that it is not kept alive.
    this.#lastThrow = { error: isObject(error) ? this.values.idOf(error) : String(error), file, offset };
  }

  /** Where the project's code threw this, if it was the last thing that it threw. */
  throwSiteOf(error: unknown): ThrowSite | undefined {
    const key = isObject(error) ? this.values.idOf(error) : String(error);
    return this.#lastThrow?.error === key ? this.#lastThrow : undefined;
  }

  resolveUnwound(exception = UNSEEN_EXCEPTION): void {
    if (this.unwound.length === 0) return;
    for (const call of this.unwound.splice(0)) call.threw(exception);
  }

  functionOf(callback: object): FunctionState | undefined {
    if (!this.#functions.has(callback) && !isProxy(callback)) {
      const [, index, tag] = ENTERING.exec(Function.prototype.toString.call(callback)) ?? [];
      this.#functions.set(callback, this.#tagged.get(Number(tag))?.functions[Number(index)]);
    }
    return this.#functions.get(callback);
  }

  /** tape tells of its own checks. */
  checkPassed(): void {
    this.tests?.assertionReturned();
    const test = this.running.at(-1);
    if (test !== undefined && this.runner?.name !== 'tape') this.test({ kind: 'checked', test });
  }

  checkThrew(): void {
    this.branches.endStretch();
    this.events.tell(['checkThrew']);
  }

  takeCharge(runner: Runner): void {
    this.runner = runner;
    this.stepwise = this.request.detail.kind === 'all';
    this.events.tell(['runner', runner]);
  }

  test(event: TestEvent, error?: unknown): void {
    const failed = event.kind === 'checked' && event.failure !== undefined;
    this.resolveUnwound(failed ? this.values.exception(error) : undefined);
    this.branches.endStretch();
    this.events.tell(['test', event, Date.now()]);
    if (event.kind === 'started') {
      // tape starts a test from inside the last one, and a module that threw is still on our stack.
      this.current = undefined;
      this.running.push(event.test);
      if (this.#isWanted(event)) this.#wanted.push(event.test);
    } else if (event.kind === 'ended') {
      for (const names of [this.running, this.#wanted]) {
        if (names.includes(event.test)) names.splice(names.lastIndexOf(event.test), 1);
      }
    } else if (failed && this.#wanted.includes(event.test)) this.#wantedFailed = true;
    this.stepwise =
      this.request.detail.kind === 'all' ||
      (this.#wanted.length > 0 && !this.#wantedFailed && !this.#isBesideSubject);
  }

  /** tape's suites often have one test, with hundreds of subtests. */
  get #isBesideSubject(): boolean {
    const { detail } = this.request;
    const subject = detail.kind === 'test' ? detail.subject : undefined;
    return (
      subject !== undefined &&
      !this.running.includes(subject.test) &&
      !subject.parents.includes(this.running.at(-1) ?? '')
    );
  }

  /** An error has reached the runner outside any test, or has reached nothing. */
  failed(failure: TestFailure, error: unknown, fatal: boolean): void {
    const exception = this.values.exception(error);
    this.resolveUnwound(exception);
    this.inFlight = exception;
    Frame.abandon(this);
    const test = this.running.at(-1);
    if (!fatal || test === undefined) {
      this.branches.endStretch();
      this.events.tell(['failure', failure]);
      return;
    }
    this.test({ kind: 'checked', test, failure }, error);
    for (const [depth, name] of this.running.toReversed().entries())
      this.test({ kind: 'ended', test: name, outcome: depth === 0 ? 'failed' : 'group' });
  }

  note(text: string): void {
    if (!this.#noted.has(text)) this.events.tell(['note', text]);
    this.#noted.add(text);
  }

  end(): void {
    if (this.#ended) return;
    this.#ended = true;
    this.resolveUnwound();
    this.branches.endStretch();
    if (this.events.used) this.events.tell(['end']);
  }

  #isWanted({ test, file }: { test: string; file?: string }): boolean {
    const { detail } = this.request;
    if (detail.kind === 'tests') return test.includes(detail.part);
    return detail.kind === 'test' && test === detail.test && (detail.file ?? file) === file;
  }
}
