// What the worker and our agents say to each other. docs/agent-protocol.md has the framing and the order.
import type { Binding, ExceptionMode, ProbeEvent } from '../../protocol/breakpoints.js';
import type { Capability } from '../../protocol/capabilities.js';
import type { ErrorKind } from '../../protocol/errors.js';
import type { Message } from '../../protocol/message.js';
import type { Motion } from '../../protocol/messages.js';
import type { Evaluation, Exit, Variable } from '../../protocol/results.js';
import type { TestEvent } from '../../protocol/test-events.js';
import type {
  CaughtException,
  DataSite,
  DriverException,
  DriverFrame,
  DriverStop,
  DriverThread,
  EvaluateOptions,
  FunctionSite,
  LineSite,
  PastFrame,
  SampledThread,
} from '../driver.js';
import type { ValueLimits } from '../shared/limits.js';

/** Before the name of every request and event, to keep them apart from DAP's own. */
export const PREFIX = 'breakwater/';

/** `frame` is the `id` that `stack` gave. It is valid until the program next moves. */
export interface AgentFrameAddress {
  thread: number;
  frame: number;
}

/** `sourceReference` says that `source` can give the text of a frame whose file is not at hand. */
export type AgentFrame = Omit<DriverFrame, 'thread'>;

export interface AgentStop extends DriverStop {
  exception?: DriverException;
  /** What the call that a step left has returned. */
  returned?: string;
}

type None = Record<string, never>;

/** Each request's arguments and result. */
export interface AgentMethods {
  /** The first request. `pid` is the agent's own process. */
  handshake: [{ limits: ValueLimits }, { capabilities: Capability[]; pid?: number }];
  /** Breakpoints are set: let the program run. */
  start: [{ stopOnEntry: boolean }, null];
  detach: [{ terminate: boolean }, null];

  /** Each replaces the earlier sites of its kind (and file), and answers in the same order. */
  setLineSites: [{ file: string; sites: LineSite[] }, Binding[]];
  setFunctionSites: [{ sites: FunctionSite[] }, Binding[]];
  /** Needs `dataBreakpoints`. Names are looked up in the frame; without one, the answer is `pending`. */
  setDataSites: [{ sites: DataSite[] } & Partial<AgentFrameAddress>, Binding[]];
  setExceptions: [{ mode: ExceptionMode }, null];

  /** `step_back` and `reverse` need `reverse`. */
  resume: [{ motion: Motion; thread: number }, null];
  pause: [{ thread?: number }, null];

  threads: [None, DriverThread[]];
  stack: [{ thread: number; start: number; count: number }, { frames: AgentFrame[]; depth: number }];
  /** Each of these three needs the capability of its name. */
  sample: [None, (Omit<SampledThread, 'frames'> & { frames: AgentFrame[] })[]];
  pending: [None, string[]];
  reload: [None, string[]];

  /** With `names`, only those are read. */
  variables: [AgentFrameAddress & { scope: 'locals' | 'globals'; names?: string[] }, Variable[]];
  /** As `a=1, b='x'`. */
  arguments: [AgentFrameAddress, string | null];
  /** Both fail with `syntax`, `name`, `exception`, or with `timeout` once the agent has interrupted the expression. */
  evaluate: [AgentFrameAddress & EvaluateOptions & { expression: string }, Omit<Evaluation, 'expression'>];
  isTrue: [AgentFrameAddress & { expression: string; timeoutMs: number }, boolean];
  source: [AgentFrameAddress, string | null];
}

export type AgentMethod = keyof AgentMethods;

/** The body of every response. */
export interface AgentResponse {
  result?: unknown;
  error?: { kind: ErrorKind; message: Message };
}

/** Each event's body. */
export interface AgentEvents {
  stopped: AgentStop;
  probes: { events: ProbeEvent[] };
  bound: { key: string; binding: Binding };
  loaded: { file: string };
  test: TestEvent;
  caught: CaughtException;
  /** Before a stop: the latest prints, which a build tool may not have passed on to its stdout yet. */
  printed: { text: string };
  /** The process is about to die, and cannot be stopped. */
  crashed: { frames: PastFrame[] };
  /** With `again`, it qualifies the next answer even if it was said before. */
  note: { message: Message; again?: boolean };
  /** A hook in another tool did not take hold. `consequence` is a clause: `failing tests will not stop`. */
  hookMissed: { tool: string; version?: string; consequence: string };
  tracingLost: { cause: string; file?: string };
  /** Should the program now exit with an error, this is why. `text` is the compiler's. */
  compileFailed: { text: string };
  /** The process is ending, and every count has been sent. `exit` is for one that the worker did not start. */
  finished: { exit?: Exit };
}

export type AgentEvent = { [E in keyof AgentEvents]: { event: E; body: AgentEvents[E] } }[keyof AgentEvents];
