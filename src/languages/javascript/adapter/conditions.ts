// Writes probes as the source of a V8 breakpoint condition, which hands them to the agent.
import { Script } from 'node:vm';
import type { Probe } from '../../../protocol/breakpoints.js';
import { messageOf } from '../../../protocol/errors.js';
import type { FunctionOutline } from './syntax.js';

/** The parser's complaint, if the text is no expression. Nothing is run. */
export function syntaxErrorIn(expression: string): string | undefined {
  try {
    new Script(`() => (${expression}\n)`);
    new Script(`() => [${expression}\n]`);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** V8 would drop a whole condition for one bad expression, and say nothing. */
function thunk(expression: string): string {
  const problem = syntaxErrorIn(expression);
  return problem ? `() => { throw new SyntaxError(${JSON.stringify(problem)}); }` : `() => (${expression}\n)`;
}

export function endsOf({ async, generator }: FunctionOutline): 'return' | 'promise' | 'unseen' {
  if (generator) return 'unseen';
  return async ? 'promise' : 'return';
}

function liveProbe(
  { id, stops, hit, condition, record, log, trace }: Probe,
  within?: FunctionOutline,
): string {
  const parts = log?.map((part) => ('text' in part ? JSON.stringify(part.text) : thunk(part.expression)));
  const args = within?.parameters.map((name) => `${name}: () => ${name}`);
  const fields = [
    `...${JSON.stringify({ id, stops, hit })}`,
    condition && `condition: ${thunk(condition)}`,
    record && `record: [${record.map(thunk).join()}]`,
    parts && `log: [${parts.join()}]`,
    trace && `trace: { args: {${args?.join() ?? ''}}, ends: '${within ? endsOf(within) : 'unseen'}' }`,
  ];
  return `{${fields.filter(Boolean).join()}}`;
}

export function reachCondition(
  agent: string,
  site: number,
  probes: Probe[],
  within?: FunctionOutline,
): string {
  return `${agent}.probes.reach(${site}, [${probes.map((probe) => liveProbe(probe, within)).join()}])`;
}

export function pauseCondition(agent: string, kind: 'entry' | 'return'): string {
  return `${agent}.outbox.pauseFor({ kind: '${kind}' })`;
}
