import { close as closeInspector } from 'node:inspector';
import { setTimeout } from 'node:timers';
import type { Variable } from '../../../../protocol/results.js';
import type { ValueLimits } from '../../../shared/limits.js';
import { watchTests } from '../../runners/index.js';
import { AsyncStacks } from './async-stacks.js';
import { Awaits } from './awaits.js';
import type {
  Cause,
  Evaluated,
  FrameNames,
  KeptFrame,
  LoadPausePolicy,
  Page,
  RawStack,
  ScopeLayout,
  StoredName,
} from './contract.js';
import { Reevaluations } from './reevaluations.js';
import { FunctionEntries } from './function-entries.js';
import { pendingWork, unsentOutput } from './event-loop.js';
import { Failures } from './failures.js';
import { FrameValues, type Evaluator } from './frame-values.js';
import { LoadPauses } from './load-pauses.js';
import { LocalSession } from './local-session.js';
import { Outbox } from './outbox.js';
import { Previews } from './previews.js';
import { Probes } from './probes.js';
import {
  askVitestForMaps,
  rethrowFromScripts,
  shareWithContexts,
  watchBlockingCalls,
  watchEnd,
} from './process-hooks.js';
import { dataOf, errorText, isError, isObject } from './reflect.js';
import { RunnerClock } from './runner-clock.js';
import { runsTests, Tests } from './tests.js';
import { Tracer } from './tracer.js';
import { UnreadableVariables } from './unreadable.js';

const realSetTimeout = setTimeout;

/**
 * The adapter's other half, inside the program's thread. The inspector sends values whole and makes each
 * decision a round trip, so previews and probes are worked out here and only short texts leave.
 *
 * It lives in a context of its own, out of reach of whatever the program does to its built-in classes.
 */
export class Agent {
  readonly local: LocalSession;
  readonly previews: Previews;
  readonly outbox: Outbox;
  readonly tracer: Tracer;
  readonly tests: Tests;
  readonly probes: Probes;
  readonly failures: Failures;
  readonly reevaluations = new Reevaluations();
  readonly entries = new FunctionEntries();
  readonly unreadable = new UnreadableVariables();
  readonly asyncStacks: AsyncStacks;
  readonly awaits = new Awaits(() => this.asyncStacks.burst());
  readonly clock = new RunnerClock();
  readonly pendingWork = pendingWork;
  readonly unsentOutput = unsentOutput;
  readonly #loadPauses: LoadPauses;
  readonly #caught = new WeakSet();
  readonly #undo: (() => void)[];
  #frame: FrameValues | undefined;

  /** `name` is the variable that holds it, and `binding` the inspector's way out. */
  constructor(name: string, binding: (text: string) => void, limits: ValueLimits) {
    this.local = new LocalSession(`${name}.local`);
    this.asyncStacks = new AsyncStacks(this.local);
    const hidden = this.local.hidden.bind(this.local);
    this.previews = new Previews(hidden, limits);
    this.outbox = new Outbox(binding);
    this.tracer = new Tracer(this.outbox, this.previews, hidden);
    this.tests = new Tests(
      this.outbox,
      (error, failed) => {
        if (this.failures.raise(error, false, failed)) this.#pauseHere({ kind: 'failure' });
      },
      // A pause ends only once the adapter has read all that came before it.
      () => this.#pauseHere({ kind: 'delivery' }),
      () => {
        this.failures.testBegan();
        this.awaits.testBegan();
      },
    );
    this.probes = new Probes(this.outbox, this.previews, this.tracer, this.tests);
    this.failures = new Failures(this.previews);
    this.#loadPauses = new LoadPauses(this.local, this.outbox);
    const unwatch = watchEnd({
      uncaught: (error) => this.failures.raise(error, true) && this.#pauseHere({ kind: 'failure' }),
      exit: (code, drained) => {
        this.flush();
        this.#pauseHere({
          kind: 'exit',
          code,
          abandoned: drained && !this.tests.over ? this.awaits.pending() : undefined,
        });
      },
    });
    this.#undo = [
      ...unwatch,
      ...rethrowFromScripts(),
      ...watchBlockingCalls((stack) => this.outbox.notify({ kind: 'blocked', stack })),
      ...shareWithContexts(name, this),
      askVitestForMaps(),
    ];
  }

  /** The adapter's code runs in the program's realm, so it makes its arrays and objects through these two. */
  list(...items: unknown[]): unknown[] {
    return items;
  }

  parse(json: string): unknown {
    return JSON.parse(json);
  }

  /** Joins the conditions that share a breakpoint. */
  any(...answers: unknown[]): boolean {
    return answers.includes(true);
  }

  setLoadPauses(policy: LoadPausePolicy): void {
    this.#loadPauses.policy = policy;
  }

  /** `objects` are the scopes of the frames that `layouts` describes. */
  thrown([error, ...objects]: unknown[], stack: RawStack, layouts: ScopeLayout[], inProject: boolean): void {
    this.failures.thrown(error, stack, inProject);
    this.failures.keep(layouts, objects);
    this.tracer.thrown(error);
  }

  /** The hooks cannot be taken out again, so a program that was attached to gets them only if it runs tests. */
  watchTests(attached: boolean): void {
    if (!attached || runsTests()) watchTests(this.tests, { prints: this.tests.prints });
  }

  /** A test runner that gives no events has taken this error as a test's failure. */
  testFailed(error: unknown): boolean {
    return (
      error !== undefined && this.failures.raise(error, false) && this.outbox.pauseFor({ kind: 'failure' })
    );
  }

  /** A web framework has taken this error from a handler. One that stands for a 4xx answer is the program's own doing. */
  caught(by: string, error: unknown): false {
    const status = dataOf(error, 'status') ?? dataOf(error, 'statusCode');
    if (!isObject(error) || this.#caught.has(error) || (typeof status === 'number' && status < 500))
      return false;
    this.#caught.add(error);
    this.outbox.notify({ kind: 'caught', by, error: this.failures.text(error) });
    return false;
  }

  /** Gives an idle event loop something to pause in. */
  wake(): void {
    realSetTimeout(() => this.#pauseHere({ kind: 'idle' }), 0).unref();
  }

  flush(): void {
    this.tracer.sweep();
    this.outbox.flush();
  }

  /** Chooses the frame for the calls that follow: a live one by its scopes, or one that was kept at a throw. */
  select(frame: ScopeLayout | KeptFrame, objects: unknown[] = []): this {
    this.#frame = 'error' in frame ? this.failures.frame(frame) : FrameValues.take(frame, objects);
    return this;
  }

  variables(which: 'locals' | 'globals', names: FrameNames, fresh?: Evaluator): Variable[] {
    return this.#frame?.list(which, this.previews, this.tests, names, fresh) ?? [];
  }

  named(names: StoredName[], fresh?: Evaluator): Variable[] {
    return this.#frame?.named(names, this.previews, fresh) ?? [];
  }

  summary(names: string[]): string | undefined {
    return this.#frame?.summary(names, this.previews, this.tests);
  }

  /** Code for the selected frame, which is gone. Most frames in packages have no copy, and then it sees only globals. */
  inCopy(code: string): unknown {
    return (this.#frame ?? new FrameValues(undefined, [], [], {})).compile(code);
  }

  privateField(object: unknown, name: string): unknown {
    const field = isObject(object) ? this.local.hidden(object).find((each) => each.name === name) : undefined;
    if (!field) throw new TypeError(`There is no field ${name} in ${this.previews.line(object, 40)}`);
    return field.value;
  }

  evaluate(read: () => unknown, page: Page | 'truth', timeoutMs: number): Evaluated {
    const skipped = (this.outbox.skipped = new Set());
    let answer: Evaluated = { timedOut: true };
    this.local.runWithBreakpoints(() => {
      try {
        answer = page === 'truth' ? { value: String(Boolean(read())) } : this.previews.open(read(), page);
      } catch (error) {
        const kind = isError(error) && errorText(error, 'name') === 'ReferenceError' ? 'name' : 'exception';
        answer = { failure: { kind, text: this.previews.thrown(error) } };
      }
    }, timeoutMs);
    this.outbox.skipped = undefined;
    this.unreadable.forget();
    this.flush();
    return { ...answer, skipped: [...skipped] };
  }

  /** The thread is about to run on, and nothing of the stop may keep the program's objects alive. */
  resumed(): void {
    this.#frame = undefined;
    this.failures.release();
    this.clock.resumed();
  }

  /** Ends the process without letting it run on. */
  end(): void {
    process.kill(process.pid, 'SIGKILL');
  }

  /** Leaves the program as it was found. */
  uninstall(closePort: boolean): void {
    this.#frame = undefined;
    for (const undo of this.#undo) undo();
    this.tests.close();
    this.tracer.close();
    this.awaits.close();
    this.asyncStacks.set('never');
    this.local.close();
    if (closePort) closeInspector();
  }

  #pauseHere(cause: Cause): void {
    if (!this.outbox.pauseFor(cause)) return;
    // eslint-disable-next-line no-debugger -- the adapter takes over here
    debugger;
  }
}
