import { readFileSync } from 'node:fs';
import type { Debugger, Runtime } from 'node:inspector';
import { debuggerError } from '../../../protocol/errors.js';
import { ignore } from '../../../support/async.js';
import { distPath } from '../../../support/paths.js';
import type { ValueLimits } from '../../shared/limits.js';
import { callOnFrame, callWith, literal, QUIETLY } from './agent-calls.js';
import { AGENT_PREFIX, AGENT_URL, type Notice } from './agent/contract.js';
import type { Cdp } from './cdp.js';

/** A context looks each global up through its sandbox, which is slow, so the agent keeps the common ones at hand. */
const BUILT_INS = 'Array, Boolean, Date, Error, JSON, Map, Math, Number, Object, Reflect, Set, String';

let bundle: string | undefined;

export interface Identity {
  pid: number;
  script?: string;
}

/** The adapter's handle on its agent in one thread. In the source texts given here, `name` is that agent. */
export class AgentLink {
  /** Its own, so that two debug sessions can share a process. */
  readonly name = `${AGENT_PREFIX}${Math.random().toString(16).slice(2, 10)}`;

  constructor(private readonly cdp: Cdp) {}

  install(limits: ValueLimits, onNotice: (notice: Notice) => void): Promise<Identity> {
    const binding = `${this.name}_send`;
    this.cdp.on('Runtime.bindingCalled', ({ name, payload }: { name: string; payload: string }) => {
      if (name === binding) onNotice(JSON.parse(payload) as Notice);
    });
    this.cdp.post('Runtime.addBinding', { name: binding });
    bundle ??= readFileSync(distPath('node-agent.cjs'), 'utf8');
    const body = `'use strict'; const { ${BUILT_INS} } = globalThis, exports = {}; {${bundle}\n} return exports.Agent;`;
    const expression = `let ${this.name} = ((require) => {
      const vm = require('node:vm'), parsingContext = vm.createContext({ __proto__: null });
      const parameters = ['require', 'process', 'queueMicrotask', 'DOMException', '__filename'];
      const load = vm.compileFunction(${JSON.stringify(body)}, parameters, { filename: '${AGENT_URL}', parsingContext });
      const Agent = load(require, require('node:process'), queueMicrotask, DOMException);
      return new Agent('${this.name}', ${binding}, ${JSON.stringify(limits)});
    })(process.getBuiltinModule ?? require);
    delete globalThis.${binding};
    ({ pid: process.pid, script: process.argv?.[1] })\n//# sourceURL=${AGENT_URL}`;
    return this.#value('Runtime.evaluate', { expression, includeCommandLineAPI: true });
  }

  /** Source text for an argument. */
  literal(value: unknown): string {
    return literal(this.name, value);
  }

  /** Whether code in this context can reach the agent. One that has gone runs no code, and so counts. */
  async isIn(contextId: number): Promise<boolean> {
    const type = await this.#value('Runtime.evaluate', {
      expression: `typeof ${this.name}`,
      contextId,
      disableBreaks: true,
    }).catch(ignore);
    return type !== 'undefined';
  }

  /** Evaluates a member of the agent, such as `flush()`. */
  ask<T = void>(member: string, timeout?: number): Promise<T> {
    return this.#value('Runtime.evaluate', {
      expression: `${this.name}.${member}`,
      disableBreaks: true,
      timeout,
    });
  }

  tell(member: string): void {
    this.ask(member).catch(ignore);
  }

  /** The same, with a paused frame's variables in scope. */
  askInFrame<T>(callFrameId: string, member: string, timeout?: number): Promise<T> {
    const expression = `${this.name}.${member}`;
    return this.#value('Debugger.evaluateOnCallFrame', { callFrameId, expression, timeout });
  }

  /** The same, with the given values as `values`. They must be of the same context as `beside`. */
  askWith<T = void>(
    values: Runtime.RemoteObject[],
    beside: Runtime.RemoteObject | undefined,
    member: string,
  ): Promise<T> {
    return valueOf(this.cdp.request('Runtime.callFunctionOn', callWith(this.name, member, values, beside)));
  }

  /** The same, once the agent has selected a paused frame. */
  askOf<T>(frame: Debugger.CallFrame, index: number, member: string): Promise<T> {
    return valueOf(this.cdp.request('Runtime.callFunctionOn', callOnFrame(this.name, member, frame, index)));
  }

  #value<T>(method: string, params: object): Promise<T> {
    return valueOf(this.cdp.request(method, { ...QUIETLY, ...params }));
  }
}

async function valueOf<T>(answer: Promise<Runtime.EvaluateReturnType>): Promise<T> {
  const { result, exceptionDetails: problem } = await answer;
  if (problem) throw debuggerError(problem.exception?.description?.split('\n')[0] ?? problem.text);
  return result.value as T;
}
