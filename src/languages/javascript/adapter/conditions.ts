// Writes probes as the source of a V8 breakpoint condition, which hands them to the agent.
import type { Probe } from '../../../protocol/breakpoints.js';
import type { LiveProbe, LiveSite } from './agent/contract.js';
import type { Resolver } from './names/at-position.js';
import type { Borrowed } from './names/resolve.js';
import type { FunctionOutline } from './syntax.js';

export interface Condition {
  code: string;
  borrows: Borrowed[];
}

/** The function whose calls a site counts. */
export interface Callee extends FunctionOutline {
  /** The source's names for `parameters`. */
  labels: string[];
}

export function endsOf({ async, generator, sharesReturn }: FunctionOutline): 'return' | 'promise' | 'unseen' {
  if (generator) return 'unseen';
  if (async) return 'promise';
  return sharesReturn ? 'unseen' : 'return';
}

export function hasExpressions({ condition, record, log }: Probe): boolean {
  return Boolean(condition ?? record ?? log);
}

/**
 * V8 compiles a condition anew at each pass, so only the expressions are code, and the rest is one string.
 * `resolve` may be left out for probes without expressions.
 */
export function reachCondition(
  agent: string,
  site: number,
  probes: Probe[],
  resolve?: Resolver,
  within?: Callee,
): Condition {
  const borrows: Borrowed[] = [];
  const thunks: string[] = [];
  const add = (thunk: string): number => thunks.push(thunk) - 1;
  const addExpression = (expression: string): number => {
    const resolved = resolve?.(expression);
    borrows.push(...(resolved?.borrows ?? []));
    return add(resolved?.thunk ?? 'undefined');
  };
  const traced = (): LiveProbe['trace'] => ({
    function: within?.path.join('.'),
    names: within?.labels ?? [],
    args: within?.parameters.map((name) => add(`() => ${name}`)) ?? [],
    ends: within ? endsOf(within) : 'unseen',
  });
  const live = ({
    id,
    stops,
    hit,
    test,
    wholeTestName,
    condition,
    record,
    log,
    trace,
  }: Probe): LiveProbe => ({
    id,
    stops,
    hit,
    test,
    wholeTestName,
    condition: condition ? addExpression(condition) : undefined,
    record: record?.map(addExpression),
    log: log?.map((part) => ('text' in part ? part.text : addExpression(part.expression))),
    trace: trace ? traced() : undefined,
  });
  const json = JSON.stringify({ site, probes: probes.map(live) } satisfies LiveSite);
  return { code: `${agent}.probes.reach(${[JSON.stringify(json), ...thunks].join()})`, borrows };
}

export function pauseCondition(agent: string, kind: 'entry' | 'return'): string {
  return `${agent}.outbox.pauseFor({ __proto__: null, kind: '${kind}' })`;
}
