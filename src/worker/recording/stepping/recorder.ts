// Records one process through its debugger: which tests it runs, and the steps of those that are asked for.
import type { Driver, DriverStop } from '../../../languages/driver.js';
import { EXEC_SITE, type TestSign } from '../../../languages/project-code.js';
import type { ProbeEvent } from '../../../protocol/breakpoints.js';
import { debuggerError, isKind, messageOf } from '../../../protocol/errors.js';
import type { RecordingRequest } from '../../../protocol/recording.js';
import type { TestEvent, TestFailure } from '../../../protocol/test-events.js';
import { ignore, Sequence } from '../../../support/async.js';
import { plural } from '../../../support/text.js';
import { STACK_PAGE } from '../../execution/stopped-thread.js';
import type { DriverRecorder, WorkerHost } from '../../host/host.js';
import { Approach } from './approach.js';
import { readFailure } from './failure.js';
import type { ProjectFunction } from './functions.js';
import { Scene } from './scene.js';
import { enteredAt, Signs } from './signs.js';
import { Stepper, type Move } from './stepper.js';
import { TestLog, type LiveTest } from './test-log.js';

/** When many tests are asked for, none begins to be stepped after this. One that fails is then run again. */
const MANY_TESTS_MS = 10_000;
/** Where a debugger's stop on entry is in its runtime, the program's own start is one of these. */
const MAINS = ['main', 'main.main'];
/** Rust prints a panic before it stops, and the failure has all of that. */
const PANIC_REPORT = /\n?thread '.*panicked at (?![^]*\nthread ')[^]*/;

export class Recorder implements DriverRecorder {
  readonly #scene: Scene;
  readonly #tests: TestLog;
  readonly #turns = new Sequence();
  /** By the test that each records; without a runner, by `undefined`. */
  readonly #steppers = new Map<LiveTest | undefined, Stepper>();
  /** Threads may stop together, and the program moves only after the last. */
  #unhandled = 0;
  #signs: Signs | undefined;
  #firstSteppedAt: number | undefined;
  /** What was printed since the test that is stepped began. */
  #printed: (() => string) | undefined;
  #hasFailed = false;
  #awaitsEntry = true;
  #isLimited = false;

  constructor(
    private readonly driver: Driver,
    private readonly request: RecordingRequest,
    private readonly host: WorkerHost,
  ) {
    this.#scene = new Scene(driver, request);
    this.#tests = new TestLog(this.#scene.events);
  }

  /** Before the program runs. */
  async configure(): Promise<void> {
    const { functions, events } = this.#scene;
    const runner = await functions.load((fn) => this.#tests.entered(fn));
    const mustPanic = [...(runner?.tests?.values() ?? [])].some((test) => test.panic !== undefined);
    await this.driver.setExceptions(mustPanic ? 'all' : 'uncaught');
    if (runner) {
      events.add(['runner', { name: runner.name, covers: 'calls' }]);
      this.#signs = new Signs(runner, (test) => this.#inTurn(() => this.#resumeTest(test)));
      await this.#signs.install(this.driver, functions);
    }
    if (!runner || this.request.detail.kind === 'all') {
      this.#steppers.set(undefined, new Stepper(this.#scene, 0));
      await functions.watch('stop', functions.indexes);
    }
    events.flush();
  }

  probes(events: ProbeEvent[]): void {
    for (const event of events) this.#signs?.onProbe(event);
  }

  /** An agent may see a skip that no stop shows. */
  test(event: TestEvent): void {
    if (event.kind !== 'ended' || event.outcome !== 'skipped') return;
    this.#inTurn(() => {
      this.#tests.skip();
      return Promise.resolve();
    });
  }

  stopped(stop: DriverStop): void {
    this.#unhandled++;
    this.#inTurn(async () => {
      const move = await this.#handle(stop);
      this.#scene.events.flush();
      if (--this.#unhandled === 0 && move) await this.driver.resume(move.motion, move.thread);
    });
  }

  /** The process has ended. All is written at once, since the debug session may be about to end too. */
  finished(): void {
    const { current } = this.#tests;
    for (const stepper of this.#steppers.values()) {
      this.#scene.note(stepper.budget.describe());
      stepper.endWithProcess().catch(ignore);
    }
    this.#steppers.clear();
    // A runner that tells of each test's end has not told of this one's.
    if (current && (current.failed || this.#signs?.runner.tests)) this.#endTest(current, undefined);
    this.#tests.flush();
    if (this.#tests.unmeasured > 0 && this.request.detail.kind !== 'test')
      this.#scene.note(
        `To save time, the suspects leave out what ${plural(this.#tests.unmeasured, 'test')} called.`,
      );
    this.#scene.events.add(['end']);
    this.#scene.events.flush();
  }

  #inTurn(job: () => Promise<void>): void {
    this.#turns.run(job).catch((error: unknown) => {
      // A lost connection is reported by whoever watches the debugger.
      if (isKind(error, 'died') || this.host.signal.aborted) return;
      this.host.fail(debuggerError(`The recording broke off: ${messageOf(error)}`));
    });
  }

  /** Undefined when the program is not to move again. */
  async #handle(stop: DriverStop): Promise<Move | undefined> {
    const { functions } = this.#scene;
    if (stop.sites?.includes(EXEC_SITE)) await this.#onExec();
    const entered = enteredAt(stop, functions);
    const signs = this.#signs?.read(stop, entered) ?? [];
    for (const sign of signs) {
      if (sign.kind === 'checked') await this.#onFailure(stop);
      else await this.#follow(sign, stop.thread);
    }
    if (entered) this.#tests.entered(entered);
    if (stop.reason === 'exception') await this.#onFailure(stop);
    const { detail } = this.request;
    if (detail.kind === 'test' && this.#firstSteppedAt !== undefined && this.#isSubjectOver(signs)) {
      this.#scene.events.flush();
      this.host.endRun();
      return undefined;
    }
    if (!functions.code && this.#awaitsEntry) await this.#findEntry(stop);
    return (await this.#step(stop, entered)) ?? { motion: 'continue', thread: stop.thread };
  }

  async #onExec(): Promise<void> {
    this.#scene.note(
      'The program called exec, and what ran after that was not recorded. Explain that command by itself.',
    );
    for (const stepper of this.#steppers.values()) await stepper.giveUp();
    this.#steppers.clear();
  }

  #isSubjectOver(signs: TestSign[]): boolean {
    const hasEnded = signs.some(({ kind }) => kind === 'ended') && !this.#tests.find(this.#subject ?? '');
    const { detail } = this.request;
    // If it has passed, the one that failed may be a test of the same name in another of the command's programs.
    const awaitsFailure = detail.kind === 'test' && detail.subject?.failure !== undefined;
    return this.#hasFailed || (hasEnded && !awaitsFailure);
  }

  async #step(stop: DriverStop, entered: ProjectFunction | undefined): Promise<Move | undefined> {
    const stepper = this.#stepper;
    if (!stepper) return undefined;
    if (!stepper.budget.runsOut()) return stepper.advance(stop, entered);
    await stepper.giveUp();
    await this.#scene.functions.watch('once', this.#scene.functions.indexes);
    return undefined;
  }

  get #stepper(): Stepper | undefined {
    let test = this.#tests.current;
    while (test && !this.#steppers.has(test)) test = test.parent;
    return this.#steppers.get(test);
  }

  /** The one test that is to be recorded. */
  get #subject(): string | undefined {
    const { detail } = this.request;
    return detail.kind === 'test' ? (detail.subject?.test ?? detail.test) : undefined;
  }

  async #follow(sign: Exclude<TestSign, { kind: 'checked' }>, thread: number): Promise<void> {
    const tests = this.#tests;
    if (sign.kind === 'started') {
      const test = tests.start(sign.test, thread, sign.mark);
      test.panic = [...(this.#signs?.runner.tests?.values() ?? [])].find(
        ({ name }) => name === sign.test,
      )?.panic;
      return this.#watchTest(test);
    }
    const test = sign.test === undefined ? tests.current : tests.find(sign.test);
    if (!test) return;
    const wasStepped = this.#steppers.has(test);
    await this.#dropStepper(test);
    if (sign.kind === 'ended') {
      this.#endTest(test, sign.outcome);
    } else {
      test.runsAlone = sign.runsAlone;
      // It will be recorded anew when it goes on, which must be in another run of its parents.
      if (wasStepped && this.#steppers.size === 0) tests.switchTo(undefined);
      tests.switchTo(test.parent);
    }
    if (wasStepped && !this.#stepper)
      await this.#scene.functions.watch('once', this.#scene.functions.indexes);
  }

  #endTest(test: LiveTest, outcome: Extract<TestSign, { kind: 'ended' }>['outcome']): void {
    if (test.panic !== undefined)
      this.#tests.fail(test, { type: 'test failure', message: 'it did not panic', stack: [] });
    this.#tests.end(test, outcome);
  }

  async #resumeTest(name: string): Promise<void> {
    const test = this.#tests.find(name);
    if (!test) return;
    // Go lets the next test go on before it reports the last one's end.
    const over = this.#tests.supersededBy(test);
    if (over) await this.#follow({ kind: 'ended', test: over.name }, over.thread);
    this.#tests.switchTo(test);
    await this.#watchTest(test, true);
  }

  /** At a test's start: steps it, or notes what it calls, or neither. */
  async #watchTest(test: LiveTest, hasWaited = false): Promise<void> {
    const { functions, events } = this.#scene;
    const { detail } = this.request;
    if (detail.kind === 'all') return;
    if (!this.#isToBeStepped(test)) {
      if (detail.kind !== 'test' && test.isMeasured) await functions.watch('once', functions.indexes);
      return;
    }
    const failure = detail.kind === 'test' ? detail.subject?.failure : undefined;
    const parent = test.parent && this.#steppers.get(test.parent)?.innermost;
    const options = {
      parent,
      hasWaited,
      approach: failure && new Approach(failure),
      condition: test.mark.condition,
    };
    this.#steppers.set(test, new Stepper(this.#scene, test.thread, options));
    this.#printed = this.host.collectOutput();
    test.isMeasured = true;
    events.add(['mark', test.mark]);
    await functions.watch('stop', functions.indexes);
  }

  #isToBeStepped(test: LiveTest): boolean {
    const { detail } = this.request;
    const outermost = (each: LiveTest): LiveTest => (each.parent ? outermost(each.parent) : each);
    const isAsked =
      detail.kind === 'tests'
        ? outermost(test).name.includes(detail.part) && !this.#hasFailed
        : test.name === this.#subject;
    if (!isAsked || this.#isLimited) return false;
    this.#firstSteppedAt ??= Date.now();
    return true;
  }

  async #dropStepper(test: LiveTest | undefined): Promise<void> {
    const stepper = this.#steppers.get(test);
    const { detail } = this.request;
    if (!stepper) return;
    this.#steppers.delete(test);
    // Of all the tests that are stepped with `repeat`, only one that fails is explained.
    if (detail.kind !== 'tests' || detail.part !== '') this.#scene.note(stepper.budget.describe());
    await stepper.end();
    if (
      detail.kind === 'tests' &&
      !this.#isLimited &&
      Date.now() - (this.#firstSteppedAt ?? 0) > MANY_TESTS_MS
    ) {
      this.#isLimited = true;
      this.#scene.events.add(['limit', 'time']);
    }
  }

  async #onFailure(stop: DriverStop): Promise<void> {
    const scene = this.#scene;
    // Where tests run side by side, the last to begin need not be the one that fails.
    const named = this.#tests.find(stop.test ?? '');
    if (named?.runsAlone === false) this.#tests.switchTo(named);
    const test = this.#tests.current;
    if (test?.failed === 'itself' || (!test && this.#hasFailed)) return;
    const stepper = this.#stepper;
    const runner = this.#signs?.runner;
    const awaited = test?.panic;
    const seen = runner?.isCaught && (await readFailure(scene, stop, runner, undefined));
    if (seen && (await this.#survives(test, stop, seen))) return;
    const survived = seen?.type === 'panic' ? test?.survived : undefined;
    const isResumed = stop.reason !== 'exception';
    if (test && awaited && seen) {
      test.panic = undefined;
      if (awaited.isMetBy(isResumed ? (survived?.failure ?? seen) : seen)) return;
    }
    const last = await readFailure(scene, stop, runner, stepper);
    if (!last) return;
    // What a test makes of another thread's panic says less than that panic.
    const failure = survived && (isResumed || survived.thread !== stop.thread) ? survived.failure : last;
    if (stepper && this.#printed)
      failure.printed = this.#printed().replace(PANIC_REPORT, '') + (stop.testOutput ?? '');
    if (awaited?.part) failure.message += `\nThe test expects a panic with "${awaited.part}".`;
    this.#tests.flush();
    if (test) this.#tests.fail(test, failure);
    else scene.events.add(['failure', failure]);
    if (!stepper) return;
    this.#hasFailed = true;
    scene.note(stepper.budget.describe());
    await stepper.giveUp();
    this.#steppers.clear();
    await scene.functions.watch(test ? 'once' : 'off', scene.functions.indexes);
  }

  /** Whether a panic leaves its test running. One that failed the first run is known to end it later. */
  async #survives(test: LiveTest | undefined, stop: DriverStop, failure: TestFailure): Promise<boolean> {
    const { detail } = this.request;
    const known =
      detail.kind === 'test' && test?.name === this.#subject ? detail.subject?.failure : undefined;
    const isKnown = known?.message === failure.message && known.stack[0]?.line === failure.stack[0]?.line;
    if (failure.type !== 'panic' || isKnown) return false;
    const { thread } = stop;
    const { frames } = await this.driver.stack(thread, 0, STACK_PAGE);
    if (thread === (test?.thread ?? thread) && !this.#signs?.runner.isCaught?.(frames)) return false;
    if (test && stop.reason === 'exception') test.survived = { failure, thread };
    return true;
  }

  async #findEntry({ thread }: DriverStop): Promise<void> {
    const stack = await this.driver.stack(thread, 0, 1).catch(ignore);
    this.#awaitsEntry = !stack?.frames.some((frame) => this.#scene.functions.of(frame));
    const names = this.#awaitsEntry ? MAINS : [];
    await this.driver.setFunctionSites(
      names.map((name) => ({ key: name, place: { kind: 'function', name }, probes: [] })),
    );
  }
}
