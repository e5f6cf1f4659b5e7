// From one file's events to the entries of a recording.
import type {
  RecordedEvent,
  RecordedFunction,
  RecordedStatement,
  RecordedValue,
} from '../protocol/recording.js';
import type { TestEvent } from '../protocol/test-events.js';
import { Kind, type Entry } from './log.js';
import { functionKey, type CallRecord, type FunctionRecord, type Recording } from './recording.js';

/** Which part of a file to load. Tests are numbered from 0, in the order in which they started in that file. */
export type Extent =
  /** `test` is the subject, and `outermost` the test that it is a subtest of, or itself. */
  | { kind: 'test'; outermost: number; test: number; name?: string }
  | { kind: 'process' }
  /** Another process than the one that failed. */
  | { kind: 'child' };

const RESULTS = { yield: Kind.yield, return: Kind.return, throw: Kind.throw, raise: Kind.raise };

export class Loader {
  readonly #declared = new Map<number, RecordedFunction>();
  readonly #statements = new Map<number, RecordedStatement[]>();
  readonly #functions = new Map<number, FunctionRecord>();
  readonly #calls = new Map<number, CallRecord>();
  readonly #objects = new Map<number, number>();
  readonly #started: string[] = [];
  /** New calls are taken only while `inside`. Those already taken may still end `after`. */
  #position: 'before' | 'inside' | 'after';
  #pid = 0;

  constructor(
    private readonly recording: Recording,
    private readonly extent: Extent,
  ) {
    this.#position = extent.kind === 'test' ? 'before' : 'inside';
    recording.fileStarts.push(recording.log.end);
  }

  add(event: RecordedEvent): void {
    if (typeof event[0] === 'number') return this.#onLine(event[0], event[1]);
    switch (event[0]) {
      case 'process':
        this.#pid = event[1].pid;
        return;
      case 'function':
        return void this.#declared.set(event[1], event[2]);
      case 'statements':
        return void this.#statements.set(event[1], event[2]);
      case 'call':
        return this.#onCall(event);
      case 'resume':
        return this.#onResume(event[1], event[2]);
      case 'set':
        return void this.#addValue(event[1], Kind.set, event[3], event[2]);
      case 'write':
      case 'read':
        return this.#onAccess(event);
      case 'yield':
      case 'return':
      case 'throw':
      case 'raise':
        return void this.#addValue(event[1], RESULTS[event[0]], event[2]);
      case 'unfinished':
        return this.#onUnfinished(event[1]);
      case 'skipped':
        return this.#onSkipped(event[1], event[2], event[3]);
      case 'limit':
        if (this.#position !== 'after' && event[1] !== 'time') this.recording.limit = event[1];
        return;
      case 'mark':
        if (this.#position !== 'inside') return;
        this.recording.failingFrom = this.recording.log.end;
        return void this.recording.marks.push({ ...event[1], at: this.recording.log.end });
      case 'test':
        return this.#onTest(event[1]);
      case 'failure':
        if (this.extent.kind === 'process') this.#markFailure();
        return;
      default:
    }
  }

  #onTest(event: TestEvent): void {
    const { extent, recording } = this;
    if (extent.kind !== 'test' || this.#position === 'after') return;
    if (event.kind === 'started' && this.#started.push(event.test) === extent.outermost + 1) {
      this.#position = 'inside';
    }
    if (this.#position !== 'inside') return;
    if (extent.test !== extent.outermost)
      this.#onSubtest(event, extent.name ?? '', this.#started[extent.outermost]);
    if (event.test === this.#started[extent.test] && event.kind === 'checked' && event.failure) {
      this.#markFailure();
      this.#position = 'after';
    } else if (event.kind === 'ended' && event.test === this.#started[extent.outermost]) {
      this.#position = 'after';
    } else {
      recording.failingFrom = recording.log.end;
    }
  }

  #onSubtest({ kind, test }: TestEvent, name: string, outermost: string | undefined): void {
    const { recording } = this;
    const { end } = recording.log;
    const span = recording.subtest?.spans.at(-1);
    if (kind === 'started' && test === name) {
      recording.subtest = { name, spans: [...(recording.subtest?.spans ?? []), { from: end, to: Infinity }] };
    } else if (kind === 'ended' && test === name) {
      if (span) span.to = end;
    } else if (kind === 'ended' && test !== outermost && span?.to !== Infinity) {
      recording.siblingsFrom = Math.min(recording.siblingsFrom, end);
    }
  }

  #markFailure(): void {
    this.recording.failedAt = Math.min(this.recording.failedAt, this.recording.log.end);
  }

  #onCall([, id, fnId, parentId, args, late]: Extract<RecordedEvent, ['call', ...unknown[]]>): void {
    const fn = this.#position === 'inside' ? this.#function(fnId) : undefined;
    if (!fn) return;
    const { recording } = this;
    const parent = this.#calls.get(parentId);
    const call: CallRecord = {
      id: recording.calls.length + 1,
      fn,
      parent: parent?.id ?? 0,
      calledAt: late ? 0 : (parent?.lastStep ?? 0),
      began: recording.log.end,
      first: 0,
      last: 0,
      lastStep: 0,
      result: 0,
      importing: fn.kind === 'import' || parent?.importing === true,
    };
    if (recording.subtest) recording.subtest.ownFunction ??= true;
    recording.calls.push(call);
    fn.calls.push(call.id);
    this.#calls.set(id, call);
    if (parent)
      this.#append(parent, { kind: Kind.call, call: parent.id, line: this.#lineOf(parent), object: call.id });
    else if (this.extent.kind === 'child') recording.processes.set(call.id, this.#pid);
    for (const [name, value] of Object.entries(args)) this.#addValue(id, Kind.argument, value, name);
  }

  #onLine(id: number, line: number): void {
    const call = this.#calls.get(id);
    if (!call) return;
    if (this.recording.subtest) this.recording.subtest.ownFunction ??= false;
    call.lastStep = this.#append(call, { kind: Kind.line, call: call.id, line });
    this.recording.steps++;
  }

  #onResume(id: number, line: number): void {
    const call = this.#calls.get(id);
    const { log, resumed } = this.recording;
    if (!call || (call.lastStep !== 0 && log.line(call.lastStep) === line)) return;
    let at = call.last;
    while (at > 0 && (log.kind(at) !== Kind.line || log.call(at) !== call.id || log.line(at) !== line)) at--;
    if (at === 0) return this.#onLine(id, line);
    call.lastStep = at;
    if (!resumed.has(at)) resumed.set(at, []);
  }

  #onAccess([kind, id, path, object, key, value]: Extract<
    RecordedEvent,
    ['read' | 'write', ...unknown[]]
  >): void {
    const owner = this.#object(object);
    const at = this.#addValue(id, Kind[kind], value, path, owner, key);
    if (kind === 'read' || at === 0 || owner === 0) return;
    const writes = this.recording.writes.get(owner);
    if (writes) writes.push(at);
    else this.recording.writes.set(owner, [at]);
  }

  #onUnfinished(id: number): void {
    const call = this.#calls.get(id);
    if (call) call.unfinished = true;
  }

  #onSkipped(id: number, fnId: number, count: number): void {
    const call = this.#calls.get(id);
    if (!call && this.#position !== 'inside') return;
    const fn = this.#function(fnId);
    if (fn && count === 0) fn.hasUncounted = true;
    if (fn) fn.skipped += count;
    else this.recording.skippedLines += count;
    if (!call) return;
    const line = this.#lineOf(call);
    this.#append(call, {
      kind: Kind.skipped,
      call: call.id,
      line,
      object: count,
      owner: fn?.id,
      name: fn?.name,
    });
  }

  #addValue(
    id: number,
    kind: Kind,
    value: RecordedValue,
    name?: string,
    owner?: number,
    key?: string,
  ): number {
    const call = this.#calls.get(id);
    if (!call) return 0;
    const plain = typeof value === 'string';
    const text = plain ? value : value[0];
    const object = plain ? 0 : this.#object(value[1]);
    const at = this.#append(call, {
      kind,
      call: call.id,
      line: this.#lineOf(call),
      name,
      text,
      object,
      owner,
      key,
    });
    if (kind === Kind.return || kind === Kind.throw) call.result = at;
    return at;
  }

  #append(call: CallRecord, entry: Entry): number {
    call.last = this.recording.log.append(entry, call.last);
    call.first ||= call.last;
    if (entry.kind !== Kind.line) this.recording.resumed.get(call.lastStep)?.push(call.last);
    return call.last;
  }

  #lineOf({ lastStep, fn }: CallRecord): number {
    return lastStep === 0 ? fn.line : this.recording.log.line(lastStep);
  }

  /** Each file numbers its own objects, so they get new numbers here. */
  #object(id: number): number {
    if (id === 0) return 0;
    let own = this.#objects.get(id);
    if (own === undefined) this.#objects.set(id, (own = ++this.recording.objects));
    return own;
  }

  #function(id: number): FunctionRecord | undefined {
    const { functions } = this.recording;
    let fn = this.#functions.get(id);
    const declared = this.#declared.get(id);
    if (!fn && declared) {
      const key = functionKey(declared);
      fn = functions.get(key) ?? {
        ...declared,
        id: functions.size + 1,
        statements: new Map(),
        calls: [],
        skipped: 0,
      };
      functions.set(key, fn);
      this.#functions.set(id, fn);
    }
    // A function may be skipped, and so named, before its statements are given.
    if (fn?.statements.size === 0)
      for (const each of this.#statements.get(id) ?? []) fn.statements.set(each.line, each);
    return fn;
  }
}
