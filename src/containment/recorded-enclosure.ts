import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { messageOf } from '../protocol/errors.js';
import type { Environment } from '../protocol/messages.js';
import { explainWriteFailure } from '../protocol/write-failure.js';
import { ignore, Sequence } from '../support/async.js';
import { poll } from '../support/deadline.js';
import type { Logger } from '../support/logger.js';
import { keyOf, type Known, type Role } from './claim.js';
import type { CommandLine, Enclosure, EnclosureFacts, Sweep } from './enclosure.js';
import { isAlive, lineage, livenessOf, signalIfSame } from './identity.js';
import { marked, markVariables, newMarks } from './marks.js';
import { processTable } from './platforms/current.js';
import type { Identity } from './platforms/process-table.js';
import { Reaper } from './reaper.js';
import type { RecordStore } from './record-store.js';
import { claimOf, RECORD_VERSION, type Owner, type SessionRecord } from './record.js';
import { makeScratch, removeScratch, scratchPathFor } from './scratch.js';

/** The state changes at every step, and no teardown depends on it, so it reaches the disk in batches. */
const DESCRIBE_MS = 250;
const END_ATTACHED_MS = 1000;

async function notSeenDead(processes: Identity[]): Promise<number[]> {
  const answers = await Promise.all(processes.map(({ pid, start }) => livenessOf(pid, start)));
  return processes.filter((_, index) => answers[index] !== 'dead').map(({ pid }) => pid);
}

function cannotList(cause: unknown, pids: number[]): string {
  const alive = pids.filter(isAlive);
  const left =
    alive.length > 0
      ? `${alive.join(', ')} and whatever the program started`
      : 'whatever the program started';
  return `Processes cannot be listed here (${messageOf(cause)}), so ${left} may still be running.`;
}

/** An enclosure whose proofs are on disk before they are needed, so that others can finish its teardown. */
export class RecordedEnclosure implements Enclosure {
  readonly scratch: string;
  readonly marks: Environment;
  warning: string | undefined;
  readonly #marks = newMarks();
  readonly #record: SessionRecord;
  readonly #reaper = new Reaper(() => claimOf(this.#record));
  readonly #sweeps = new Sequence();
  /** In order, since a process is proven by those before it. */
  readonly #lookups = new Sequence();
  /** Every pid that was said to be ours, recorded or not. It is never a reason for a signal. */
  readonly #announced = new Map<number, Role>();
  #lookupFailure: unknown;
  #pendingSave: NodeJS.Timeout | undefined;
  #released = false;

  constructor(
    server: Owner | Promise<Owner>,
    private readonly store: RecordStore,
    private readonly log: Logger,
  ) {
    const id = `${Date.now()}-${randomBytes(6).toString('hex')}`;
    this.scratch = scratchPathFor(id);
    this.marks = markVariables(this.#marks);
    this.#record = {
      version: RECORD_VERSION,
      id,
      server: server instanceof Promise ? undefined : server,
      marks: this.#marks,
      scratch: this.scratch,
      processes: [],
    };
    // The record comes first, so that no kill can leave a folder that nobody knows of.
    this.#save();
    try {
      makeScratch(this.scratch);
    } catch (error) {
      store.close(this.#record, 'server');
      throw explainWriteFailure(error, path.dirname(this.scratch), 'TMPDIR');
    }
    if (server instanceof Promise) {
      void this.#lookups.run(async () => {
        this.#record.server = await server;
        this.#save();
      });
    }
  }

  get released(): boolean {
    return this.#released;
  }

  wrap(command: CommandLine): CommandLine {
    return marked(command, this.#marks);
  }

  track(role: Role, pid: number, hasExited?: () => boolean): void {
    if (!Number.isInteger(pid) || pid < 1) return;
    this.#announced.set(pid, role);
    this.#lookups
      .run(() => this.#addToRecord(role, pid, hasExited))
      .catch((error: unknown) => (this.#lookupFailure = error));
  }

  survey(): Promise<number[]> | undefined {
    if (this.#marks.limit !== undefined) return undefined;
    return this.#sweeps.run(async () => {
      await this.#lookups.run(ignore);
      return this.#reaper.survey();
    });
  }

  describe(facts: EnclosureFacts): void {
    const urgent = facts.keepChildren !== undefined && facts.keepChildren !== this.#record.keepChildren;
    Object.assign(this.#record, facts);
    if (urgent) this.#save();
    else this.#pendingSave ??= setTimeout(() => this.#save(), DESCRIBE_MS).unref();
  }

  reap(): Promise<Sweep> {
    return this.#sweeps.run(async () => {
      const sweep = await this.#sweep();
      const pendingSince = this.#record.teardown?.pendingSince ?? new Date().toISOString();
      if (sweep.survivors.length > 0) {
        this.#record.teardown = { pendingSince, survivors: sweep.survivors };
        this.#save();
      }
      return sweep;
    });
  }

  async endAttached(): Promise<Sweep> {
    await this.#lookups.run(ignore);
    const attached = this.#record.processes.filter(({ role }) => role === 'attached');
    const allDead = async (): Promise<true | undefined> =>
      (await notSeenDead(attached)).length === 0 || undefined;
    for (const signals of [['SIGTERM', 'SIGCONT'], ['SIGKILL']] as const) {
      for (const { pid, start } of attached)
        for (const signal of signals) await signalIfSame(pid, start, signal);
      await poll(allDead, { timeoutMs: END_ATTACHED_MS });
    }
    const unrecorded = [...this.#announced]
      .filter(([pid, role]) => role === 'attached' && !attached.some((known) => known.pid === pid))
      .map(([pid]) => pid);
    const unverified =
      this.#lookupFailure === undefined || !unrecorded.some(isAlive)
        ? undefined
        : cannotList(this.#lookupFailure, unrecorded);
    return { reaped: [], survivors: await notSeenDead(attached), unverified };
  }

  release(): void {
    if (this.#released) return;
    this.#released = true;
    clearTimeout(this.#pendingSave);
    removeScratch(this.#record, this.log);
    this.store.close(this.#record, 'server');
  }

  async #addToRecord(role: Role, pid: number, hasExited?: () => boolean): Promise<void> {
    const info = await processTable.lookup(pid);
    if (!info || hasExited?.()) return;
    const earlier = this.#record.processes.find((known) => keyOf(known) === keyOf(info));
    if (earlier) {
      // A debugger that runs inside the program has its pid, and the children are the program's.
      if (role === 'program' && earlier.role !== 'attached') earlier.role = role;
    } else if (role === 'worker' || role === 'attached' || (await this.#descendsFromOurs(pid))) {
      this.#record.processes.push({ role, pid, start: info.start, session: info.session });
    } else {
      this.log.debug(`Pid ${pid} (${role}) is not recorded: it does not descend from the worker`);
      this.#announced.delete(pid);
    }
    this.#save();
  }

  /** A debugger may report a pid from another machine or container, which here is a stranger's. */
  async #descendsFromOurs(pid: number): Promise<boolean> {
    const ours = this.#record.processes.filter(({ role }) => role !== 'attached');
    const leads = (known: Known, session: number | undefined): boolean =>
      known.pid === known.session && known.session === session;
    for await (const info of lineage(pid)) {
      if (ours.some((known) => keyOf(known) === keyOf(info) || leads(known, info.session))) return true;
    }
    return false;
  }

  async #sweep(): Promise<Sweep> {
    await this.#lookups.run(ignore);
    const launched = [...this.#announced].filter(([, role]) => role !== 'attached').map(([pid]) => pid);
    try {
      const sweep = await this.#reaper.sweep(launched);
      if (this.#lookupFailure === undefined) return sweep;
      // What could not be recorded may have had children that nothing else gives away.
      return { ...sweep, unverified: cannotList(this.#lookupFailure, launched) };
    } catch (error) {
      // A recorded process can be ended once the table can be read again, so it is a survivor until seen dead.
      const survivors = await notSeenDead(this.#record.processes.filter(({ role }) => role !== 'attached'));
      return { reaped: [], survivors, unverified: cannotList(error, launched) };
    }
  }

  #save(): void {
    clearTimeout(this.#pendingSave);
    this.#pendingSave = undefined;
    if (!this.#released) this.warning = this.store.save(this.#record);
  }
}
