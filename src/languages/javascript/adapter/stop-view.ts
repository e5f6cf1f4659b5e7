import type { Variable } from '../../../protocol/results.js';
import { ignore } from '../../../support/async.js';
import type { AgentLink } from './agent-link.js';
import type { Evaluated, Page } from './agent/contract.js';
import {
  frameNames,
  lendVariables,
  resolverAt,
  storageOf,
  type ScriptPosition,
} from './names/at-position.js';
import type { Scripts } from './script.js';
import { isLive, type ShownFrame } from './stacks.js';
import type { FunctionOutline } from './syntax.js';

/** Reads a variable from the frame itself. */
const IN_FRAME = '(__source) => eval(__source)';

export interface EvaluateRequest {
  expression: string;
  /** Which part of the value to give, or only whether it is true. */
  page: Page | 'truth';
  timeoutMs: number;
}

/** All that can be asked of one stop. A frame's id is its index. */
export class StopView {
  /** An expression has run, so V8's copies of the scopes may be out of date. */
  #touched = false;
  readonly #all: ShownFrame[];

  constructor(
    readonly frames: ShownFrame[],
    private readonly agent: AgentLink,
    private readonly scripts: Scripts,
  ) {
    this.#all = [...frames];
  }

  /** Gives an id to a frame that is not on the stack: one of a cause. */
  add(frame: ShownFrame): number {
    return this.#all.push(frame) - 1;
  }

  frame(id: number): ShownFrame | undefined {
    return this.#all[id];
  }

  async variables(index: number, which: 'locals' | 'globals'): Promise<Variable[]> {
    const names = await frameNames(which === 'locals' ? this.#positionOf(index) : undefined);
    const all = await this.#read(index, 'variables', `'${which}', ${this.agent.literal(names)}`);
    // Runners and emitters give every callback a `this`, which few use.
    const unused =
      all.some(({ name }) => name === 'this') && (await this.#functionOf(index))?.usesThis === false;
    return unused ? all.filter(({ name }) => name !== 'this') : all;
  }

  /** The values of these names of the source, from outside the frame's function. */
  async named(index: number, names: string[]): Promise<Variable[]> {
    return this.#read(index, 'named', this.agent.literal(await storageOf(this.#positionOf(index), names)));
  }

  async argumentsOf(index: number): Promise<string | undefined> {
    const within = this.#all[index]?.library ? undefined : await this.#functionOf(index);
    if (!within?.parameters.length) return undefined;
    return this.#askOf(index, `summary(${this.agent.literal(within.parameters)})`);
  }

  async evaluate(index: number, { expression, page, timeoutMs }: EvaluateRequest): Promise<Evaluated> {
    const values = this.#all[index]?.values;
    const stack = this.#all.map((frame, each) =>
      frame.values === undefined ? undefined : this.#positionOf(each),
    );
    const at = stack[index];
    const resolve = await resolverAt(this.agent.name, at, {
      copied: values !== undefined && !isLive(values),
      stack,
    });
    const { thunk, borrows, syntaxError } = resolve(expression);
    if (syntaxError !== undefined)
      return { failure: { kind: 'syntax', text: `SyntaxError: ${syntaxError}` } };
    this.#touched = true;
    const frames = stack.map((position, each) => ({
      at: position,
      lend: (variable: string) =>
        this.#call(each, `() => ${variable}`, (read) => `unreadable.lend('${variable}', ${read})`).catch(
          ignore,
        ),
    }));
    if (at) await lendVariables(borrows, at.script, frames);
    return this.#call(index, thunk, (read) => `evaluate(${read}, ${this.agent.literal(page)}, ${timeoutMs})`);
  }

  #read(index: number, method: 'variables' | 'named', args: string): Promise<Variable[]> {
    const values = this.#all[index]?.values;
    if (!this.#touched || !isLive(values)) return this.#askOf(index, `${method}(${args})`);
    // Requests run in order, so the agent has selected the frame by the second.
    this.#askOf(index, 'any()').catch(ignore);
    return this.agent.askInFrame(values.callFrameId, `${method}(${args}, ${IN_FRAME})`);
  }

  /** Evaluates a member of the agent that takes a function, which is to see the frame's variables. */
  #call<T>(index: number, thunk: string, member: (read: string) => string): Promise<T> {
    const values = this.#all[index]?.values;
    if (isLive(values)) return this.agent.askInFrame(values.callFrameId, member(thunk));
    if (values === undefined) return this.agent.ask(member(thunk));
    return this.#askOf(index, member(`${this.agent.name}.inCopy(${JSON.stringify(thunk)})`));
  }

  #positionOf(index: number): ScriptPosition | undefined {
    const [, scriptId = '', lineNumber = 0, columnNumber] = this.#all[index]?.raw ?? [];
    const script = this.scripts.get(scriptId);
    return script && { script, lineNumber, columnNumber };
  }

  async #functionOf(index: number): Promise<FunctionOutline | undefined> {
    const at = this.#positionOf(index);
    return at?.script.user ? at.script.functionAt(at) : undefined;
  }

  /** Selects the frame, and evaluates a member of the agent, in one request. */
  #askOf<T>(index: number, member: string): Promise<T> {
    const values = this.#all[index]?.values ?? { error: 0, index: -1 };
    if (isLive(values)) return this.agent.askOf(values, index, member);
    return this.agent.ask(`select(${this.agent.literal(values)}).${member}`);
  }
}
