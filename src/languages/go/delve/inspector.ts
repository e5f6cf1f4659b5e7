import { debuggerError, isKind } from '../../../protocol/errors.js';
import type { Evaluation, Variable } from '../../../protocol/results.js';
import { ignore } from '../../../support/async.js';
import type {
  DriverFrame,
  DriverStack,
  DriverStop,
  DriverThread,
  EvaluateOptions,
  SampledThread,
} from '../../driver.js';
import type { Host } from '../../language.js';
import { explainFailedCall } from '../refusals.js';
import { Evaluator, truthOf, type CallOptions } from '../values/evaluator.js';
import { summarise } from '../values/expand.js';
import { format } from '../values/format.js';
import { Flag, type Scope, type Value } from './api.js';
import type { DelveClient } from './client.js';
import { Goroutines } from './goroutines.js';
import { addressOf, disassemble, readMemory } from './memory.js';
import { packageOf } from './places.js';
import { Sources } from './sources.js';

const ARGUMENT_CHARS = 60;
const SAMPLED_LOCALS = 3;

export function scopeOf({ thread, id }: DriverFrame): Scope {
  return { GoroutineID: thread, Frame: id };
}

/** The half of the driver that looks at a stopped program. */
export abstract class Inspector {
  protected readonly sources: Sources;
  protected readonly goroutines: Goroutines;
  protected readonly evaluator: Evaluator;
  #localsRead = false;

  constructor(
    protected readonly client: DelveClient,
    protected readonly host: Host,
  ) {
    this.sources = new Sources(client);
    this.goroutines = new Goroutines(client, this.sources, host);
    this.evaluator = new Evaluator(client, async (expression, goroutine, options) => {
      try {
        return await this.call(expression, goroutine, options);
      } catch (error) {
        throw isKind(error, 'debugger') ? (explainFailedCall(error.message) ?? error) : error;
      }
    });
  }

  protected abstract call(expression: string, goroutine: number, options: CallOptions): Promise<Value[]>;

  /** A step's locals are asked for with its stack, unless the last stop's went unread, as in a run of steps. */
  protected expectInspection({ reason, thread }: DriverStop): void {
    if (reason === 'step' && this.#localsRead) {
      this.goroutines.top(thread).catch(ignore);
      this.evaluator.readLocalsAhead({ GoroutineID: thread, Frame: 0 });
    }
    this.#localsRead = false;
  }

  /** For the first few goroutines that work in the user's code, and then for those that wait beneath it. */
  protected async withLocals(threads: SampledThread[]): Promise<SampledThread[]> {
    const working = threads.filter(({ frames }) => frames[0]?.library === false);
    const waiting = threads.filter(({ frames }) => frames.some(({ library }) => !library));
    for (const thread of [...new Set([...working, ...waiting])].slice(0, SAMPLED_LOCALS)) {
      const frame = thread.frames.find(({ library }) => !library);
      thread.locals = frame && (await this.variables(frame, 'locals').catch(ignore));
    }
    return threads;
  }

  threads(): Promise<DriverThread[]> {
    return this.goroutines.list();
  }

  stack(thread: number, start: number, count: number): Promise<DriverStack> {
    return this.goroutines.stack(thread, start, count);
  }

  async variables(frame: DriverFrame, scope: 'locals' | 'globals', names?: string[]): Promise<Variable[]> {
    if (scope === 'locals') {
      this.#localsRead = true;
      // On a function's first line its named results are not yet zeroed, and hold garbage.
      const isSet = ({ flags, DeclLine }: Value): boolean =>
        !(flags & Flag.result) || DeclLine < (frame.line ?? 0);
      return (await this.evaluator.locals(scopeOf(frame))).filter(isSet).map((each) => summarise(each));
    }
    const known = (await this.goroutines.top(frame.thread))[frame.id];
    const name = (known ?? (await this.client.stack(frame.thread, frame.id + 1))[frame.id])?.function?.name;
    if (name === undefined) throw debuggerError('This frame is in no Go package. Choose another.');
    return (await this.evaluator.globals(packageOf(name), names)).map((each) => summarise(each));
  }

  async argumentsOf(frame: DriverFrame): Promise<string | undefined> {
    const given = (await this.evaluator.arguments(scopeOf(frame))).filter(
      ({ flags }) => !(flags & Flag.result),
    );
    return given.map((each) => `${each.name}=${format(each, ARGUMENT_CHARS)}`).join(', ') || undefined;
  }

  evaluate(
    expression: string,
    frame: DriverFrame,
    options: EvaluateOptions,
  ): Promise<Omit<Evaluation, 'expression'>> {
    return this.evaluator.evaluate(expression, scopeOf(frame), options);
  }

  async test(expression: string, frame: DriverFrame): Promise<boolean> {
    return truthOf((await this.evaluator.values(expression, scopeOf(frame)))[0]);
  }

  source(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  async memory(address: string, frame: DriverFrame, start: number, count: number): Promise<string[]> {
    return readMemory(this.client, (await addressOf(this.client, address, scopeOf(frame))) + start, count);
  }

  async disassembly(
    from: string | undefined,
    frame: DriverFrame,
    start: number,
    count: number,
  ): Promise<string[]> {
    const address = await addressOf(this.client, from ?? frame.address ?? '0', scopeOf(frame));
    return disassemble(this.client, { address, current: frame.address, start, count });
  }
}
