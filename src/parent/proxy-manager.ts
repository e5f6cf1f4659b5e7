import { EventEmitter } from 'node:events';
import type { Containment, Enclosure, EnclosureFacts } from '../containment/enclosure.js';
import { died, fromWire, messageOf, timedOut, toWire, wrongState } from '../protocol/errors.js';
import { describeExit, exitFrom } from '../protocol/exit.js';
import { say, toolCall } from '../protocol/message.js';
import type {
  Ending,
  Feed,
  Method,
  Params,
  ParentMessage,
  ProcessRole,
  Result,
  StartRequest,
  WorkerEvent,
  WorkerMessage,
} from '../protocol/messages.js';
import type { Reaped } from '../protocol/results.js';
import { deferred, ignore, type Deferred } from '../support/async.js';
import { byDeadline, within } from '../support/deadline.js';
import { silentLogger, type Logger } from '../support/logger.js';
import { Tail } from '../support/text.js';
import { Heartbeat, MISSES_ALLOWED } from './heartbeat.js';
import { leakCheck, type Identify } from './leak-check.js';
import { Teardown, type TeardownSubject } from './teardown.js';
import { forkWorker, hasExited, type WorkerProcess } from './worker-process.js';

const REQUEST_TIMEOUT_MS = 60_000;
/** A worker's last message and its exit come by different channels. */
const LAST_MESSAGE_MS = 500;

export interface ProxyOptions {
  /** Names the worker in `ps`, and in the log until `start` names a debug session. */
  id: string;
  containment: Containment;
  log?: Logger;
  killGraceMs?: number;
  heartbeatMs?: number;
  /** Replace the worker's process and the look-up of its start time, for faults that a real one cannot produce on demand. */
  fork?: (id: string, enclosure: Enclosure) => WorkerProcess;
  identify?: Identify;
}

export type ProxyStart = Omit<StartRequest, 'scratch' | 'marks'>;

export interface ProxyEvents {
  /** `ended` comes once at most, whether the worker said it, died or stopped answering. */
  event: [WorkerEvent];
  feed: [Feed];
}

interface Forked extends TeardownSubject {
  checkForLeak: () => void;
}

type ProxyState =
  | { phase: 'new' }
  | { phase: 'spare' | 'live'; forked: Forked }
  | { phase: 'stopping'; forked?: Forked; teardown?: Teardown; stopped: Promise<Reaped[]> };

/** The parent's side of one worker: forks it, talks to it, watches its health, and confirms its exit. */
export class ProxyManager extends EventEmitter<ProxyEvents> {
  readonly #log: Logger;
  readonly #pending = new Map<number, Deferred<unknown>>();
  readonly #stderr = new Tail();
  readonly #heartbeat: Heartbeat;
  #state: ProxyState = { phase: 'new' };
  #lastId = 0;
  #warned = false;

  constructor(private readonly options: ProxyOptions) {
    super();
    this.#log = options.log ?? silentLogger;
    this.#heartbeat = new Heartbeat(
      options.heartbeatMs ?? 10_000,
      () => this.#send({ kind: 'ping' }),
      () => this.#fail(`The worker missed ${MISSES_ALLOWED} heartbeats in a row, and was stopped.`),
    );
  }

  /** Forks the worker ahead of `start`, which then need not wait for it. It is watched like any other. */
  prefork(): void {
    if (this.#state.phase !== 'new') return;
    const enclosure = this.options.containment.enclose();
    try {
      this.#state = { phase: 'spare', forked: this.#fork(enclosure) };
    } catch (error) {
      enclosure.release();
      throw error;
    }
    this.#send({ kind: 'ping' });
  }

  /** Hands the worker its target. All that follows, a failed start included, comes as events. */
  start(request: ProxyStart, facts: EnclosureFacts = {}): void {
    this.prefork();
    if (this.#state.phase !== 'spare') throw wrongState('A ProxyManager starts once. Make a new one.');
    const { forked } = this.#state;
    const { enclosure } = forked;
    this.#state = { phase: 'live', forked };
    forked.id = facts.session ?? forked.id;
    enclosure.describe({
      keepChildren: request.target.kind === 'launch' && request.target.keepChildren,
      ...facts,
    });
    const { scratch, marks } = enclosure;
    this.request('start', { ...request, scratch, marks }, request.settings.startTimeoutMs).catch(
      (error: unknown) => this.#fail(`The worker did not start: ${messageOf(error)}`),
    );
  }

  async request<M extends Method>(
    method: M,
    params: Params<M>,
    timeoutMs = REQUEST_TIMEOUT_MS,
  ): Promise<Result<M>> {
    if (this.#state.phase !== 'live') throw hasEnded();
    const id = ++this.#lastId;
    const response = deferred<unknown>();
    this.#pending.set(id, response);
    this.#send({ kind: 'request', id, method, params } as ParentMessage);
    const late = (): Error =>
      timedOut(`The debugger is busy: no answer in ${timeoutMs / 1000} s. Try again, or restart.`);
    try {
      return (await byDeadline(response.promise, timeoutMs, late)) as Result<M>;
    } finally {
      this.#pending.delete(id);
    }
  }

  /** Latched. Resolves, with what outlived the program, only once the worker and all that it started are gone. */
  stop({ endAttached = false } = {}): Promise<Reaped[]> {
    const state = this.#state;
    if (state.phase === 'stopping') return state.stopped;
    this.#heartbeat.stop();
    const forked = this.#forked;
    const teardown = forked && new Teardown(forked, endAttached);
    const stopped = teardown ? teardown.done.then(() => teardown.reaped) : Promise.resolve([]);
    this.#state = { phase: 'stopping', forked, teardown, stopped };
    if (forked) void teardown?.tried.then(forked.checkForLeak);
    for (const response of this.#pending.values()) response.reject(hasEnded());
    return stopped;
  }

  /** Drops the listeners and stops the worker. The pid stays readable, and a pending escalation stays armed. */
  cleanup(): void {
    this.removeAllListeners();
    void this.stop();
  }

  /** False once the worker has died, has said that it ended, or is being stopped. */
  isRunning(): boolean {
    const worker = this.#state.phase === 'stopping' ? undefined : this.#forked?.worker;
    return worker !== undefined && !hasExited(worker) && worker.connected;
  }

  getProxyPid(): number | undefined {
    return this.#forked?.worker.pid;
  }

  /** Present from the first `stop` on. */
  get teardown(): Teardown | undefined {
    return this.#state.phase === 'stopping' ? this.#state.teardown : undefined;
  }

  /** Adds to the debug session's record on disk. */
  describe(facts: EnclosureFacts): void {
    this.#forked?.enclosure.describe(facts);
  }

  get #forked(): Forked | undefined {
    return this.#state.phase === 'new' ? undefined : this.#state.forked;
  }

  #fork(enclosure: Enclosure): Forked {
    const { id, fork = forkWorker, identify, killGraceMs: graceMs = 5000 } = this.options;
    const log = this.#log;
    const worker = fork(id, enclosure);
    const closed = new Promise<void>((resolve) => worker.once('close', () => resolve()));
    const gone = deferred();
    const onGone = async (how: string): Promise<void> => {
      await within(closed, LAST_MESSAGE_MS);
      worker.stderr?.destroy();
      gone.resolve();
      const said = String(this.#stderr);
      this.#fail(`The worker died: it ${how}.${said && `\nIt wrote: ${said}`}`);
    };
    worker.once('exit', (code, signal) => void onGone(describeExit(exitFrom(code, signal))));
    worker.on(
      'error',
      (error) => worker.pid === undefined && void onGone(`could not be forked (${error.message})`),
    );
    worker.on('message', (message) => this.#receive(message as WorkerMessage, enclosure));
    worker.stderr?.on('error', ignore).on('data', (chunk: Buffer) => {
      this.#stderr.add(chunk);
      log.debug(`${id}: worker stderr: ${chunk.toString().trimEnd()}`);
    });
    if (worker.pid !== undefined) enclosure.track('worker', worker.pid, () => hasExited(worker));
    const checkForLeak = worker.pid === undefined ? ignore : leakCheck(worker.pid, log, identify);
    return { id, worker, gone: gone.promise, enclosure, log, graceMs, checkForLeak };
  }

  #send(message: ParentMessage): void {
    const worker = this.#forked?.worker;
    if (worker?.connected && !hasExited(worker)) worker.send(message, ignore);
  }

  #receive(message: WorkerMessage, enclosure: Enclosure): void {
    if (message.feed) this.emit('feed', message.feed);
    if (message.kind === 'pong') {
      // Heartbeats begin with the first answer, so that a slow machine's start does not count as a missed one.
      if (this.isRunning()) this.#heartbeat.start();
      this.#heartbeat.answered();
    } else if (message.kind === 'log') {
      this.#log[message.level](`${this.#forked?.id ?? ''}: ${message.message}`);
    } else if (message.kind === 'response') {
      const response = this.#pending.get(message.id);
      if (message.error) response?.reject(fromWire(message.error));
      else response?.resolve(message.result);
    } else if (message.kind === 'event') {
      const { kind, feed, ...event } = message;
      // A pid is recorded even when it comes during the teardown.
      if (event.event === 'process') this.#track(enclosure, event);
      if (event.event === 'ended') this.#end(event.ending);
      else if (this.#state.phase === 'live' || event.event === 'process') this.emit('event', event);
    }
  }

  #track(enclosure: Enclosure, { role, pid }: { role: ProcessRole; pid: number }): void {
    enclosure.track(role, pid);
    if (enclosure.warning === undefined || this.#warned) return;
    this.#warned = true;
    this.emit('feed', { notes: [enclosure.warning], messages: [enclosure.warning] });
  }

  #fail(cause: string): void {
    this.#end({
      cause: 'failed',
      error: toWire(died(say`${cause} Use ${toolCall('control', { action: 'restart' })} to start again.`)),
    });
  }

  /** Tear down even after `ended`: the process may still be alive. */
  #end(ending: Ending): void {
    if (this.#state.phase === 'stopping') return;
    void this.stop();
    this.emit('event', { event: 'ended', ending });
  }
}

function hasEnded(): Error {
  return died(
    say`The program has ended, or its worker has. Call ${toolCall('control', { action: 'wait' })} to see how.`,
  );
}
