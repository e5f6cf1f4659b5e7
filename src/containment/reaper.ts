import { platform } from '../platform/index.js';
import type { Reaped } from '../protocol/results.js';
import { ignore } from '../support/async.js';
import { poll } from '../support/deadline.js';
import { clip, shellJoin } from '../support/text.js';
import { keyOf, type Claim, type Known } from './claim.js';
import type { Sweep } from './enclosure.js';
import { processTable } from './platforms/current.js';
import type { Identity, Listed, ProcessTable } from './platforms/process-table.js';
import { signalOwnedProcess } from './signal-owned-process.js';
import { chooseVictims, findSuspects, programFamily } from './victims.js';

/** Each is the longest wait: a stage ends as soon as its processes are gone. */
const DETACH_MS = 1200;
const POLITE_MS = 300;
const KILL_MS = 1000;
const MAX_FREEZES = 20;
const MAX_KILL_ROUNDS = 3;
const COMMAND_LIMIT = 200;

/** The operating system as the reaper uses it. */
export interface World {
  processTable: Pick<ProcessTable, 'list' | 'isAlive' | 'programOf'>;
  signalOwnedProcess: typeof signalOwnedProcess;
  /** Windows has no signals: each of them is a kill. */
  hasSignals: boolean;
}

const realWorld: World = { processTable, signalOwnedProcess, hasSignals: platform.hasSignals };

/** Ends one claim's processes. It remembers those it has seen, whose proof may die with their parent. */
export class Reaper {
  readonly #seen = new Map<string, Known>();
  /** Strays that a sweep has met, and those of them that none has reported dead yet. */
  readonly #met = new Set<string>();
  readonly #unreported = new Map<string, Reaped>();
  #latestListing: Listed[] = [];

  constructor(
    private readonly currentClaim: () => Claim,
    private readonly world: World = realWorld,
  ) {}

  /** Sends no signal. It remembers who is ours now, and returns the program's family. */
  async survey(): Promise<number[]> {
    await this.#choose();
    return programFamily(this.currentClaim(), this.#latestListing);
  }

  /**
   * Rejects only when the process table cannot be read. `announced` are pids that were ours, and may have ended
   * before they could be recorded.
   */
  async sweep(announced: Iterable<number> = []): Promise<Sweep> {
    let victims = await this.#scan();
    if (victims.length > 0 && this.world.hasSignals) {
      await this.#letDetach(victims);
      await this.#ask(victims, POLITE_MS);
      victims = await this.#scan();
    }
    for (let round = 0; victims.length > 0 && round < MAX_KILL_ROUNDS; round++) {
      if (this.world.hasSignals) victims = await this.#freeze(victims);
      await this.#signal(victims, 'SIGKILL');
      const died = await this.#awaitDeath(victims, KILL_MS);
      victims = await this.#scan();
      if (!died) break;
    }
    const unverified = await this.#describeSuspects(announced);
    return { reaped: this.#takeReaped(victims), survivors: victims.map(({ pid }) => pid), unverified };
  }

  async #describeSuspects(announced: Iterable<number>): Promise<string | undefined> {
    const claim = this.#claim();
    const recorded = claim.known.filter(({ role }) => role !== 'attached').map(({ pid }) => pid);
    const suspects = findSuspects(claim, new Set([...announced, ...recorded]), this.#latestListing);
    // A program's console host is one of them, and leaves a moment after it.
    await this.#awaitDeath(
      suspects.map((pid) => ({ pid })),
      KILL_MS,
    );
    const left = suspects.filter((pid) => this.world.processTable.isAlive(pid));
    if (left.length === 0) return undefined;
    return `Left running, since the program may have started them but that cannot be proven: ${left.join(', ')}.`;
  }

  #claim(): Claim {
    const claim = this.currentClaim();
    return { ...claim, known: [...this.#seen.values(), ...claim.known] };
  }

  async #choose(): Promise<Known[]> {
    const { marks, since } = this.currentClaim();
    this.#latestListing = await this.world.processTable.list(marks, Number(since));
    const victims = chooseVictims(this.#claim(), this.#latestListing);
    for (const victim of victims) this.#seen.set(keyOf(victim), victim);
    return victims;
  }

  async #scan(): Promise<Known[]> {
    const victims = await this.#choose();
    const fresh = victims.filter((victim) => victim.role === undefined && !this.#met.has(keyOf(victim)));
    await Promise.all(fresh.map((stray) => this.#noteStray(stray)));
    return victims;
  }

  async #noteStray(stray: Identity): Promise<void> {
    this.#met.add(keyOf(stray));
    const program = await this.world.processTable.programOf(stray.pid).catch(ignore);
    if (!program) return;
    const command = shellJoin(program.argv) || (program.executable ?? 'unknown');
    this.#unreported.set(keyOf(stray), { pid: stray.pid, command: clip(command, COMMAND_LIMIT) });
  }

  #takeReaped(survivors: Identity[]): Reaped[] {
    const alive = new Set(survivors.map(keyOf));
    const dead = [...this.#unreported].filter(([key]) => !alive.has(key));
    for (const [key] of dead) this.#unreported.delete(key);
    return dead.map(([, reaped]) => reaped);
  }

  /** A debugger that is killed leaves its breakpoints in a program that goes on running. */
  async #letDetach(victims: Known[]): Promise<void> {
    const roles = this.currentClaim().known.map(({ role }) => role);
    if (roles.includes('program') && !roles.includes('attached')) return;
    // A worker that is asked to end detaches, also from a program on another machine, which has no pid here.
    const workers = victims.filter(({ role }) => role === 'worker');
    const debuggers = victims.filter(({ role }) => role === 'adapter');
    await this.#signal(debuggers, 'SIGCONT');
    await this.#ask(workers, 2 * DETACH_MS);
    if (!roles.includes('attached')) return;
    // Some debuggers detach when their input ends, and die of a signal; others need the signal.
    if (!(await this.#awaitDeath(debuggers, DETACH_MS))) await this.#ask(debuggers, DETACH_MS);
  }

  async #ask(victims: Known[], timeoutMs: number): Promise<void> {
    await this.#signal(victims, 'SIGTERM');
    // A stopped process would not act on it.
    await this.#signal(victims, 'SIGCONT');
    await this.#awaitDeath(victims, timeoutMs);
  }

  /** Stops the set until it no longer grows, so that nothing forks its way out from under the kill. */
  async #freeze(first: Known[]): Promise<Known[]> {
    const frozen = new Set<string>();
    let victims = first;
    for (let round = 0; round < MAX_FREEZES; round++) {
      const fresh = victims.filter((victim) => !frozen.has(keyOf(victim)));
      if (fresh.length === 0) break;
      await this.#signal(fresh, 'SIGSTOP');
      for (const victim of fresh) frozen.add(keyOf(victim));
      victims = await this.#scan();
    }
    return victims;
  }

  async #signal(victims: Known[], signal: NodeJS.Signals): Promise<void> {
    const claim = this.#claim();
    await Promise.all(victims.map((victim) => this.world.signalOwnedProcess(claim, victim, signal)));
  }

  async #awaitDeath(victims: { pid: number }[], timeoutMs: number): Promise<boolean> {
    const allDead = (): true | undefined =>
      victims.every(({ pid }) => !this.world.processTable.isAlive(pid)) || undefined;
    return (await poll(allDead, { timeoutMs, intervalMs: 2 })) === true;
  }
}
