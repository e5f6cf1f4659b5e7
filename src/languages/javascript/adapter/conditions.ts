// Writes probes as the source of a V8 breakpoint condition, which hands them to the agent.
import type { Probe } from '../../../protocol/breakpoints.js';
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

/** `resolve` may be left out for probes without expressions. */
export function reachCondition(
  agent: string,
  site: number,
  probes: Probe[],
  resolve?: Resolver,
  within?: Callee,
): Condition {
  const borrows: Borrowed[] = [];
  const thunk = (expression: string): string => {
    const resolved = resolve?.(expression);
    borrows.push(...(resolved?.borrows ?? []));
    return resolved?.thunk ?? 'undefined';
  };
  // The program may have changed Array.prototype and Object.prototype, so nothing here inherits from them.
  const list = (items: string[]): string => `${agent}.list(${items.join()})`;
  const object = (fields: Record<string, string | undefined>): string => {
    const given = Object.entries(fields).filter(([, code]) => code !== undefined);
    return `{__proto__: null, ${given.map((field) => field.join(': ')).join()}}`;
  };
  const live = ({ id, stops, hit, test, wholeTestName, condition, record, log, trace }: Probe): string =>
    object({
      id: String(id),
      stops: String(stops),
      hit: hit && JSON.stringify(hit),
      test: test === undefined ? undefined : JSON.stringify(test),
      wholeTestName: wholeTestName ? 'true' : undefined,
      condition: condition ? thunk(condition) : undefined,
      record: record && list(record.map(thunk)),
      log:
        log && list(log.map((part) => ('text' in part ? JSON.stringify(part.text) : thunk(part.expression)))),
      trace: trace
        ? object({
            function: within && JSON.stringify(within.path.join('.')),
            names: list(within?.labels.map((name) => JSON.stringify(name)) ?? []),
            args: list(within?.parameters.map((name) => `() => ${name}`) ?? []),
            ends: `'${within ? endsOf(within) : 'unseen'}'`,
          })
        : undefined,
    });
  return { code: `${agent}.probes.reach(${site}, ${probes.map(live).join()})`, borrows };
}

export function pauseCondition(agent: string, kind: 'entry' | 'return'): string {
  return `${agent}.outbox.pauseFor({ __proto__: null, kind: '${kind}' })`;
}
