// Steps one thread through the project's code, and writes down its calls, lines and values.
//
// Where the driver lists the project's functions, their entries are breakpoints and the motion is `next`, which
// never enters a library and passes over skipped calls at full speed. With any other driver it is `step_in`.
import type { Driver, DriverFrame, DriverStack, DriverStop } from '../../../languages/driver.js';
import type { Motion } from '../../../protocol/messages.js';
import type { RecordedStatement } from '../../../protocol/recording.js';
import { ignore } from '../../../support/async.js';
import { STACK_PAGE } from '../../execution/stopped-thread.js';
import type { Approach } from './approach.js';
import { Budget } from './budget.js';
import { OpenCall } from './call.js';
import type { ProjectFunction } from './functions.js';
import { LoopExits } from './loop-exits.js';
import type { Scene } from './scene.js';

const UNWOUND = 'an unseen exception or panic, or jumped out';

export interface Move {
  motion: Motion;
  thread: number;
}

interface StepperOptions {
  /** The call that is the caller of the first, as a test is of its subtest. */
  parent?: number;
  approach?: Approach;
  /** The test had to wait for its turn, and is met in the middle. */
  hasWaited?: boolean;
  /** True in this test alone, for a breakpoint in its function. */
  condition?: string;
}

/** Lives for one test, or for the whole process where no runner tells tests apart. */
export class Stepper {
  readonly budget: Budget;
  readonly #driver: Driver;
  readonly #exits: LoopExits;
  /** Outermost first. */
  readonly #open: OpenCall[] = [];
  /** By thread, outermost first: the calls that were last seen to begin in those that are not stepped. */
  readonly #elsewhere = new Map<number, OpenCall[]>();
  /** As `FUNCTION:LINE`, where a `step_in` led to nothing that is recorded. */
  readonly #notWorthEntering = new Set<string>();
  /** As `FILE:LINE`, since the last mark. */
  readonly #passes = new Map<string, number>();
  /** The outermost call has made another. */
  #hasCalled = false;
  #last: { motion: Motion; from?: OpenCall; line?: number } | undefined;

  constructor(
    private readonly scene: Scene,
    private thread: number,
    private readonly options: StepperOptions = {},
  ) {
    this.budget = new Budget(options.approach !== undefined);
    this.#driver = scene.driver;
    this.#exits = new LoopExits(scene.driver);
  }

  get innermost(): number {
    return this.#open.at(-1)?.id ?? this.options.parent ?? 0;
  }

  /** Takes in a stop of any thread. `entered` is the function at whose entry it is. */
  async advance(stop: DriverStop, entered: ProjectFunction | undefined): Promise<Move> {
    if (this.#open.length === 0) this.thread = stop.thread;
    const isOwn = stop.thread === this.thread;
    if (!isOwn && entered) await this.#noteOtherThread(stop.thread, entered);
    const stack = await this.#driver.stack(this.thread, 0, STACK_PAGE).catch(ignore);
    const top = stack && this.#topOf(stack);
    if (!stack || !top) {
      await this.end();
      return { motion: 'continue', thread: stop.thread };
    }
    const depth = stack.depth - stack.frames.indexOf(top);
    const arrived = isOwn && stop.reason === 'step';
    const before = this.#open.length;
    await this.#closeLeft(stack, isOwn ? { depth, stop, entered } : { depth });
    const cameBack = this.#open.length < before;

    const isNew = this.#open.at(-1)?.depth !== depth;
    const fn = this.scene.functions.code ? entered : this.scene.functions.of(top);
    if (isNew && isOwn && fn) await this.#enter(fn, stack, top, depth);
    const call = this.#open.find((each) => each.depth === depth);
    if (await this.#exits.reached(stop, call)) call?.update(await this.scene.valuesOf(top));
    // When another thread stops, this one may be anywhere within its line's code.
    if (call && !call.skipping && (isOwn || stack.frames[0] === top))
      await this.#reach(call, top, arrived && !cameBack);
    const motion = this.#motionFrom(call, top);
    this.#last = { motion, from: call, line: top.line };
    return { motion, thread: motion === 'continue' ? stop.thread : this.thread };
  }

  /** Brings every project frame of a failure or a standstill into the recording, at the line where it stands. */
  async standAt(thread: number, stack: DriverStack): Promise<void> {
    const parent = this.innermost;
    if (thread === this.thread) await this.#closeLeft(stack, { depth: stack.depth });
    else {
      this.leaveUnfinished();
      this.#open.splice(0, Infinity, ...this.#stillOpen(thread, stack));
    }
    this.thread = thread;
    const frames = [...stack.frames.entries()].reverse();
    for (const [index, frame] of frames) {
      const depth = stack.depth - index;
      let call = this.#open.find((each) => each.depth === depth);
      const isInner = depth > (this.#open.at(-1)?.depth ?? 0);
      const fn = !call && isInner && this.scene.functions.of(frame);
      // A macro such as `#[tokio::test]` has moved the function's lines into a closure.
      call ??= this.#open.find((each) => each.fn === fn && frame.function.startsWith(`${each.name}::`));
      if (fn && !call) {
        call = await this.#begin(fn, frame, depth, this.#open.at(-1)?.id ?? parent);
        call.skipLines();
      }
      const statement = call?.statementAt(frame.line);
      if (!call || !statement) continue;
      if (statement !== call.statement || call.skipping) call.begin(statement);
      call.update(await this.scene.valuesOf(frame));
    }
  }

  /** Nothing will catch this exception, so it ends every open call, unless the program `mayGoOn`. */
  raise(exception: string, mayGoOn = false): void {
    if (mayGoOn) {
      if (this.#open.length > 0) this.scene.events.add(['raise', this.innermost, exception]);
      return this.leaveUnfinished();
    }
    for (const call of this.#open.splice(0).reverse()) {
      this.scene.events.add(['raise', call.id, exception]);
      this.scene.events.add(['throw', call.id, exception]);
    }
  }

  /** The recording ends at a failed check, though the open calls would go on. */
  leaveUnfinished(): void {
    for (const call of this.#open) this.scene.events.add(['unfinished', call.id]);
  }

  /** Its test or its thread is over. The outermost call's result is never seen: no step can end in its caller. */
  async end(): Promise<void> {
    const [outermost, ...others] = this.#open.splice(0);
    if (outermost && others.length === 0) this.scene.events.add(['return', outermost.id, '']);
    await this.#exits.clear();
  }

  /** A signal or an `exit` may have ended the process in the middle of a call. */
  endWithProcess(): Promise<void> {
    const { from, line } = this.#last ?? {};
    if (from !== this.#open[0] || line !== from?.fn.end) this.#open.length = 0;
    return this.end();
  }

  /** No more is recorded, though its calls have not ended. */
  async giveUp(): Promise<void> {
    if (this.budget.runsOut()) for (const call of this.#open) call.skipLines();
    // Only the outermost is sure to be the same call if it is seen again.
    this.#open.splice(1);
    await this.#exits.clear();
  }

  /** Built-in drivers step from the innermost frame that is no library's. A declared one steps from the top. */
  #topOf({ frames }: DriverStack): DriverFrame | undefined {
    const own = frames.find(({ library }) => !library);
    return this.scene.functions.code ? own : own && frames[0];
  }

  async #closeLeft(
    { frames, depth: full }: DriverStack,
    { depth, stop, entered }: { depth: number; stop?: DriverStop; entered?: ProjectFunction },
  ): Promise<void> {
    const { code } = this.scene.functions;
    const last = this.#last;
    for (let call = this.#open.at(-1); call; call = this.#open.at(-1)) {
      const name = frames[full - call.depth]?.function ?? call.name;
      const isReentered = entered !== undefined && call.depth === depth;
      const isLoop =
        isReentered && entered === call.fn && this.#cannotHaveLeft(call, frames[full - depth + 1]);
      if (isLoop && call.skipping) await this.#leaveOut(call.fn);
      const isAnother = isReentered && !isLoop;
      if (call.depth <= depth && name === call.name && !isAnother) return;
      this.#open.pop();
      this.budget.ended(call);
      await this.#exits.clear(call);
      const next = this.#open.at(-1);
      if (last?.from !== call || (next && next.depth > depth && !call.isCleanUp)) {
        this.scene.events.add(call.isPoll ? ['return', call.id, ''] : ['throw', call.id, UNWOUND]);
        continue;
      }
      const isKnown =
        stop !== undefined &&
        !call.isCleanUp &&
        (code?.resultsAfter !== 'step_out' || last.motion === 'step_out');
      const caller = frames[full - depth];
      const result = isKnown && caller ? await this.#driver.returned(caller).catch(ignore) : undefined;
      this.scene.events.add(['return', call.id, this.scene.clip(result ?? '')]);
    }
  }

  /** A loop at the very start of a C function passes its entry again. A return would have ended the step. */
  #cannotHaveLeft(call: OpenCall, caller: DriverFrame | undefined): boolean {
    const last = this.#last;
    if (this.scene.functions.code?.resultsAfter !== 'step_out' || last?.from !== call) return false;
    return last.motion === 'next' || caller?.library === false;
  }

  async #enter(fn: ProjectFunction, stack: DriverStack, top: DriverFrame, depth: number): Promise<void> {
    if (!(await this.#admit(fn))) return;
    if (this.#open.length === 0 && this.options.hasWaited) {
      const callers = stack.frames.slice(stack.frames.indexOf(top) + 1);
      if (callers.some((frame) => this.scene.functions.of(frame))) {
        await this.standAt(this.thread, { frames: callers, depth: depth - 1 });
        this.#takeUp();
      }
    }
    const call = await this.#begin(fn, top, depth, this.innermost);
    // The compiler may have put a wrapper between.
    call.isCleanUp = stack.frames
      .slice(1, 3)
      .some((each) => each.function === this.scene.functions.code?.unwinder);
  }

  #takeUp(): void {
    for (const call of this.#open) call.skipping = false;
    const [{ fn, statement } = {}] = this.#open;
    const { condition } = this.options;
    if (fn && statement && condition !== undefined)
      this.scene.events.add([
        'mark',
        { place: { kind: 'line', file: fn.file, line: statement.line }, condition, hit: 1 },
      ]);
  }

  async #admit(fn: ProjectFunction): Promise<boolean> {
    this.#hasCalled ||= this.#open.length > 0;
    if (this.budget.allowsCall(fn)) return true;
    this.scene.events.add(['skipped', this.innermost, fn.id, 0]);
    await this.#leaveOut(fn);
    return false;
  }

  #leaveOut(fn: ProjectFunction): Promise<void> {
    // Its next call will not be seen, and could pass for the one that was.
    for (const [thread, calls] of this.#elsewhere)
      this.#elsewhere.set(
        thread,
        calls.filter((call) => call.fn !== fn),
      );
    return this.scene.functions.watch('off', [fn.index]);
  }

  async #begin(fn: ProjectFunction, frame: DriverFrame, depth: number, parent: number): Promise<OpenCall> {
    const isTest = this.#open.length === 0 && this.options.approach !== undefined;
    const call = await this.scene.openCall(fn, frame, { depth, parent, isTest });
    this.#open.push(call);
    return call;
  }

  /** Only one thread can be stepped, so another's call has its arguments and no more. */
  async #noteOtherThread(thread: number, fn: ProjectFunction): Promise<void> {
    const stack = await this.#driver.stack(thread, 0, STACK_PAGE);
    const [frame] = stack.frames;
    if (!frame || !(await this.#admit(fn))) return;
    const { depth } = stack;
    const callers = this.#stillOpen(thread, stack).filter((each) => each.depth < depth);
    const parent = callers.at(-1)?.id ?? this.innermost;
    const call = await this.scene.openCall(fn, frame, { depth, parent, isTest: false });
    call.skipLines();
    this.#elsewhere.set(thread, [...callers, call]);
    this.scene.note(
      'Only one thread was stepped. Of the calls in others, only the arguments are recorded. launch shows where each thread is.',
    );
  }

  /** Of the calls that were noted in another thread, those that its stack still has. */
  #stillOpen(thread: number, { frames, depth }: DriverStack): OpenCall[] {
    const noted = this.#elsewhere.get(thread) ?? [];
    return noted.filter((call) => frames[depth - call.depth]?.function === call.name);
  }

  /** `stepped`: a step has brought it here directly, rather than back from a call. */
  async #reach(call: OpenCall, frame: DriverFrame, stepped: boolean): Promise<void> {
    const statement = frame.file === undefined ? undefined : call.statementAt(frame.line);
    const isAgain = stepped && this.#last?.from === call && this.#last.line === frame.line;
    if (statement && statement === call.statement && !isAgain) return;
    const values = this.#last?.from === call || call.statement ? await this.scene.valuesOf(frame) : undefined;
    if (values) call.update(values, statement);
    if (!statement || call.isRemainder(statement, frame.address)) return;
    const pass = call.passesOf(statement) + 1;
    if (!this.budget.allowsLine(call, pass)) {
      call.skipLines();
      if (pass > 1) await this.#exits.watch(call);
      return;
    }
    if (call.isTest) await this.#renewIfNearer(call, statement, values ?? new Map<string, string>());
    call.begin(statement, frame.address);
  }

  async #renewIfNearer(
    { fn }: OpenCall,
    { line, end = line }: RecordedStatement,
    values: Map<string, string>,
  ): Promise<void> {
    const key = `${fn.file}:${line}`;
    const hit = (this.#passes.get(key) ?? 0) + 1;
    this.#passes.set(key, hit);
    const nearness = this.options.approach?.nearer(fn, line, end, values);
    if (!nearness) return;
    this.budget.renew(nearness);
    if (!this.#hasCalled) return;
    this.#passes.clear();
    this.scene.events.add(['mark', { place: { kind: 'line', file: fn.file, line }, hit }]);
    await this.scene.functions.watch('stop', this.scene.functions.indexes);
  }

  #motionFrom(call: OpenCall | undefined, { line }: DriverFrame): Motion {
    const { code } = this.scene.functions;
    if (!call) {
      const { from, line: callingLine } = this.#last ?? {};
      if (from) this.#notWorthEntering.add(`${from.fn.id}:${callingLine}`);
      return this.#open.length > 0 ? 'step_out' : 'continue';
    }
    if (call.skipping || (code?.resultsAfter === 'step_out' && line === call.fn.end)) return 'step_out';
    return code || this.#notWorthEntering.has(`${call.fn.id}:${line}`) ? 'next' : 'step_in';
  }
}
