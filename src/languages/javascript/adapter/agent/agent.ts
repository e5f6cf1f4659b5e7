import { close as closeInspector } from 'node:inspector';
import { setTimeout } from 'node:timers';
import type { Evaluation, Variable } from '../../../../protocol/results.js';
import type { Cause, LoadPausePolicy, Page, RawStack, ScopeLayout } from './contract.js';
import { Reevaluations } from './reevaluations.js';
import { FunctionEntries } from './function-entries.js';
import { pendingWork } from './event-loop.js';
import { Failures } from './failures.js';
import { FrameValues, type Evaluator } from './frame-values.js';
import { LoadPauses } from './load-pauses.js';
import { LocalSession } from './local-session.js';
import { Outbox } from './outbox.js';
import { Previews } from './previews.js';
import { Probes } from './probes.js';
import { rethrowFromScripts, shareWithContexts, watchBlockingCalls, watchEnd } from './process-hooks.js';
import { RunnerClock } from './runner-clock.js';
import { Tracer } from './tracer.js';

const realSetTimeout = setTimeout;

/**
 * The adapter's other half, inside the program's thread. The inspector sends values whole and makes each
 * decision a round trip, so previews and probes are worked out here and only short texts leave.
 */
export class Agent {
  readonly local: LocalSession;
  readonly previews: Previews;
  readonly outbox: Outbox;
  readonly tracer: Tracer;
  readonly probes: Probes;
  readonly failures: Failures;
  readonly reevaluations = new Reevaluations();
  readonly entries = new FunctionEntries();
  readonly clock = new RunnerClock();
  readonly pendingWork = pendingWork;
  readonly #loadPauses: LoadPauses;
  readonly #undo: (() => void)[];
  #frame: FrameValues | undefined;

  /** `name` is its global name, and `binding` the inspector's way out. */
  constructor(
    private readonly name: string,
    binding: (text: string) => void,
  ) {
    Object.defineProperty(globalThis, name, { value: this, configurable: true });
    this.local = new LocalSession(`${name}.local`);
    const hidden = this.local.hidden.bind(this.local);
    this.previews = new Previews(hidden);
    this.outbox = new Outbox(binding);
    this.tracer = new Tracer(this.outbox, this.previews, hidden);
    this.probes = new Probes(this.outbox, this.previews, this.tracer);
    this.failures = new Failures(this.previews);
    this.#loadPauses = new LoadPauses(this.local, this.outbox);
    const unwatch = watchEnd({
      uncaught: (error) => this.failures.raise(error, true) && this.#pauseHere({ kind: 'failure' }),
      exit: (code) => {
        this.flush();
        this.#pauseHere({ kind: 'exit', code });
      },
    });
    this.#undo = [
      ...unwatch,
      ...rethrowFromScripts(),
      ...watchBlockingCalls((stack) => this.outbox.notify({ kind: 'blocked', stack })),
      ...shareWithContexts(name, this),
    ];
  }

  setLoadPauses(policy: LoadPausePolicy): void {
    this.#loadPauses.policy = policy;
  }

  thrown(error: unknown, stack: RawStack): void {
    this.failures.thrown(error, stack);
    this.tracer.thrown(error);
    this.entries.forget();
  }

  /** A test runner has taken this error as a test's failure. */
  testFailed(error: unknown): boolean {
    return (
      error !== undefined && this.failures.raise(error, false) && this.outbox.pauseFor({ kind: 'failure' })
    );
  }

  /** For a runner whose assertions throw nothing. */
  assertionFailed(facts: { message?: unknown; actual?: unknown; expected?: unknown }): boolean {
    const [actual, expected] = [facts.actual, facts.expected].map((value) => this.previews.line(value));
    const compared = 'expected' in facts ? `: got ${actual}, expected ${expected}` : '';
    const error = new Error(this.previews.plain(facts.message ?? 'failed') + compared);
    return this.testFailed(Object.assign(error, { name: 'AssertionError' }));
  }

  /** Gives an idle event loop something to pause in. */
  wake(): void {
    realSetTimeout(() => this.#pauseHere({ kind: 'idle' }), 0).unref();
  }

  flush(): void {
    this.tracer.sweep();
    this.outbox.flush();
  }

  /** Chooses the frame for the calls that follow: a live one by its scopes, or the current failure's by index. */
  select(frame: ScopeLayout | number, objects: unknown[] = []): this {
    this.#frame = typeof frame === 'number' ? this.failures.frame(frame) : FrameValues.take(frame, objects);
    return this;
  }

  variables(which: 'locals' | 'globals', fresh?: Evaluator): Variable[] {
    return this.#frame?.list(which, this.previews, fresh) ?? [];
  }

  summary(names: string[]): string | undefined {
    return this.#frame?.summary(names, this.previews);
  }

  /** Without `live`, the selected frame's copies serve, or else the global scope. */
  evaluate(source: string, page: Page, live?: Evaluator): Omit<Evaluation, 'expression'> {
    const evaluator = live ?? this.#frame?.evaluator() ?? eval;
    try {
      return this.previews.open(this.#withImports(source, evaluator), page);
    } catch (error) {
      return { error: this.previews.thrown(error) };
    }
  }

  /** Ends the process without letting it run on. */
  end(): void {
    process.kill(process.pid, 'SIGKILL');
  }

  /** Leaves the program as it was found. */
  uninstall(closePort: boolean): void {
    this.#frame = undefined;
    for (const undo of this.#undo) undo();
    this.tracer.close();
    this.local.close();
    Reflect.deleteProperty(globalThis, this.name);
    if (closePort) closeInspector();
  }

  #withImports(source: string, evaluator: Evaluator): unknown {
    const names = new Set(source.match(/(?<![\w$.])[a-z_$][\w$]*/gi));
    const aliases = [...names].flatMap((name) => {
      const path = this.#frame?.importPath(name);
      return path && evaluator(`typeof ${name}`) === 'undefined' ? [`${name} = ${path}`] : [];
    });
    return evaluator(aliases.length > 0 ? `const ${aliases.join(', ')}; ${source}` : source);
  }

  #pauseHere(cause: Cause): void {
    this.outbox.pauseFor(cause);
    // eslint-disable-next-line no-debugger -- the adapter takes over here
    debugger;
  }
}
