import { setImmediate } from 'node:timers/promises';
import { isAlive, signaller, type Signaller } from '../../../containment/identity.js';
import { debuggerError, isKind } from '../../../protocol/errors.js';
import type { PathMapping } from '../../../protocol/messages.js';
import type { Exit } from '../../../protocol/results.js';
import { ignore } from '../../../support/async.js';
import { delay, poll } from '../../../support/deadline.js';
import type { Host } from '../../language.js';
import { exitOfZombie } from '../../shared/exit-status.js';
import { noDebugInfo } from '../refusals.js';
import { versionNote } from '../toolchain.js';
import { CURRENT_SCOPE, type State } from './api.js';
import type { DelveClient } from './client.js';

const LIVENESS_INTERVAL_MS = 200;
const REPORT_MS = 2000;

/** Who hears of the program's start and end. */
export interface ProgramOwner {
  started(pid: number): void;
  exited(exit: Exit): void;
  /** The system has told of its end, and Delve has not. */
  foundDead(exit: Exit): void;
}

export interface TargetSpec {
  /** `headless` is somebody else's Delve, perhaps on another machine. */
  kind: 'launched' | 'attached' | 'headless' | 'core';
  cwd: string;
  stopOnEntry?: boolean;
  /** Set for one program among those of a command. Otherwise its end is that of the run. */
  owner?: ProgramOwner;
  pathMappings?: PathMapping[];
  /** Called once, when the cost of Delve's ptrace calls begins to matter. */
  onBusy?: () => void;
  /** Called with the program's pid. It stays stopped until this is done. */
  beforeRun?: (pid: number) => Promise<void>;
}

/** How the program is attached to and detached from, which depends on whose it is. */
export class Target {
  readonly isCore: boolean;
  readonly owner: ProgramOwner;
  /** Settles once the program may run. */
  ready: Promise<void> | undefined;
  #process: { pid: number; signal: Signaller } | undefined;
  #shared = false;
  #busy = false;

  constructor(
    private readonly client: DelveClient,
    private readonly host: Host,
    readonly spec: TargetSpec,
  ) {
    this.isCore = spec.kind === 'core';
    this.owner = spec.owner ?? {
      started: (pid) => host.programStarted(pid),
      exited: (exit) => host.programExited(exit),
      foundDead: (exit) => host.programFoundDead(exit),
    };
  }

  /** Resolves with the program stopped. */
  async open(): Promise<State> {
    const handshake = this.client.request(
      'SetApiVersion',
      { APIVersion: 2 },
      this.host.settings.startTimeoutMs * 2,
    );
    await this.host.expect(handshake, 'Delve did not answer');
    const isLocal = this.spec.kind === 'launched' || this.spec.kind === 'attached';
    const [{ State }, found] = await Promise.all([
      this.client.request('State', { NonBlocking: true }),
      isLocal ? this.client.request('ProcessPid', {}) : undefined,
    ]);
    if (found) {
      const pid = found.Pid;
      this.#process = { pid, signal: signaller(pid) };
      this.owner.started(pid);
      // Once Delve has its next request to work on.
      this.ready = setImmediate().then(() => this.spec.beforeRun?.(pid));
      void this.#watchForDeath(pid);
    }
    const stopped = this.spec.kind === 'headless' ? await this.#join(State) : State;
    // Delve 1.27 takes a stripped binary without complaint, and then finds no variable or goroutine in it.
    await this.client.evaluate('runtime.allglen', CURRENT_SCOPE).catch(async (error: unknown) => {
      if (!isKind(error, 'debugger')) throw error;
      if (this.spec.kind !== 'launched') await this.leave(false);
      throw noDebugInfo();
    });
    const doubt = versionNote(await this.client.request('GetVersion', {}));
    if (doubt) this.host.note(doubt);
    return stopped;
  }

  expectTraffic(): void {
    if (!this.#busy) this.spec.onBusy?.();
    this.#busy = true;
  }

  /** Known only for a process on this machine. */
  get isDead(): boolean {
    return this.#process !== undefined && !isAlive(this.#process.pid);
  }

  /** The program must be stopped. */
  async leave(terminate: boolean): Promise<void> {
    if (this.spec.kind === 'launched' && this.#process) {
      // Delve 1.27 would kill its whole process group, even children that are to be kept or reported.
      if ((await this.#process.signal('SIGKILL')) || this.isDead) return;
    }
    if (this.#shared && !terminate) {
      // Its answer comes only with the next stop, but requests are taken in order.
      this.client.command({ name: 'continue' }).catch(ignore);
      await this.client.request('State', { NonBlocking: true });
      return;
    }
    if (!terminate && !this.isCore) await this.#consumePendingHalt().catch(ignore);
    await this.client.request('Detach', { Kill: terminate }).catch((error: unknown) => {
      if (!isKind(error, 'died')) throw error;
    });
  }

  /** Delve 1.27 never learns that a stopped program was killed. */
  async #watchForDeath(pid: number): Promise<void> {
    const { signal } = this.host;
    await poll(() => (this.isDead ? true : undefined), {
      timeoutMs: Infinity,
      intervalMs: LIVENESS_INTERVAL_MS,
      signal,
    });
    const exit = exitOfZombie(pid);
    // If there is no zombie, Delve has collected it, and its report is on the way.
    if (!exit) await delay(REPORT_MS, signal);
    if (!signal.aborted) this.owner.foundDead(exit ?? {});
  }

  async #join(state: State): Promise<State> {
    this.#shared = (await this.client.request('IsMulticlient', {})).IsMulticlient;
    if (!this.#shared) {
      this.host.note(
        'This Delve was started without --accept-multiclient, so it exits when this debug session ends, and so does a program that it launched.',
      );
    }
    const stopped = state.Running
      ? await this.host.expect(this.client.command({ name: 'halt' }), 'Delve did not halt the program')
      : state;
    if (stopped.exited) throw debuggerError("This Delve's program has exited. Start it again, then attach.");
    return stopped;
  }

  /**
   * Delve halts with SIGTRAP. One that crossed with a breakpoint is still pending, and would kill the program
   * after the detach. A further halt makes sure that exactly one is, and a single instruction's step takes it.
   */
  async #consumePendingHalt(): Promise<void> {
    const { currentThread } = await this.client.command({ name: 'halt' });
    await this.client.command({ name: 'switchThread', threadID: currentThread?.id });
    await this.client.request('Command', { name: 'stepInstruction' });
  }
}
