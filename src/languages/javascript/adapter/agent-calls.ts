// The inspector requests that reach the agent with a frame's values.
import type { Debugger, Runtime } from 'node:inspector';
import type { ScopeLayout } from './agent/contract.js';

/** The agent's own work must not trip the program's exception or line breakpoints. */
export const QUIETLY = { silent: true, returnByValue: true };

/** Source text for data that the agent is to have in its own realm. */
export function literal(agent: string, value: unknown): string {
  return `${agent}.parse(${JSON.stringify(JSON.stringify(value))})`;
}

/** A frame's `this` and scopes, flat, as `FrameValues.take` wants them. */
export function scopesOf(
  frame: Debugger.CallFrame,
  index: number,
): { layout: ScopeLayout; objects: Runtime.RemoteObject[] } {
  const chain = frame.scopeChain.filter(({ type }) => type !== 'with');
  // At the top of a module or script, its own scope is the local one.
  const own = chain.findIndex(({ type }) => !['block', 'catch'].includes(type));
  const locals = Math.min(own + 1, chain.length - 1);
  return {
    layout: { frame: index, locals, outer: chain.length - 1 - locals },
    objects: [frame.this, ...chain.map(({ object }) => object)],
  };
}

/** For `Runtime.callFunctionOn`: evaluates a member of the agent, with the given values as `values`. */
export function callWith(
  agent: string,
  member: string,
  values: Runtime.RemoteObject[],
  beside?: Runtime.RemoteObject,
): object {
  const names = values.map((_, index) => `value${index}`).join();
  return {
    ...QUIETLY,
    objectId: values.find((value) => value.objectId)?.objectId ?? beside?.objectId,
    functionDeclaration: `(${names}) => { const values = ${agent}.list(${names}); return ${agent}.${member}; }`,
    arguments: values.map(({ objectId, value, unserializableValue }) =>
      objectId ? { objectId } : { value: value as unknown, unserializableValue },
    ),
  };
}

/** The same, once the agent has selected the frame. */
export function callOnFrame(agent: string, member: string, frame: Debugger.CallFrame, index: number): object {
  const { layout, objects } = scopesOf(frame, index);
  return callWith(agent, `select(${literal(agent, layout)}, values).${member}`, objects);
}
