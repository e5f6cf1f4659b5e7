import type { DriverFrame } from '../../languages/driver.js';
import { badInput, isKind, messageOf, timedOut, wrongState } from '../../protocol/errors.js';
import type { FrameAddress, Lines, Params, Result } from '../../protocol/messages.js';
import type { Evaluation, Variable } from '../../protocol/results.js';
import { byDeadline } from '../../support/deadline.js';
import { clip } from '../../support/text.js';
import type { Execution } from '../execution/execution.js';
import type { Halt } from '../execution/halt.js';
import type { Links } from '../links.js';
import { toFrames } from './frames.js';
import { focusOf } from './snapshot.js';
import type { Sources } from './sources.js';

const SOURCE_LINES = 21;
/** A driver that can interrupt an expression gets this long to say so. */
const INTERRUPT_MS = 3000;

/** Answers questions about the current stop. */
export class Inspection {
  constructor(
    private readonly links: Links,
    private readonly execution: Execution,
    private readonly sources: Sources,
  ) {}

  async variables({ scope, ...address }: Params<'variables'>): Promise<Variable[]> {
    const { halt, frame } = await this.locate(address);
    return halt.link.driver.variables(frame, scope);
  }

  async stack({ thread, start = 0, count = 100 }: Params<'stack'>): Promise<Result<'stack'>> {
    const halt = this.#haltOf(thread);
    const { frames, depth } = await halt.link.driver.stack(halt.thread, start, count);
    return { frames: toFrames(frames, start), depth };
  }

  async source({ start, count, whole, ...address }: Params<'source'>): Promise<Lines> {
    const { halt, frame } = await this.locate(address);
    const { lines, note } = await this.sources.of(frame, halt.link);
    if (!lines)
      throw wrongState(note ?? `There is no source for ${frame.function}. Pick another frame of the stack.`);
    const size = whole ? lines.length : (count ?? SOURCE_LINES);
    const from = start ?? (whole ? 0 : Math.max((frame.line ?? 1) - 1 - Math.floor(size / 2), 0));
    return {
      lines: lines.slice(from, from + size).map((line) => clip(line, 300)),
      file: frame.file,
      first: from + 1,
      current: frame.line,
      total: lines.length,
      notes: note === undefined ? undefined : [note],
    };
  }

  async memory({ address, start = 0, count = 128, ...where }: Params<'memory'>): Promise<Lines> {
    const { halt, frame } = await this.locate(where);
    return { lines: await halt.link.driver.memory(address, frame, start, Math.min(count, 4096)) };
  }

  async disassembly({ address, start = 0, count = 20, ...where }: Params<'disassembly'>): Promise<Lines> {
    const { halt, frame } = await this.locate(where);
    return { lines: await halt.link.driver.disassembly(address, frame, start, Math.min(count, 200)) };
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
    const { halt, frame } = await this.locate(where);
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
      try {
        const work = halt.link.driver.evaluate(expression, frame, { ...options, timeoutMs: left });
        results.push({ expression, ...(await byDeadline(work, left + INTERRUPT_MS, stuck)) });
      } catch (error) {
        if (isKind(error, 'died') && results.length === 0) throw error;
        results.push({ expression, error: clip(messageOf(error), 1000) });
      }
    }
    return results;
  }

  /** The frame that a call means: by default, the one that the stop report showed. */
  async locate({ thread, frame: index }: FrameAddress): Promise<{ halt: Halt; frame: DriverFrame }> {
    const halt = this.#haltOf(thread);
    const { current } = this.execution;
    const wanted = index ?? (await focusOf(current?.halt === halt ? current : { halt, reason: 'pause' }));
    const frame = await halt.frameAt(wanted);
    if (frame) return { halt, frame };
    const { depth } = await halt.stack();
    if (depth === 0)
      throw wrongState('This thread is in no code that can be read. Set a breakpoint and continue.');
    throw badInput(
      `There is no frame ${wanted}: the stack has frames 0 to ${depth - 1}. inspect {what: "stack"} lists them.`,
    );
  }

  #haltOf(thread: number | undefined): Halt {
    const halt =
      thread === undefined ? this.execution.current?.halt : this.execution.haltOf(this.links.find(thread));
    if (halt) return halt;
    throw wrongState(
      `${thread === undefined ? 'The program' : `Thread ${thread}`} is running. Pause it, or set a breakpoint in it.`,
    );
  }
}
