import { randomBytes } from 'node:crypto';
import path from 'node:path';
import type { Environment } from '../protocol/messages.js';
import { explainWriteFailure } from '../protocol/write-failure.js';
import { Sequence } from '../support/async.js';
import { poll } from '../support/deadline.js';
import type { Logger } from '../support/logger.js';
import { keyOf, type Known, type Role } from './claim.js';
import type { CommandLine, Enclosure, EnclosureFacts, Sweep } from './enclosure.js';
import { lineage, signalIfSame, startTimeOf } from './identity.js';
import { marked, markVariables, newMarks } from './marks.js';
import { processTable } from './platforms/current.js';
import type { Identity } from './platforms/platform.js';
import { Reaper } from './reaper.js';
import type { RecordStore } from './record-store.js';
import { claimOf, RECORD_VERSION, type Owner, type SessionRecord } from './record.js';
import { makeScratch, removeScratch, scratchPathFor } from './scratch.js';

/** The state changes at every step, and no teardown depends on it, so it reaches the disk in batches. */
const DESCRIBE_MS = 250;
const END_ATTACHED_MS = 1000;

function isRunning({ pid, start }: Identity): boolean {
  return startTimeOf(pid) === start;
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
  #pendingSave: NodeJS.Timeout | undefined;
  #released = false;

  constructor(
    server: Owner,
    private readonly store: RecordStore,
    private readonly log: Logger,
  ) {
    const id = `${Date.now()}-${randomBytes(6).toString('hex')}`;
    this.scratch = scratchPathFor(id);
    this.marks = markVariables(this.#marks);
    this.#record = {
      version: RECORD_VERSION,
      id,
      server,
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
  }

  get released(): boolean {
    return this.#released;
  }

  wrap(command: CommandLine): CommandLine {
    return marked(command, this.#marks);
  }

  track(role: Role, pid: number): void {
    const info = Number.isInteger(pid) && pid > 0 ? processTable.lookup(pid) : undefined;
    if (!info) return;
    const earlier = this.#record.processes.find((known) => keyOf(known) === keyOf(info));
    if (earlier) {
      // A debugger that runs inside the program has its pid, and the children are the program's.
      if (role === 'program' && earlier.role !== 'attached') earlier.role = role;
      this.#save();
      return;
    }
    if (role !== 'worker' && role !== 'attached' && !this.#descendsFromOurs(pid)) {
      this.log.debug(`Pid ${pid} (${role}) is not recorded: it does not descend from the worker`);
      return;
    }
    this.#record.processes.push({ role, pid, start: info.start, session: info.session });
    this.#save();
  }

  describe(facts: EnclosureFacts): void {
    const urgent = facts.keepChildren !== undefined && facts.keepChildren !== this.#record.keepChildren;
    Object.assign(this.#record, facts);
    if (urgent) this.#save();
    else this.#pendingSave ??= setTimeout(() => this.#save(), DESCRIBE_MS).unref();
  }

  reap(): Promise<Sweep> {
    return this.#sweeps.run(async () => {
      const sweep = await this.#reaper.sweep().catch((error: unknown) => this.#unverified(error));
      const pendingSince = this.#record.teardown?.pendingSince ?? new Date().toISOString();
      if (sweep.survivors.length > 0) {
        this.#record.teardown = { pendingSince, survivors: sweep.survivors };
        this.#save();
      }
      return sweep;
    });
  }

  async endAttached(): Promise<Sweep> {
    const attached = this.#record.processes.filter(({ role }) => role === 'attached');
    for (const signals of [['SIGTERM', 'SIGCONT'], ['SIGKILL']] as const) {
      for (const { pid, start } of attached) for (const signal of signals) signalIfSame(pid, start, signal);
      await poll(() => !attached.some(isRunning) || undefined, { timeoutMs: END_ATTACHED_MS });
    }
    return { reaped: [], survivors: attached.filter(isRunning).map(({ pid }) => pid) };
  }

  release(): void {
    if (this.#released) return;
    this.#released = true;
    clearTimeout(this.#pendingSave);
    removeScratch(this.#record, this.log);
    this.store.close(this.#record, 'server');
  }

  /** A debugger may report a pid from another machine or container, which here is a stranger's. */
  #descendsFromOurs(pid: number): boolean {
    const ours = this.#record.processes.filter(({ role }) => role !== 'attached');
    const leads = (known: Known, session: number | undefined): boolean =>
      known.pid === known.session && known.session === session;
    for (const info of lineage(pid)) {
      if (ours.some((known) => keyOf(known) === keyOf(info) || leads(known, info.session))) return true;
    }
    return false;
  }

  /** Without a listing nothing was seen to end, so every recorded process that lives is a survivor. */
  #unverified(error: unknown): Sweep {
    this.log.warn(`Cannot list processes, so some may be left behind: ${String(error)}`);
    const alive = this.#record.processes.filter(
      ({ role, pid }) => role !== 'attached' && processTable.isAlive(pid),
    );
    return { reaped: [], survivors: alive.map(({ pid }) => pid) };
  }

  #save(): void {
    clearTimeout(this.#pendingSave);
    this.#pendingSave = undefined;
    if (!this.#released) this.warning = this.store.save(this.#record);
  }
}
