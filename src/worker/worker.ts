import { toWire, wrongState } from '../protocol/errors.js';
import { say, toolCall } from '../protocol/message.js';
import type {
  Ending,
  Method,
  Methods,
  ParentMessage,
  StartRequest,
  WorkerMessage,
} from '../protocol/messages.js';
import { ignore } from '../support/async.js';
import { within } from '../support/deadline.js';
import { Outbox } from './outbox.js';

/** The parent's own deadline, which ends in SIGKILL, stands behind these. */
const TEARDOWN_MS = 4000;
const FINAL_MESSAGE_MS = 500;
/**
 * How long the guardian of a dead server gets to list the program's tree, and end it with this worker. It has to
 * start PowerShell first.
 */
const GUARDIAN_MS = 60_000;

export type Handlers = {
  [M in Exclude<Method, 'start'>]: (params: Methods[M][0]) => Methods[M][1] | Promise<Methods[M][1]>;
};

/** The program under its debugger, as the worker's lifecycle sees it. */
export interface Subject {
  readonly handlers: Handlers;
  start(): Promise<void>;
  teardown(endAttached: boolean): Promise<void>;
  /** Kills the program with all that has stayed in its process group. */
  killGroups(): void;
}

export interface WorkerPorts {
  /** Resolves once the message is written, or can never be. */
  send(message: WorkerMessage): Promise<void>;
  exit(code: number): void;
  createDebuggee(request: StartRequest, outbox: Outbox, end: (ending: Ending) => void): Subject;
}

type WorkerState =
  | { phase: 'idle' }
  | { phase: 'live'; subject: Subject; ownsTree: boolean }
  | { phase: 'ending'; done: Promise<void> };

/** Answers the parent, and ends exactly once, whoever or whatever asks first. */
export class Worker {
  readonly #outbox: Outbox;
  #state: WorkerState = { phase: 'idle' };

  constructor(private readonly ports: WorkerPorts) {
    this.#outbox = new Outbox((message) => ports.send(message));
  }

  get isSpare(): boolean {
    return this.#state.phase === 'idle';
  }

  receive(message: ParentMessage): void {
    if (message.kind === 'ping') void this.#outbox.send({ kind: 'pong' });
    else if (message.kind === 'terminate') this.#terminate(message);
    else void this.#answer(message);
  }

  /**
   * The server has died. Where only its parent proves a process ours (`orphansAreLost`), ending the program now would
   * hide its children from the guardian.
   */
  serverLost(orphansAreLost: boolean): void {
    const end = (): void => void this.shutdown({ cause: 'terminated' });
    if (orphansAreLost && this.#state.phase === 'live' && this.#state.ownsTree) setTimeout(end, GUARDIAN_MS);
    else end();
  }

  /** Latched: the first caller's ending stands, and every caller gets the one promise, which ends in exit. */
  shutdown(ending: Ending, endAttached = false): Promise<void> {
    const state = this.#state;
    if (state.phase === 'ending') return state.done;
    const done = Promise.resolve()
      .then(() =>
        state.phase === 'live' ? within(state.subject.teardown(endAttached), TEARDOWN_MS) : undefined,
      )
      .catch((error: unknown) => this.#outbox.log.warn(`teardown failed: ${toWire(error).message}`))
      .then(() => within(this.#outbox.send({ kind: 'event', event: 'ended', ending }), FINAL_MESSAGE_MS))
      .then(ignore, ignore)
      .finally(() => this.ports.exit(ending.cause === 'failed' ? 1 : 0));
    this.#state = { phase: 'ending', done };
    return done;
  }

  #terminate({ endAttached, endGroups }: Extract<ParentMessage, { kind: 'terminate' }>): void {
    if (endGroups && this.#state.phase === 'live' && this.#state.ownsTree) this.#state.subject.killGroups();
    void this.shutdown({ cause: 'terminated' }, endAttached);
  }

  async #answer(request: Extract<ParentMessage, { kind: 'request' }>): Promise<void> {
    const { id } = request;
    try {
      const result = request.method === 'start' ? this.#start(request.params) : await this.#handle(request);
      await this.#outbox.send({ kind: 'response', id, result });
    } catch (error) {
      await this.#outbox.send({ kind: 'response', id, error: toWire(error) });
    }
  }

  #start(request: StartRequest): null {
    if (this.#state.phase !== 'idle') throw wrongState('This worker was started before. Use a new one.');
    const subject = this.ports.createDebuggee(request, this.#outbox, (ending) => void this.shutdown(ending));
    const { target } = request;
    this.#state = { phase: 'live', subject, ownsTree: target.kind === 'launch' && !target.keepChildren };
    subject.start().catch((error: unknown) => this.shutdown({ cause: 'failed', error: toWire(error) }));
    return null;
  }

  #handle({ method, params }: { method: keyof Handlers; params: unknown }): unknown {
    if (this.#state.phase !== 'live') {
      throw wrongState(
        say`The program has just ended. Call ${toolCall('control', { action: 'wait' })} to see how.`,
      );
    }
    return (this.#state.subject.handlers[method] as (params: unknown) => unknown)(params);
  }
}
