import { BreakwaterError, debuggerError, messageOf } from '../../../protocol/errors.js';
import type { Evaluation } from '../../../protocol/results.js';
import type { EvaluateOptions } from '../../driver.js';
import { Flag, Kind, ONE_LINE, quoteRegExp, type LoadConfig, type Scope, type Value } from '../delve/api.js';
import type { DelveClient } from '../delve/client.js';
import { withExpressionKind } from '../refusals.js';
import { Expansion, FIRST_PAGE, summarise } from './expand.js';
import { format, formatResults, lineOf, shortName } from './format.js';
import { needsCall, parseAssignment, qualifyLocals, withoutCommand } from './syntax.js';

const NAMES_ONLY: LoadConfig = {
  ...ONE_LINE,
  FollowPointers: false,
  MaxVariableRecurse: 0,
  MaxArrayValues: 0,
};
/** For small values, which have room on their line for more levels. Wider, it could load millions. */
const DEEP: LoadConfig = { ...ONE_LINE, MaxVariableRecurse: 3, MaxArrayValues: 6 };
const SMALL_CHARS = 100;
/** For calls that nobody waits on: those in conditions and records. */
const PROBE_CALL: CallOptions = { timeoutMs: 10_000, countsPasses: false };

export interface CallOptions {
  timeoutMs: number;
  /** Whether the breakpoints that the call reaches run their probes. */
  countsPasses: boolean;
}

/** Runs an expression on a goroutine, and returns its results. */
export type Call = (expression: string, goroutine: number, options: CallOptions) => Promise<Value[]>;

/** The compiler's own variables, such as `~r0`, and those hidden by an inner block's, cannot be named. */
function isVisible({ name, flags }: Value): boolean {
  return !/^[~.#]/.test(name) && !(flags & Flag.shadowed);
}

export function hasRoomForMore(value: Value): boolean {
  const text = lineOf(value);
  return text.length < SMALL_CHARS && text.includes('{…}');
}

export function truthOf(value: Value | undefined): boolean {
  if (value?.kind === Kind.bool) return value.value === 'true';
  throw debuggerError(`a condition must be a bool, and this is ${value ? format(value, 60) : 'no value'}`);
}

/** Variables, expressions, calls and assignments in a stopped program. */
export class Evaluator {
  constructor(
    private readonly client: DelveClient,
    private readonly call: Call,
  ) {}

  async arguments(scope: Scope, config = ONE_LINE): Promise<Value[]> {
    const { Args } = await this.client.request('ListFunctionArgs', { Scope: scope, Cfg: config });
    return (Args ?? []).filter(isVisible);
  }

  async #locals(scope: Scope, config = ONE_LINE): Promise<Value[]> {
    const [args, { Variables }] = await Promise.all([
      this.arguments(scope, config),
      this.client.request('ListLocalVars', { Scope: scope, Cfg: config }),
    ]);
    const byName = [...args, ...(Variables ?? []).filter(isVisible)].map(
      (each) => [each.name, each] as const,
    );
    return [...new Map(byName).values()];
  }

  /** Only the first requests of `locals`: a later one could meet a running program, and block its halt. */
  readLocalsAhead(scope: Scope): void {
    this.client.readAhead('ListFunctionArgs', { Scope: scope, Cfg: ONE_LINE });
    this.client.readAhead('ListLocalVars', { Scope: scope, Cfg: ONE_LINE });
  }

  async locals(scope: Scope): Promise<Value[]> {
    return Promise.all((await this.#locals(scope)).map((value) => this.#deepen(value, value.name, scope)));
  }

  async globals(importPath: string, names?: string[]): Promise<Value[]> {
    const filter = `^${quoteRegExp(importPath)}\\.(${names?.map(quoteRegExp).join('|') ?? '[^./]+'})$`;
    const { Variables } = await this.client.request('ListPackageVars', { Filter: filter, Cfg: ONE_LINE });
    return (Variables ?? []).map((value) => ({ ...value, name: value.name.slice(importPath.length + 1) }));
  }

  /** An expression's values: one, or as many as its call returns. */
  async values(code: string, scope: Scope): Promise<Value[]> {
    const expression = withoutCommand(code);
    const value = await this.#read(expression, scope, ONE_LINE);
    return value ? [value] : this.#run(expression, scope, PROBE_CALL);
  }

  async evaluate(
    given: string,
    scope: Scope,
    options: EvaluateOptions,
  ): Promise<Omit<Evaluation, 'expression'>> {
    const code = withoutCommand(given);
    const callOptions = { timeoutMs: options.timeoutMs, countsPasses: true };
    const assignment = parseAssignment(code);
    if (assignment) await this.#assign(assignment.target, assignment.value, scope, callOptions);
    const expression = assignment?.target ?? code;
    const value = await this.#read(expression, scope, options.depth > 0 ? FIRST_PAGE : ONE_LINE);
    if (value) {
      const reread = (suffix: string, config: LoadConfig): Promise<Value> =>
        this.client.evaluate(`(${expression})${suffix}`, scope, config);
      return new Expansion(this.client, value, reread).open(options);
    }
    const results = await this.#run(expression, scope, callOptions);
    const [only] = results;
    if (only && results.length === 1) return new Expansion(this.client, only).open(options);
    const children = results.map((result, index) => summarise(result, `[${index}]`));
    return {
      value: formatResults(results) ?? '(no result)',
      ...(only && { type: `(${results.map(({ type }) => shortName(type)).join(', ')})` }),
      ...(only && options.depth > 1 && { children }),
    };
  }

  /** Undefined if it takes a call. */
  async #read(expression: string, scope: Scope, config: LoadConfig): Promise<Value | undefined> {
    try {
      return await this.#deepen(await this.client.evaluate(expression, scope, config), expression, scope);
    } catch (error) {
      if (needsCall(messageOf(error))) return undefined;
      throw withExpressionKind(error);
    }
  }

  async #deepen(value: Value, expression: string, scope: Scope): Promise<Value> {
    if (!hasRoomForMore(value)) return value;
    const deep = await this.client.evaluate(expression, scope, DEEP);
    return format(deep).length > lineOf(value).length ? { ...deep, name: value.name } : value;
  }

  async #assign(target: string, value: string, scope: Scope, options: CallOptions): Promise<void> {
    try {
      await this.client.request('Set', { Scope: scope, Symbol: target, Value: value });
    } catch (error) {
      if (!needsCall(messageOf(error))) throw error;
      await this.#run(`${target} = ${value}`, scope, options);
    }
  }

  async #run(code: string, scope: Scope, options: CallOptions): Promise<Value[]> {
    const locals = scope.Frame === 0 ? [] : await this.#locals(scope, NAMES_ONLY);
    const qualified = qualifyLocals(code, new Set(locals.map(({ name }) => name)), scope.Frame);
    const results = await this.call(qualified, scope.GoroutineID, options);
    const panic = results.find(({ name }) => name === '~panic');
    if (panic) throw new BreakwaterError('exception', `panic: ${format(panic)}`);
    return results;
  }
}
