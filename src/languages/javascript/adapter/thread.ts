import type { Debugger } from 'node:inspector';
import { isDying } from '../../../containment/identity.js';
import { isKind, messageOf } from '../../../protocol/errors.js';
import { ignore } from '../../../support/async.js';
import { TIMED_OUT, within } from '../../../support/deadline.js';
import type { ValueLimits } from '../../shared/limits.js';
import { AgentLink, type Identity } from './agent-link.js';
import type { AsyncStackPolicy, ErrorText, Notice, PendingAwaits } from './agent/contract.js';
import { Breakpoints } from './breakpoints.js';
import type { Cdp } from './cdp.js';
import type { Emit } from './events.js';
import { Exceptions } from './exceptions.js';
import { failureFrames } from './failure-view.js';
import { Pauses, type Sample } from './pauses.js';
import { awaitsNote, describeAwaits } from './pending-awaits.js';
import { Script } from './script.js';
import type { ToLocal } from './source-map.js';
import { SharedBreakpoints } from './shared-breakpoints.js';
import { Stacks, type Paused } from './stacks.js';
import type { StepKind } from './stepper.js';

const BLOCKED_MS = 2500;
const NEVER_FINISHED = 'Node ended because it had nothing left to do, but these never finished';

/** One JavaScript thread under the inspector: wires the parts together, and begins and ends their work. */
export class Thread {
  readonly scripts = new Map<string, Script>();
  readonly agent: AgentLink;
  readonly breakpoints: Breakpoints;
  readonly exceptions: Exceptions;
  readonly pauses: Pauses;
  #asyncStacks: AsyncStackPolicy;
  attached = false;
  /** The worker did not start this process, so it learns the exit code from here. */
  reportsExit = false;
  readonly #fresh: Script[] = [];
  #sawUserCode = false;
  /** Unset until the first test. */
  #runningTests: number | undefined;
  #blockedAt: string | undefined;
  readonly #stacks: Stacks;
  #exit: { code?: number } | undefined;

  constructor(
    private readonly cdp: Cdp,
    private readonly toLocal: ToLocal,
    private readonly emit: Emit,
    asyncStacks: AsyncStackPolicy,
  ) {
    this.#asyncStacks = asyncStacks;
    const { scripts } = this;
    const agent = (this.agent = new AgentLink(cdp));
    const shared = new SharedBreakpoints(cdp, agent, scripts);
    const breakpoints = (this.breakpoints = new Breakpoints(scripts, shared, agent, emit));
    const exceptions = (this.exceptions = new Exceptions(cdp, agent, scripts));
    const stacks = (this.#stacks = new Stacks(scripts, toLocal));
    this.pauses = new Pauses({ cdp, agent, scripts, shared, breakpoints, exceptions, stacks, emit });
  }

  async open(limits: ValueLimits): Promise<Identity> {
    const { cdp } = this;
    cdp.on('Debugger.scriptParsed', (parsed: Debugger.ScriptParsedEventDataType) => this.#onScript(parsed));
    cdp.on('Debugger.paused', (paused: Paused) => this.#onPaused(paused));

    const installed = this.agent.install(limits, (notice) => this.#onNotice(notice));
    this.agent.tell(`watchTests(${String(this.attached)})`);
    const [identity] = await Promise.all([
      installed,
      cdp.request('Debugger.enable', { maxScriptsCacheSize: 0 }),
    ]);
    void cdp.closed.then(() => this.#onClosed(identity.pid));
    this.#takeNewScripts();
    return identity;
  }

  /** Lets a thread that waits for its debugger begin. */
  async run(): Promise<void> {
    await this.breakpoints.updateLoadPauses();
    this.#takeNewScripts();
    await this.breakpoints.settled();
    await this.cdp.request('Runtime.runIfWaitingForDebugger');
  }

  /** From now on, the calls that scheduled a task will be wanted. */
  expectStops(): void {
    if (this.#asyncStacks !== 'between bursts') return;
    this.#asyncStacks = 'always';
    if (this.#sawUserCode) this.agent.tell(`asyncStacks.set('always')`);
  }

  async resume(kind?: StepKind): Promise<void> {
    if (kind) this.expectStops();
    // An expression may have loaded scripts.
    if (this.pauses.stopped && this.#fresh.length > 0) {
      this.#takeNewScripts();
      await this.breakpoints.settled();
    }
    await this.pauses.resume(kind);
  }

  /** Work that needs the thread's answer, which does not come while it is blocked outside JavaScript. */
  async unlessBlocked<T>(work: () => Promise<T>): Promise<T | undefined> {
    const patience = this.#blockedAt ? 0 : BLOCKED_MS;
    const answer = await within(work(), this.pauses.stopped ? Infinity : patience);
    return answer === TIMED_OUT ? undefined : answer;
  }

  async pending(): Promise<string[]> {
    const answers = await this.unlessBlocked(() =>
      Promise.all([
        this.agent.ask<PendingAwaits>('awaits.pending()'),
        this.agent.ask<string[]>('pendingWork()'),
      ]),
    );
    return answers ? [...describeAwaits(answers[0], this.#stacks), ...answers[1]] : [];
  }

  async sample(): Promise<Sample> {
    const sample = await this.unlessBlocked(() => this.pauses.sample());
    if (sample) return sample;
    const name = this.#blockedAt
      ? '(waiting for a child process)'
      : '(no answer: blocked outside JavaScript?)';
    const callers = this.#stacks.parse(this.#blockedAt).filter(({ library }) => !library);
    return { frames: [{ name, library: true }, ...callers] };
  }

  /** Takes everything out of the thread, and leaves it running. */
  async leave(closeInspector = false): Promise<void> {
    this.agent.tell('flush()');
    this.agent.tell(`uninstall(${String(closeInspector)}), ${this.agent.name} = undefined`);
    await this.cdp.request('Debugger.disable').catch(ignore);
    this.cdp.close();
  }

  #onClosed(pid: number): void {
    this.breakpoints.runnerHooks.reportMisses(false);
    // Runners kill their processes once the tests are over, and each test's end has brought its counts.
    const retired = this.#runningTests === 0 && !this.attached && isDying(pid);
    if (!this.#exit && (this.cdp.ended || retired)) this.emit('finished', {});
  }

  #onNotice(notice: Notice): void {
    switch (notice.kind) {
      case 'probes': {
        const events = notice.events.map(({ calledFrom, call, ...event }) => ({
          ...event,
          call: call && { ...call, caller: calledFrom && this.#stacks.caller(calledFrom) },
        }));
        return this.emit('probes', { events });
      }
      case 'test':
        if (notice.event.kind === 'started') this.#runningTests = (this.#runningTests ?? 0) + 1;
        if (notice.event.kind === 'ended') this.#runningTests = (this.#runningTests ?? 1) - 1;
        return this.emit('test', notice.event);
      case 'runner':
        return this.breakpoints.runnerHooks.announced(notice.runner, notice.tookHold);
      case 'caught':
        return this.#onCaught(notice.by, notice.error);
      case 'exit': {
        this.#exit = notice;
        const message = notice.abandoned && awaitsNote(NEVER_FINISHED, notice.abandoned, this.#stacks);
        if (message) this.emit('note', { message });
        return;
      }
      case 'blocked':
        this.#blockedAt = notice.stack;
        return;
      default:
        this.pauses.note(notice);
    }
  }

  #onCaught(by: string, error: ErrorText): void {
    const frame = failureFrames(error, this.#stacks).find(({ library }) => !library);
    if (!frame) return;
    const at = { function: frame.name, file: frame.file, line: frame.line };
    this.emit('caught', { by, type: error.type, message: error.message, at });
  }

  #onScript(parsed: Debugger.ScriptParsedEventDataType): void {
    if (!parsed.url) return;
    const script = new Script(parsed, this.cdp, this.toLocal);
    this.scripts.set(script.id, script);
    this.#fresh.push(script);
    this.breakpoints.runnerHooks.noticed(script);
  }

  /**
   * Only at a pause, or before the thread begins. The pause for a script's load is on its way until then, and if it
   * falls inside a request that runs JavaScript, Node's inspector never reads another message.
   */
  #takeNewScripts(): void {
    const fresh = this.#fresh.splice(0);
    for (const script of fresh) this.breakpoints.add(script);
    if (this.#sawUserCode || !fresh.some((script) => script.user)) return;
    // These slow a program down, so they wait until its tools have started.
    this.#sawUserCode = true;
    this.agent.tell(`asyncStacks.set('${this.#asyncStacks}')`);
    this.agent.tell('awaits.watch()');
    this.exceptions.arm();
  }

  #onPaused(paused: Paused): void {
    if (this.#exit) {
      const { code } = this.#exit;
      this.cdp.ended = true;
      this.emit('finished', { exit: this.reportsExit && code !== undefined ? { code } : undefined });
      // Node would wait at the exit for the debugger to go, and say so on stderr.
      return void this.leave();
    }
    this.#takeNewScripts();
    this.pauses.take(paused).catch((error: unknown) => {
      // A thread that has ended meanwhile has lost nothing.
      if (!isKind(error, 'died'))
        this.emit('tracingLost', { cause: `a pause could not be read (${messageOf(error)})` });
      this.cdp.post('Debugger.resume');
    });
  }
}
