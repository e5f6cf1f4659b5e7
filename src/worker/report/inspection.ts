import type { DriverFrame, PastFrame } from '../../languages/driver.js';
import { badInput, isKind, messageOf, timedOut, wrongState } from '../../protocol/errors.js';
import { say, toolCall } from '../../protocol/message.js';
import type { FrameAddress, Lines, Params, Result } from '../../protocol/messages.js';
import type { Evaluation, Variable } from '../../protocol/results.js';
import { byDeadline } from '../../support/deadline.js';
import { clip } from '../../support/text.js';
import type { Execution } from '../execution/execution.js';
import type { StoppedThread } from '../execution/stopped-thread.js';
import type { Connections } from '../connections.js';
import type { Note } from '../outbox.js';
import { causeFrames } from './causes.js';
import { toFrames } from './frames.js';
import { focusOf } from './snapshot.js';
import type { Sources } from './sources.js';

const SOURCE_LINES = 21;
/** A driver that can interrupt an expression gets this long to say so. */
const INTERRUPT_MS = 3000;

function stillThere(frame: PastFrame, { thread }: StoppedThread): DriverFrame {
  if (frame.id !== undefined) return { thread, ...frame, id: frame.id };
  const kept = frame.locals
    ? say`${toolCall('inspect')} with this frame shows the locals that were kept. `
    : '';
  throw wrongState(
    say`That call of ${frame.function} has ended, and its frame is gone. ${kept}To stop there while it runs, set a breakpoint on its line and use ${toolCall('control', { action: 'restart' })}.`,
  );
}

/** Answers questions about the current stop. */
export class Inspection {
  constructor(
    private readonly connections: Connections,
    private readonly execution: Execution,
    private readonly sources: Sources,
    private readonly note: Note,
  ) {}

  async variables({ scope, ...address }: Params<'variables'>): Promise<Variable[]> {
    const { stopped, frame } = await this.#find(address);
    if (scope === 'locals' && frame.id === undefined && frame.locals) return frame.locals;
    return stopped.connection.driver.variables(stillThere(frame, stopped), scope);
  }

  async stack({ thread, start = 0, count = 100 }: Params<'stack'>): Promise<Result<'stack'>> {
    const stopped = this.#findStopped(thread);
    const { frames, depth } = await stopped.connection.driver.stack(stopped.thread, start, count);
    return { frames: toFrames(frames, start), depth };
  }

  async source({ start, count, whole, ...address }: Params<'source'>): Promise<Lines> {
    const { stopped, frame } = await this.#find(address);
    const { lines, note, encodingNote } = await this.sources.of(
      { id: -1, ...frame, thread: stopped.thread },
      stopped.connection,
    );
    if (!lines)
      throw wrongState(note ?? `There is no source for ${frame.function}. Pick another frame of the stack.`);
    if (note) this.note(note, true);
    if (encodingNote) this.note(encodingNote);
    const size = whole ? lines.length : (count ?? SOURCE_LINES);
    const from = start ?? (whole ? 0 : Math.max((frame.line ?? 1) - 1 - Math.floor(size / 2), 0));
    return {
      lines: lines.slice(from, from + size).map((line) => clip(line, 300)),
      file: frame.file,
      first: from + 1,
      current: frame.line,
      total: lines.length,
    };
  }

  async memory({ address, start = 0, count = 128, ...where }: Params<'memory'>): Promise<Lines> {
    const { stopped, frame } = await this.locate(where);
    return { lines: await stopped.connection.driver.memory(address, frame, start, Math.min(count, 4096)) };
  }

  async disassembly({ address, start = 0, count = 20, ...where }: Params<'disassembly'>): Promise<Lines> {
    const { stopped, frame } = await this.locate(where);
    return {
      lines: await stopped.connection.driver.disassembly(address, frame, start, Math.min(count, 200)),
    };
  }

  /** One after another, since an expression may use what the one before it assigned. */
  async evaluate({
    expressions,
    depth,
    start = 0,
    count,
    timeoutMs,
    ...where
  }: Params<'evaluate'>): Promise<Evaluation[]> {
    const options = { depth: depth ?? (count !== undefined || start > 0 ? 1 : 0), start, count, timeoutMs };
    const stuck = (): Error =>
      timedOut(
        'It did not finish in time and still runs, which blocks the program. Restart or close the debug session.',
      );
    const results: Evaluation[] = [];
    const end = Date.now() + timeoutMs;
    for (const expression of expressions) {
      // Time that an earlier expression used up must not fail a quick one after it.
      const left = Math.max(end - Date.now(), Math.min(timeoutMs, 1000));
      // A breakpoint inside the previous expression's call may have renumbered the frames.
      const { stopped, frame } = await this.locate(where);
      const run = (): Promise<Omit<Evaluation, 'expression'>> => {
        const work = stopped.connection.driver.evaluate(expression, frame, { ...options, timeoutMs: left });
        return byDeadline(work, left + INTERRUPT_MS, stuck);
      };
      try {
        results.push({ expression, ...(await this.execution.evaluation.during(stopped, expression, run)) });
      } catch (error) {
        if (isKind(error, 'died') && results.length === 0) throw error;
        results.push({ expression, error: clip(messageOf(error), 1000) });
      }
    }
    return results;
  }

  /** The frame that a call means: by default, the one that the stop report showed. */
  async locate(address: FrameAddress): Promise<{ stopped: StoppedThread; frame: DriverFrame }> {
    const { stopped, frame } = await this.#find(address);
    return { stopped, frame: stillThere(frame, stopped) };
  }

  async #find({ thread, frame: index }: FrameAddress): Promise<{ stopped: StoppedThread; frame: PastFrame }> {
    const stopped = this.#findStopped(thread);
    const { current } = this.execution;
    const wanted =
      index ?? (await focusOf(current?.stopped === stopped ? current : { stopped, reason: 'pause' }));
    const frame = await stopped.frameAt(wanted);
    if (frame) return { stopped, frame };
    const { depth } = await stopped.stack();
    const ofCauses = stopped.stop.reason === 'exception' ? causeFrames(await stopped.exception()) : [];
    const past = ofCauses[wanted - depth];
    if (past) return { stopped, frame: past };
    const more =
      ofCauses.length > 0 ? ` Those of the exception's causes go on to ${depth + ofCauses.length - 1}.` : '';
    if (depth === 0)
      throw wrongState('This thread is in no code that can be read. Set a breakpoint and continue.');
    throw badInput(
      say`There is no frame ${wanted}: the stack has frames 0 to ${depth - 1}. ${toolCall('inspect', { what: 'stack' })} lists them.${more}`,
    );
  }

  #findStopped(thread: number | undefined): StoppedThread {
    const stopped =
      thread === undefined
        ? this.execution.current?.stopped
        : this.execution.findStopped(this.connections.find(thread));
    if (stopped) return stopped;
    throw wrongState(
      `${thread === undefined ? 'The program' : `Thread ${thread}`} is running. Pause it, or set a breakpoint in it.`,
    );
  }
}
