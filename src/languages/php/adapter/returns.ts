// How traced calls end.
import type { DbgpConnection, Element } from './connection.js';
import { preview } from './notation.js';

export interface Outcome {
  returned?: string;
  threw?: string;
}

/** Every call at this depth of the stack, or deeper, has ended. */
export interface CallsEnded {
  depth: number;
  outcome: Outcome;
}

/** For a break at a return. PHP keeps no result that the caller does not use. */
export async function returnAt(reply: Element, dbgp: DbgpConnection): Promise<CallsEnded> {
  const value = reply.return_value?.[0]?.property?.[0];
  const { depth } = (await dbgp.send('stack_depth')).attributes;
  return { depth: Number(depth), outcome: { returned: value ? preview(value) : '(unused, so not kept)' } };
}
