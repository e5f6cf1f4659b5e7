import path from 'node:path';
import { wrongState } from '../../../protocol/errors.js';
import { deferred, ignore, type Deferred } from '../../../support/async.js';
import { clip } from '../../../support/text.js';
import type { AgentStop } from '../../agent/protocol.js';
import type { SampledThread } from '../../driver.js';
import type { Cause, Failure, PendingAwaits } from './agent/contract.js';
import type { Breakpoints } from './breakpoints.js';
import { THREAD_ID, type Emit } from './events.js';
import { thrownValue, type Exceptions } from './exceptions.js';
import { compileError, exceptionInfo, failureFrames, handlersRunNote } from './failure-view.js';
import { Interrupter } from './interrupter.js';
import { awaitsNote, latestAwait } from './pending-awaits.js';
import { isThrow, rawStack, type Paused, type ShownFrame, type Stacks } from './stacks.js';
import { LineStep, type PauseKind, type StepKind, type StepTools } from './stepper.js';
import { StopView } from './stop-view.js';

type StopEvent = Omit<AgentStop, 'thread'>;

interface Tools extends Omit<StepTools, 'skipInternals'> {
  breakpoints: Breakpoints;
  exceptions: Exceptions;
  stacks: Stacks;
  emit: Emit;
}

export type Sample = Pick<SampledThread, 'locals' | 'repeating'> & { frames: ShownFrame[] };

type State =
  | { is: 'running'; step?: LineStep }
  /** Without `live`, the frames on show are gone, and there is nothing to step from. */
  | { is: 'stopped'; view: StopView; live?: Paused };

const EVENT_LOOP = /^(processTimers|processTicksAndRejections)$/;
/** V8 pauses once when its heap is full, and gives it more room so that it can be looked at. */
const OUT_OF_MEMORY = { type: 'out of memory', message: 'JavaScript heap out of memory' };
/** How the runners say that a test or a hook did not finish. */
const TIMED_OUT =
  /^(Exceeded timeout of|Timeout of \d+ms exceeded|(Test|Hook) (timed out|timeout exceeded))|never resolved|still pending/i;
/** The program's own limit may have run out while it waited elsewhere. */
const MENTIONS_TIMEOUT = /timeout|timed out/i;
const UNSENT_CHARS = 500;
const IDLE: ShownFrame = { name: '(idle, waiting in the event loop)', library: true };

/** It is the project's, and its variables can be read. */
function hasOwnVariables({ library, values }: ShownFrame): boolean {
  return !library && values !== undefined;
}

function failedUnseen(test: string, { message }: Failure): string {
  return `The test ${test} failed without a stop, since its error names no line of the project: ${clip(message.split('\n', 1)[0] ?? '', 200)}`;
}

/** Decides of each of V8's pauses whether it is a stop for the caller, and moves the thread on. */
export class Pauses {
  #state: State = { is: 'running' };
  #pauseWanted = false;
  #sample: Deferred<Sample> | undefined;
  readonly #interrupter: Interrupter;
  #skipsInternals = false;
  /** It is a worker thread's. */
  inWorker = false;
  readonly #causes: Cause[] = [];

  constructor(private readonly tools: Tools) {
    this.#interrupter = new Interrupter(tools.cdp, tools.agent);
  }

  get stopped(): boolean {
    return this.#state.is === 'stopped';
  }

  get #step(): LineStep | undefined {
    return this.#state.is === 'running' ? this.#state.step : undefined;
  }

  get view(): StopView {
    if (this.#state.is !== 'stopped') throw wrongState('This thread is running. Pause it first.');
    return this.#state.view;
  }

  pause(): void {
    if (this.stopped) return;
    this.#pauseWanted = true;
    this.#interrupter.ask();
  }

  /** Where the thread is. If it runs, it goes on at once, and so does its step. */
  sample(): Promise<Sample> {
    if (this.#state.is === 'stopped') return Promise.resolve({ frames: this.#state.view.frames });
    this.#interrupter.ask();
    return (this.#sample ??= deferred()).promise;
  }

  async resume(kind?: StepKind): Promise<void> {
    if (this.#state.is !== 'stopped') return;
    const { live } = this.#state;
    const tools = { ...this.tools, skipInternals: () => this.#skipInternals(true) };
    const step = kind && live && new LineStep(kind, live, tools);
    this.#state = { is: 'running', step };
    this.#skipInternals(false);
    this.tools.agent.tell('resumed()');
    if (step) await step.start();
    else this.tools.cdp.post('Debugger.resume');
  }

  note(cause: Cause): void {
    this.#causes.push(cause);
  }

  async take(paused: Paused): Promise<void> {
    const { agent, breakpoints, exceptions, shared } = this.tools;
    await breakpoints.settled();
    await this.#checkSources(paused);
    await shared.runConditionsAtPause(paused);
    const causes = this.#causes.splice(0);
    const has = (kind: Cause['kind']): boolean => causes.some((cause) => cause.kind === kind);
    const [top] = paused.callFrames;
    const thrown = isThrow(paused);
    const asked = this.#interrupter.settle();
    if (this.#sample) await this.#answerSample(this.#viewAtPause(paused, has('idle')));
    if (thrown) {
      exceptions.capture(paused);
      await exceptions.skipIfHarmless(paused);
    }
    if (thrown && breakpoints.countsEntries)
      agent.tell(`entries.unwound(${await exceptions.survivors(paused)})`);
    if (has('traced return') && top?.returnValue) {
      agent
        .askWith([top.returnValue], top.scopeChain.at(-1)?.object, 'tracer.returned(values[0])')
        .catch(ignore);
    }
    if (paused.reason === 'OOM' && exceptions.mode !== 'none')
      return this.#stop({ reason: 'exception', exception: OUT_OF_MEMORY }, paused);
    if (has('failure') && (await this.#stopAtFailure(paused))) return;
    if (thrown && exceptions.stopsAt(paused)) return this.#stopAtThrow(paused);
    const sites = causes.filter((cause) => cause.kind === 'site');
    if (sites.length > 0 && !thrown) {
      const reached = {
        sites: sites.flatMap(({ site }) => breakpoints.keyOf(site) ?? []),
        probes: sites.flatMap(({ probes }) => probes),
      };
      return this.#stop({ reason: 'breakpoint', ...reached }, paused);
    }
    if (has('entry')) return this.#stop({ reason: 'entry' }, paused);
    if (this.#pauseWanted)
      return this.#enter({ reason: 'pause' }, this.#viewAtPause(paused, has('idle')), paused);
    const step = this.#step;
    if (!thrown && (await this.#atDebuggerStatement(paused))) {
      return this.#stop({ reason: step ? 'step' : 'breakpoint', description: 'debugger statement' }, paused);
    }
    if (thrown || has('script')) return this.#goOn(paused, 'passing');
    const aside = asked || causes.length > 0 || Boolean(paused.hitBreakpoints?.length);
    return this.#goOn(paused, aside ? 'aside' : 'own');
  }

  /** Before any frame is shown: whether its script has its file's lines, and which line a return belongs to. */
  async #checkSources({ callFrames }: Paused): Promise<void> {
    const scripts = callFrames.flatMap(({ location }) => this.tools.scripts.get(location.scriptId) ?? []);
    await Promise.all([...new Set(scripts)].filter(({ user }) => user).map((script) => script.compare()));
    const [top] = callFrames;
    const script = top?.returnValue && this.tools.scripts.get(top.location.scriptId);
    if (top && script) top.location = await script.insideReturn(top.location);
  }

  async #goOn(paused: Paused, kind: PauseKind): Promise<void> {
    const step = this.#step;
    if (this.#pauseWanted) this.#interrupter.ask();
    if (!step) this.tools.cdp.post('Debugger.resume');
    else if (await step.advance(paused, kind)) await this.#stop({ reason: 'step' }, paused);
  }

  async #answerSample(view: StopView): Promise<void> {
    const sample = this.#sample;
    this.#sample = undefined;
    const { frames } = view;
    const busy = frames.findIndex(hasOwnVariables);
    const locals = sample && busy >= 0 ? await view.variables(busy, 'locals').catch(ignore) : undefined;
    sample?.resolve({ frames, locals });
  }

  /** An error with no file in its stack has nothing to show beyond what Node or the runner prints. */
  async #stopAtFailure(paused: Paused): Promise<boolean> {
    const { agent, stacks, emit, exceptions } = this.tools;
    const failure = await agent.ask<Failure>('failures.current()');
    const words = compileError(failure, stacks);
    if (words && failure.fatal) emit('compileFailed', { text: words });
    if (words || exceptions.mode === 'none') return false;
    // A test may report its failure without a throw, and then its frames are still there.
    const present = failure.thrownAt ? [] : this.#liveView(paused).frames;
    const live = present.some(hasOwnVariables);
    const frames = live ? present : await this.#framesOf(failure);
    if (!frames.some(({ file = '', library }) => (failure.fatal ? path.isAbsolute(file) : !library))) {
      if (failure.test !== undefined) emit('note', { message: failedUnseen(failure.test, failure) });
      return false;
    }
    const view = this.#view(frames);
    const note = live ? undefined : await handlersRunNote(frames, this.tools.scripts);
    if (note) emit('note', { message: note });
    await this.#enter(
      { reason: 'exception', exception: exceptionInfo(failure, stacks, view), test: failure.test },
      view,
      live ? paused : undefined,
    );
    return true;
  }

  /** A runner says that a test took too long, but not where it was. Its timer's frames may be another test's. */
  async #framesOf(failure: Failure): Promise<ShownFrame[]> {
    const { agent, stacks, emit } = this.tools;
    const [headline = ''] = failure.message.split('\n', 1);
    const frames = failureFrames(failure, stacks);
    if (failure.fatal || !(TIMED_OUT.test(headline) || MENTIONS_TIMEOUT.test(headline))) return frames;
    const pending = await agent.ask<PendingAwaits>('awaits.pending()');
    const opening = `Still waiting when ${failure.test ?? 'a test'} failed`;
    const message = awaitsNote(opening, pending, stacks, failure.test !== undefined);
    if (message) emit('note', { message });
    if (frames.some(hasOwnVariables) || !TIMED_OUT.test(headline)) return frames;
    return latestAwait(pending, stacks) ?? stacks.parse(failure.stack);
  }

  async #stopAtThrow(paused: Paused): Promise<void> {
    const { agent, stacks } = this.tools;
    const beside = paused.callFrames[0]?.scopeChain.at(-1)?.object;
    const view = this.#liveView(paused);
    const error = await agent.askWith<Failure>([thrownValue(paused)], beside, 'failures.describe(values[0])');
    await this.#enter({ reason: 'exception', exception: exceptionInfo(error, stacks, view) }, view, paused);
  }

  /** Our own timer, or the first of Node's frames on the way to it, means that nothing was running. */
  #viewAtPause(paused: Paused, woken: boolean): StopView {
    const { callFrames } = paused;
    const internal = callFrames.every(({ location }) =>
      this.tools.scripts.get(location.scriptId)?.url.startsWith('node:'),
    );
    const idle = woken || (internal && EVENT_LOOP.test(callFrames.at(-1)?.functionName ?? ''));
    return idle ? this.#view([IDLE]) : this.#liveView(paused);
  }

  async #atDebuggerStatement({ callFrames: [top] }: Paused): Promise<boolean> {
    const script = top && this.tools.scripts.get(top.location.scriptId);
    if (!top || !script?.file) return false;
    return (await script.text()).hasWordAt(top.location, 'debugger');
  }

  #stop(stop: StopEvent, paused: Paused): Promise<void> {
    return this.#enter(stop, this.#liveView(paused), paused);
  }

  #liveView(paused: Paused): StopView {
    return this.#view(this.tools.stacks.show(rawStack(paused), paused.callFrames));
  }

  #view(frames: ShownFrame[]): StopView {
    return new StopView(frames, this.tools.agent, this.tools.scripts);
  }

  async #enter(stop: StopEvent, view: StopView, live?: Paused): Promise<void> {
    const { agent, breakpoints, emit } = this.tools;
    const step = this.#step;
    agent.tell('clock.stopped()');
    breakpoints.runnerHooks.reportMisses(true);
    // The caller is about to look, so all counts must be out.
    const flushed = breakpoints.mayHoldCounts && agent.ask('flush()');
    const [testOutput] = await Promise.all([
      this.#heldOutput(),
      step?.end(),
      breakpoints.leaveEntry(),
      flushed,
    ]);
    this.#interrupter.settle();
    this.#pauseWanted = false;
    void this.#answerSample(view);
    this.#state = { is: 'stopped', view, live };
    emit('stopped', {
      ...stop,
      thread: THREAD_ID,
      testOutput,
      returned: stop.reason === 'step' ? step?.returned : undefined,
    });
  }

  /** What a runner holds of the running test's prints. A worker's will come out later, so a note has that. */
  async #heldOutput(): Promise<string | undefined> {
    const { agent, breakpoints, emit } = this.tools;
    if (breakpoints.runnerHooks.runsTests) return agent.ask('tests.output()');
    const unsent = this.inWorker ? await agent.ask<string>('unsentOutput()') : '';
    if (unsent) {
      const last = JSON.stringify(unsent.slice(-UNSENT_CHARS));
      emit('note', { message: `This worker's latest output is held until it runs on. It ends with ${last}` });
    }
    return undefined;
  }

  /** Only during a step, since V8 would also skip the exceptions that are thrown there. */
  #skipInternals(skip: boolean): void {
    if (skip === this.#skipsInternals) return;
    this.#skipsInternals = skip;
    this.tools.cdp.post('Debugger.setBlackboxPatterns', { patterns: skip ? ['^node:'] : [] });
  }
}
