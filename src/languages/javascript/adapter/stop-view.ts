import type { Debugger } from 'node:inspector';
import { debuggerError, messageOf, timedOut } from '../../../protocol/errors.js';
import type { Evaluation, ExceptionInfo, Variable } from '../../../protocol/results.js';
import { ignore } from '../../../support/async.js';
import type { AgentLink } from './agent-link.js';
import type { Page } from './agent/contract.js';
import { syntaxErrorIn } from './conditions.js';
import type { Scripts } from './script.js';
import type { ShownFrame } from './stacks.js';
import type { FunctionOutline } from './syntax.js';

/** Evaluates text with the frame's variables in scope, and assigns to them too. */
const IN_FRAME = '(__source) => eval(__source)';

/** All that can be asked of one stop. A frame's id is its index. */
export class StopView {
  exception: ExceptionInfo | undefined;
  returned: string | undefined;
  /** An expression has run, so V8's copies of the scopes may be out of date. */
  #touched = false;

  constructor(
    readonly frames: ShownFrame[],
    private readonly agent: AgentLink,
    private readonly scripts: Scripts,
  ) {}

  async variables(index: number, which: 'locals' | 'globals'): Promise<Variable[]> {
    const live = this.#touched ? this.#select(index) : undefined;
    const all = await (live
      ? this.agent.askInFrame<Variable[]>(live.callFrameId, `variables('${which}', ${IN_FRAME})`)
      : this.#askOf<Variable[]>(index, `variables('${which}')`));
    // Runners and emitters give every callback a `this`, which few use.
    const unused =
      all.some(({ name }) => name === 'this') && (await this.#functionOf(index))?.usesThis === false;
    return unused ? all.filter(({ name }) => name !== 'this') : all;
  }

  async argumentsOf(index: number): Promise<string | undefined> {
    const within = this.frames[index]?.library ? undefined : await this.#functionOf(index);
    if (!within?.parameters.length) return undefined;
    return this.#askOf(index, `summary(${JSON.stringify(within.parameters)})`);
  }

  async evaluate(
    expression: string,
    index: number,
    page: Page,
    timeoutMs: number,
  ): Promise<Omit<Evaluation, 'expression'>> {
    // As in a console, braces are an object where they can be one.
    const source = /^\s*\{/.test(expression) && !syntaxErrorIn(expression) ? `(${expression}\n)` : expression;
    const args = `${JSON.stringify(source)}, ${JSON.stringify(page)}`;
    const live = this.#select(index);
    this.#touched = true;
    const answer: Promise<Omit<Evaluation, 'expression'>> = live
      ? this.agent.askInFrame(live.callFrameId, `evaluate(${args}, ${IN_FRAME})`, timeoutMs)
      : this.agent.ask(`evaluate(${args})`, timeoutMs);
    const result = await answer.catch((error: unknown) => {
      if (!/terminated/i.test(messageOf(error))) throw error;
      throw timedOut(
        `It did not finish in ${timeoutMs / 1000} s and was ended. The program is still paused; what the expression had changed stays changed.`,
      );
    });
    if (result.error === undefined) return result;
    const awaits = result.error.startsWith('SyntaxError') && /\bawait\b/.test(expression);
    throw debuggerError(
      awaits
        ? 'await cannot finish while the program is paused. Evaluate the promise itself, or step over the await.'
        : result.error,
    );
  }

  async #functionOf(index: number): Promise<FunctionOutline | undefined> {
    const [, scriptId = '', lineNumber = 0, columnNumber] = this.frames[index]?.raw ?? [];
    const script = this.scripts.get(scriptId);
    return script?.user ? script.functionAt({ lineNumber, columnNumber }) : undefined;
  }

  /** Requests run in order, so the agent has the frame before whatever is asked next. */
  #select(index: number): Debugger.CallFrame | undefined {
    // Any member will do, since only the selection matters.
    this.#askOf(index, 'name').catch(ignore);
    const values = this.frames[index]?.values;
    return typeof values === 'object' ? values : undefined;
  }

  /** Selects the frame, and evaluates a member of the agent, in one request. */
  #askOf<T>(index: number, member: string): Promise<T> {
    const values = this.frames[index]?.values ?? -1;
    if (typeof values === 'number') return this.agent.ask(`select(${values}).${member}`);
    return this.agent.askOf(values, index, member);
  }
}
