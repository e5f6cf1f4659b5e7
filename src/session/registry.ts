import { randomBytes } from 'node:crypto';
import { atCapacity, badInput, wrongState } from '../protocol/errors.js';
import { renderArgument, say, toolCall } from '../protocol/message.js';
import type { Closed, Sessions } from '../protocol/results.js';
import { clip, plural } from '../support/text.js';
import { DebugSession, type SessionServices } from './debug-session.js';
import type { Destination } from './destination.js';
import { holdsProcesses, isLive } from './phase.js';
import { describeTarget, type Plan } from './plan.js';
import { summarise } from './summary.js';

/** Ended debug sessions stay readable: this many for each client, within one budget for all clients. */
const KEPT_ENDED = 20;
const KEPT_MB = 256;
const TEARDOWN_MARGIN_MS = 3000;

/** A client. It sees and touches only its own debug sessions. */
export interface Owner {
  /** All sessionless HTTP clients share one owner, so an unguessable id is what makes a debug session theirs. */
  readonly sessionless: boolean;
}

/** When a debug session was last used, for those who let go of what was abandoned. */
export interface Usage {
  owner: Owner;
  /** What it kept when it last ended. */
  keptBytes: number;
  lastUsed: number;
  callsInFlight: number;
}

/** Every debug session of this server, and the limit on how many may hold processes. */
export class Registry {
  readonly #sessions = new Map<DebugSession, Usage>();
  readonly #departed = new WeakSet<Owner>();
  /** Owners who have lost an ended debug session to the limits. */
  readonly #trimmed = new WeakSet<Owner>();
  #accepting = true;
  #lastNumber = 0;

  constructor(
    private readonly services: SessionServices,
    private readonly limit: number,
    private readonly keptMb = KEPT_MB,
  ) {}

  get capacity(): Sessions['capacity'] {
    return { used: this.#holders.length, limit: this.limit };
  }

  /** Of every owner. */
  get all(): ReadonlyMap<DebugSession, Readonly<Usage>> {
    return this.#sessions;
  }

  /** Makes a debug session and starts it, once there is a slot. */
  open(owner: Owner, plan: Plan): Promise<DebugSession> {
    return this.#withSlot(owner, () => {
      const id = owner.sessionless ? `s${randomBytes(12).toString('hex')}` : `s${this.#lastNumber + 1}`;
      const session = new DebugSession(id, plan, this.services, () => this.#trim(session));
      this.#lastNumber++;
      this.#sessions.set(session, { owner, keptBytes: 0, lastUsed: Date.now(), callsInFlight: 0 });
      session.start();
      return session;
    });
  }

  async restart(owner: Owner, session: DebugSession, destination?: Destination): Promise<void> {
    if (holdsProcesses(session.phase) || session.phase.state === 'closed') session.start(destination);
    else await this.#withSlot(owner, () => session.start(destination));
  }

  /** The debug session that a call means. */
  find(owner: Owner, id: string | undefined): DebugSession {
    const own = this.#ownedBy(owner);
    if (id !== undefined) {
      const found = own.find((session) => session.id === id);
      if (found) return found;
      const known =
        owner.sessionless || own.length === 0
          ? 'Use launch to start one'
          : `Yours are: ${list(own.slice(-10))}`;
      const limits = `The last ${KEPT_ENDED} that ended are kept, within ${this.keptMb} MB`;
      const why = this.#trimmed.has(owner) ? ` ${limits}.` : '';
      throw badInput(`There is no debug session "${clip(id, 40)}".${why} ${known}.`);
    }
    if (owner.sessionless)
      throw badInput('This connection has no memory, so pass session: the id that launch returned.');
    const live = own.filter(({ phase }) => isLive(phase));
    if (live.length > 1)
      throw badInput(`Several debug sessions are live, so pass ${renderArgument('session', list(live))}.`);
    const endedAt = (session: DebugSession): number =>
      holdsProcesses(session.phase) ? Infinity : session.endedAt;
    const found = live[0] ?? own.toSorted((a, b) => endedAt(a) - endedAt(b) || 0).at(-1);
    if (!found)
      throw badInput(
        say`There is no debug session yet. Start one with ${toolCall('launch', { command: '…' })}.`,
      );
    return found;
  }

  /** The debug session whose command a call without one means: the one named, else the newest. */
  findToRepeat(owner: Owner, id: string | undefined): DebugSession {
    const found = id === undefined ? this.list(owner).at(-1) : this.find(owner, id);
    if (!found)
      throw badInput('Give command, as typed in a shell, or config, a name in .vscode/launch.json.');
    return found;
  }

  /** What an owner may list. A sessionless one may list nothing. */
  list(owner: Owner): DebugSession[] {
    return owner.sessionless ? [] : this.#ownedBy(owner);
  }

  summary(sessions: DebugSession[]): Sessions {
    return { capacity: this.capacity, sessions: sessions.map(summarise) };
  }

  /** Runs a call on a debug session, which counts as in use meanwhile. */
  async use<T>(session: DebugSession, call: () => Promise<T>): Promise<T> {
    const usage = this.#sessions.get(session);
    if (!usage) return call();
    usage.callsInFlight++;
    try {
      return await call();
    } finally {
      usage.callsInFlight--;
      usage.lastUsed = Date.now();
    }
  }

  /** Closes a debug session and, once its processes are gone, drops all trace of it. */
  async discard(session: DebugSession): Promise<Closed> {
    const closed = await session.close();
    void session.until((phase) => !holdsProcesses(phase), Infinity).then(() => this.#forget(session));
    return closed;
  }

  /** The client has gone. A launch of its own that is still on its way is refused. */
  closeOwner(owner: Owner): Promise<Closed[]> {
    this.#departed.add(owner);
    return Promise.all(this.#ownedBy(owner).map((session) => this.discard(session)));
  }

  /** For the server's exit. Bounded as `close` is. */
  shutdown(): Promise<Closed[]> {
    this.#accepting = false;
    return Promise.all([...this.#sessions.keys()].map((session) => session.close()));
  }

  get #holders(): DebugSession[] {
    return [...this.#sessions.keys()].filter(({ phase }) => holdsProcesses(phase));
  }

  #ownedBy(owner: Owner): DebugSession[] {
    return [...this.#sessions].filter(([, usage]) => usage.owner === owner).map(([session]) => session);
  }

  /** `take` runs in the same turn as the check, so no other call can have the slot first. */
  async #withSlot<T>(owner: Owner, take: () => T): Promise<T> {
    const end = Date.now() + this.services.settings.killGraceMs + TEARDOWN_MARGIN_MS;
    while (this.#holders.length >= this.limit) {
      const closing = this.#holders.filter(({ phase }) => phase.state === 'closing');
      if (closing.length === 0 || Date.now() >= end) throw this.#full(owner);
      const race = new AbortController();
      await Promise.race(
        closing.map((each) => each.until(({ state }) => state !== 'closing', end - Date.now(), race.signal)),
      );
      race.abort();
    }
    if (!this.#accepting || this.#departed.has(owner))
      throw wrongState('The server is shutting this connection down.');
    return take();
  }

  #full(owner: Owner): Error {
    const own = this.list(owner).filter(({ phase }) => holdsProcesses(phase));
    const others = this.#holders.length - own.length;
    const yours = own.length > 0 ? ` Close one of yours: ${list(own)}.` : ' Try again later.';
    const theirs = others > 0 ? ` Other clients hold ${others}.` : '';
    return atCapacity(
      `The limit of ${plural(this.limit, 'debug session')} (BREAKWATER_MAX_SESSIONS) is reached.${yours}${theirs}`,
    );
  }

  /** Keeps the newest ended debug sessions that fit the limits. `latest`, and any that a call is using, stay. */
  #trim(latest: DebugSession): void {
    const ended = [...this.#sessions]
      .filter(([{ phase }]) => !holdsProcesses(phase))
      .sort(([a], [b]) => b.endedAt - a.endedAt);
    const counts = new Map<Owner, number>();
    let room = this.keptMb * 2 ** 20;
    for (const [session, usage] of ended) {
      if (session === latest) usage.keptBytes = session.keptBytes;
      const count = (counts.get(usage.owner) ?? 0) + 1;
      const fits = count <= KEPT_ENDED && usage.keptBytes <= room;
      if (fits || session === latest || usage.callsInFlight > 0) {
        counts.set(usage.owner, count);
        room = Math.max(room - usage.keptBytes, 0);
      } else {
        this.#trimmed.add(usage.owner);
        this.#forget(session);
      }
    }
  }

  #forget(session: DebugSession): void {
    this.#sessions.delete(session);
  }
}

function list(sessions: DebugSession[]): string {
  return sessions
    .map(({ id, phase, plan }) => `${id} (${phase.state}, ${clip(describeTarget(plan), 60)})`)
    .join(', ');
}
