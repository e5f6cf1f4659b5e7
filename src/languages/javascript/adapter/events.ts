import type { AgentEvents } from '../../agent/protocol.js';

/** Each of Node's threads has a connection of its own, on which it is the only one. */
export const THREAD_ID = 1;

/** Sends one of the agent protocol's events to the worker. */
export type Emit = <E extends keyof AgentEvents>(event: E, body: AgentEvents[E]) => void;
