import type { Binding, ExceptionMode } from '../../../protocol/breakpoints.js';
import { debuggerError, isKind, messageOf, unsupported } from '../../../protocol/errors.js';
import type { Motion } from '../../../protocol/messages.js';
import { ignore } from '../../../support/async.js';
import type {
  DataSite,
  Driver,
  DriverEvents,
  DriverException,
  DriverFrame,
  DriverStop,
  FunctionSite,
  LineSite,
  ProbeRunner,
  SampledThread,
} from '../../driver.js';
import type { Host } from '../../language.js';
import { exitFromStatus } from '../../shared/exit-status.js';
import { pendingElsewhere } from '../../shared/wrapper.js';
import type { CallOptions } from '../values/evaluator.js';
import { formatResults } from '../values/format.js';
import { CURRENT, type Command, type State, type Value } from './api.js';
import { watchKeptSignals, watchOtherPrograms } from './blind-spots.js';
import type { DelveClient } from './client.js';
import { Failures } from './failures.js';
import { Inspector, scopeOf } from './inspector.js';
import { Passes } from './passes.js';
import { addressesOf, Places } from './places.js';
import { Probes } from './probes.js';
import { GoProjectCode } from './project-code.js';
import { Runner } from './runner.js';
import { Sites } from './sites.js';
import { GoroutineStep } from './goroutine-step.js';
import type { Target } from './target.js';
import { testAt } from './tests.js';
import { SharedBreakpoints } from './shared-breakpoints.js';
import { Watches } from './watches.js';

const BUSY_PASSES = 20;
const OPTIMISED =
  'the binary is optimised, so lines may run without passing a breakpoint, and variables may be missing or wrong; rebuild it with go build -gcflags="all=-N -l"';

export class DelveDriver extends Inspector implements Driver {
  readonly capabilities = ['sample', 'traceResults', 'dataBreakpoints', 'memory'] as const;
  readonly mainThread = 1;
  readonly code: GoProjectCode;
  readonly #breakpoints: SharedBreakpoints;
  readonly #places: Places;
  readonly #sites: Sites;
  readonly #watches: Watches;
  readonly #failures: Failures;
  readonly #passes: Passes;
  readonly #runner: Runner;
  /** Of goroutines that stopped together with the one reported. */
  #waiting: DriverStop[] = [];
  #last: { stop: DriverStop; state: State } | undefined;
  #step: GoroutineStep | undefined;
  #passCount = 0;
  #watchesRecovery = false;

  constructor(
    client: DelveClient,
    host: Host,
    private readonly events: DriverEvents,
    private readonly target: Target,
  ) {
    super(client, host);
    const places = (this.#places = new Places(client, this.sources));
    const probes = new Probes(
      (expression, { goroutine }) => {
        this.#passes.requireStopped(goroutine);
        return this.evaluator.values(expression, { GoroutineID: goroutine, Frame: 0 });
      },
      (seen) => {
        if (++this.#passCount === BUSY_PASSES) target.expectTraffic();
        events.probes(seen);
      },
      this.sources,
    );
    this.#breakpoints = new SharedBreakpoints(client);
    this.#sites = new Sites(this.sources, places, this.#breakpoints, probes);
    this.#watches = new Watches(client, probes, host);
    this.#failures = new Failures(client, places, this.#breakpoints, host);
    this.#passes = new Passes(this.#breakpoints, this.#watches, this.#failures, host);
    this.#runner = new Runner(client, {
      passes: (state) => {
        for (const [key, binding] of this.#watches.expire(state.WatchOutOfScope ?? []))
          events.bound(key, binding);
        return this.#passes.handle(state);
      },
      hidesWrite: (state, command) => this.#passes.hidesWrite(state, command),
      afterInstruction: (state) => this.#passes.afterInstruction(state),
      passesDuringCall: (state, thread, counts) => this.#passes.handleDuringCall(state, thread, counts),
      stopped: (stops, state) => this.#report(stops, state),
      exited: (status) => {
        events.finished();
        target.owner.exited(exitFromStatus(status));
      },
      failed: (error) => {
        // A lost connection and a dead program are reported by their own paths.
        if (!isKind(error, 'died') && !target.isDead)
          host.fail(debuggerError(`Delve failed: ${messageOf(error)}`));
      },
      note: (text) => host.note(text),
    });
    this.code = new GoProjectCode(client, this.sources, this.#breakpoints, (job) =>
      this.#runner.whileStopped(job),
    );
    void client.closed.then(() => events.closed());
  }

  async open(configure: () => Promise<void>): Promise<void> {
    const state = await this.target.open();
    await this.sources.load(this.target.spec.cwd, this.target.spec.pathMappings);
    if (await this.#places.checkOptimised()) this.events.tracingLost(OPTIMISED);
    await configure();
    if (this.target.isCore) {
      await this.#report([{ thread: await this.#failures.crashed(state), reason: 'exception' }], state);
      return;
    }
    await watchOtherPrograms(this.#places, this.#breakpoints, (what) => this.events.tracingLost(what));
    await watchKeptSignals(this.#places, this.#breakpoints, (text) => this.host.note(text));
    if (this.target.spec.stopOnEntry) await this.#sites.stopOnEntry();
    await this.target.ready;
    this.#runner.start({ name: 'continue' });
  }

  async detach(terminate: boolean): Promise<void> {
    await this.#runner.release();
    if (!terminate && !this.target.isCore && !this.target.isDead) {
      await this.#watches.replace([], undefined);

      await this.#breakpoints.clear();
    }
    await this.target.leave(terminate);
  }

  runnerOf(): ProbeRunner {
    return 'driver';
  }

  setLineSites(file: string, sites: LineSite[]): Promise<Binding[]> {
    return this.#bind(sites, () => this.#sites.setLines(file, sites));
  }

  setFunctionSites(sites: FunctionSite[]): Promise<Binding[]> {
    return this.#bind(sites, () => this.#sites.setFunctions(sites));
  }

  setDataSites(sites: DataSite[], frame: DriverFrame | undefined): Promise<Binding[]> {
    return this.#bind(sites, () => this.#watches.replace(sites, frame && scopeOf(frame)));
  }

  async setExceptions(mode: ExceptionMode): Promise<void> {
    if (!this.target.isCore) await this.#runner.whileStopped(() => this.#failures.stopAt(mode));
  }

  async resume(motion: Motion, thread: number): Promise<void> {
    if (this.target.isCore)
      throw unsupported('A core file cannot run. Use inspect and evaluate, then close.');
    if (motion === 'step_back' || motion === 'reverse') {
      throw unsupported(
        'A Go program cannot run backwards here. Set an earlier breakpoint (with hit or condition) and restart.',
      );
    }
    if (motion === 'continue' && this.#last && this.#waiting.length > 0) {
      setImmediate((state) => void this.#report(this.#waiting, state).catch(ignore), this.#last.state);
      return;
    }
    const stepping = motion === 'continue' ? undefined : await this.#stepOf(motion, thread);
    this.#aboutToMove();
    this.#step = stepping?.step;
    this.#runner.start(stepping?.first ?? { name: 'continue' }, stepping?.step);
    // Each step sets and clears a breakpoint on every line of the function.
    if (stepping) setImmediate(() => this.target.expectTraffic());
  }

  pause(): Promise<void> {
    this.#runner.pause();
    return Promise.resolve();
  }

  /** Done here, because the step that may be under way has to outlast the halt. */
  sample(): Promise<SampledThread[]> {
    return this.#runner.whileStopped(async () => this.withLocals(await this.goroutines.sample()));
  }

  async exception({ thread }: DriverStop): Promise<DriverException> {
    const unknown = { type: 'core dump', message: 'the stack shows no panic or fatal error' };
    return (await this.#failures.describe(thread)) ?? unknown;
  }

  returned({ thread }: DriverFrame): Promise<string | undefined> {
    const results = this.#last?.state.Threads?.find((each) => each.goroutineID === thread)?.ReturnValues;
    const earlier = this.#step?.goroutine === thread ? this.#step.results : undefined;
    return Promise.resolve(formatResults(earlier ?? results ?? []));
  }

  protected call(expression: string, goroutine: number, options: CallOptions): Promise<Value[]> {
    if (this.target.isCore) throw unsupported('A core file cannot run calls. Read fields and variables.');
    this.#passes.beginCall(goroutine);
    this.#aboutToMove();
    return this.#runner.call(expression, goroutine, options);
  }

  #bind(sites: unknown[], set: () => Promise<Binding[]>): Promise<Binding[]> {
    if (this.target.spec.owner) return this.#runner.whileStopped(set).then(pendingElsewhere);
    if (!this.target.isCore) return this.#runner.whileStopped(set);
    return Promise.resolve(sites.map(() => ({ verified: false, message: 'a core file does not run' })));
  }

  /** From the frame that the caller was shown: the user's, unless a breakpoint or step led into a library. */
  async #stepOf(
    motion: 'next' | 'step_in' | 'step_out',
    thread: number,
  ): Promise<{ step: GoroutineStep; first: Command }> {
    const [top] = await this.goroutines.top(thread);
    if (!top) throw debuggerError(`Goroutine ${thread} has no stack to step in. Use continue.`);
    const { stop } = this.#last ?? {};
    const isDeliberate = stop?.thread === thread && (stop.reason === 'breakpoint' || stop.reason === 'step');
    const origin = isDeliberate ? top : ((await this.goroutines.userFrame(thread)) ?? top);
    const step = new GoroutineStep(this.client, this.sources, motion, thread, origin, () =>
      this.#watchRecovery(),
    );
    return { step, first: step.first(top) };
  }

  /** A function that has recovered goes on with this call. Passing it is enough for the step to look where it is. */
  async #watchRecovery(): Promise<void> {
    const addresses = addressesOf(await this.#places.exactly('runtime.deferreturn'));
    await this.#breakpoints.replace('recovery', [{ addresses, onPass: () => undefined }]);
    this.#watchesRecovery = true;
  }

  /** Not after a step: those come in long runs, and would each pay for it. */
  async #testOf(
    thread: number,
    reason: DriverStop['reason'],
  ): Promise<Pick<DriverStop, 'test' | 'testOutput'>> {
    if (reason === 'step') return {};
    const { test, testOutput } = await testAt(
      this.client,
      thread,
      await this.goroutines.top(thread).catch(() => []),
    );
    return { test: reason === 'exception' ? test : undefined, testOutput };
  }

  #aboutToMove(): void {
    this.goroutines.forget();
    if (this.#waiting.length === 0) return;
    const ids = this.#waiting.splice(0).map(({ thread }) => thread);
    this.host.note(
      `Goroutines that were at a breakpoint too have run on: ${ids.join(', ')}. Go runs all or none.`,
    );
  }

  async #report([first, ...others]: DriverStop[], state: State): Promise<void> {
    if (!first) return;
    if (this.#watchesRecovery) await this.#breakpoints.replace('recovery', []);
    this.#watchesRecovery = false;
    this.goroutines.forget();
    const thread = first.thread === CURRENT ? await this.goroutines.mostRelevant(state) : first.thread;
    const stop = { ...first, thread, ...(await this.#testOf(thread, first.reason)) };
    this.#waiting = others;
    this.#last = { stop, state };
    this.expectInspection(stop);

    this.events.stopped(stop);
  }
}
