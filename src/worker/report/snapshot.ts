import type { DriverFrame, DriverStack } from '../../languages/driver.js';
import { isKind, messageOf, timedOut } from '../../protocol/errors.js';
import type { Sample, Snapshot } from '../../protocol/messages.js';
import type { Frame, Shown, Variable } from '../../protocol/results.js';
import { ignore } from '../../support/async.js';
import { byDeadline } from '../../support/deadline.js';
import { clip } from '../../support/text.js';
import type { ReportedStop } from '../execution/execution.js';
import { userFrameIndex, type StoppedThread } from '../execution/stopped-thread.js';
import type { Connections } from '../connections.js';
import type { Note } from '../outbox.js';
import { showCallees } from './callee.js';
import { describeException } from './causes.js';
import { aroundFailure, aroundLine, statementText } from './excerpts.js';
import { toFrames } from './frames.js';
import { lookUpGlobals, namedFirst, namesOn } from './line-variables.js';
import type { Sources } from './sources.js';

/** No one part of a report may hold up the rest for longer. */
const PART_MS = 15_000;
const SHOW = { depth: 0, start: 0, count: 300, timeoutMs: 5000 };
const OUTER_FRAMES = 30;
const FRAMES_WITH_ARGUMENTS = 6;
const MAX_LOCALS = 100;

/** The frame that a stop is about: for a crash or a pause, the innermost one of the user's. */
export async function focusOf({
  stopped,
  reason,
}: Pick<ReportedStop, 'stopped' | 'reason'>): Promise<number> {
  const inward = reason === 'exception' || reason === 'pause' || reason === 'data';
  return inward ? userFrameIndex((await stopped.stack()).frames) : 0;
}

/** Gathers all that a report says about a stop, with its requests in flight together. */
export class Snapshots {
  show: string[] = [];
  #previous: { call: string; values: Map<string, string>; globals: string[] } | undefined;
  readonly #threadNames = new Map<number, string | undefined>();

  constructor(
    private readonly connections: Connections,
    private readonly sources: Sources,
    private readonly sample: () => Promise<Sample>,
    private readonly note: Note,
  ) {}

  async take(reported: ReportedStop): Promise<Snapshot> {
    const { stopped, reason, breakpoint, hit, path } = reported;
    const { driver } = stopped.connection;
    const notes = reported.note === undefined ? [] : [reported.note];
    const part = <T>(name: string, work: Promise<T> | undefined): Promise<T | undefined> | undefined =>
      work &&
      byDeadline(work, PART_MS, () => timedOut('the debugger took too long')).catch((error: unknown) => {
        if (isKind(error, 'died')) throw error;
        notes.push(`The ${name} could not be read: ${clip(messageOf(error), 200)}`);
        return undefined;
      });

    const stack = (await part('stack', stopped.stack())) ?? { frames: [], depth: 0 };
    const index = stack.frames.length > 0 ? await focusOf(reported) : 0;
    const frame = stack.frames[index];
    const thread = this.connections.numberOf(stopped);
    const crashed = reason === 'exception';
    const [locals = [], show, source, frames, exception, returned, threadName] = await Promise.all([
      part('locals', frame && driver.variables(frame, 'locals')),
      frame && this.show.length > 0
        ? Promise.all(this.show.map((each) => evaluateShown(each, stopped, frame)))
        : undefined,
      frame && this.sources.of(frame, stopped.connection),
      part('stack', describeStack(stopped, stack, crashed)),
      part('exception', crashed ? describeException(stopped) : undefined),
      reported.returned && frame ? driver.returned(frame).catch(ignore) : undefined,
      this.#nameOf(stopped, thread),
    ]);
    // A runtime that detects a deadlock blames one thread, but the cause lies between them.
    const hung = reason === 'pause' || /deadlock/i.test(exception?.message ?? '');
    const sample = await part('threads', hung ? this.sample() : undefined);

    const call = [thread, stack.depth - index, frame?.function, frame?.file].join('|');
    const sameFrame = this.#previous?.call === call;
    const before = sameFrame ? this.#previous : undefined;
    const { lines = [] } = source ?? {};
    const { line = 0 } = frame ?? {};
    const statement = crashed && line > 0 ? statementText(lines, line) : (lines[line - 1] ?? '');
    const names = namesOn(statement);
    const callees =
      frame &&
      exception &&
      (await part('callee', showCallees(driver, frame, { ...exception, statement, locals })));
    // The previous line's are read too, to show what running it changed.
    const wanted = [...names, ...(before?.globals ?? [])];
    const found = frame && !frame.library ? lookUpGlobals(driver, frame, wanted, locals) : undefined;
    const globals = (await part("line's variables", found)) ?? [];
    const mark = (variables: Variable[]): Variable[] =>
      before ? markChanges(variables, before.values) : variables;
    const marked = namedFirst(mark(locals), names);
    const shownGlobals = mark(globals).filter(({ name, changed }) => names.includes(name) || changed);
    this.#previous = {
      call,
      values: new Map([...locals, ...globals].map(({ name, value }) => [name, value])),
      globals: globals.map(({ name }) => name).filter((name) => names.includes(name)),
    };
    if (source?.note) this.note(source.note, true);
    if (source?.encodingNote) this.note(source.encodingNote);
    const shown = frames?.[index];
    if (shown && source?.beyondEnd) shown.line = undefined;
    const at = {
      function: shown?.function ?? '(no frame)',
      file: frame?.file,
      line: source?.beyondEnd ? undefined : frame?.line,
    };
    return {
      stop: {
        reason,
        ...at,
        thread,
        threadName,
        frame: index,
        breakpoint,
        hit,
        returned,
        exception,
        test: stopped.stop.test,
        data: stopped.stop.data,
      },
      source: crashed
        ? aroundFailure(source?.lines, frame?.line, stopped.stop.test !== undefined)
        : aroundLine(source?.lines, frame?.line),
      stack: frames ?? [],
      stackDepth: stack.depth > (frames?.length ?? 0) ? stack.depth : undefined,
      locals: marked
        .filter((local, position) => position < MAX_LOCALS || local.changed)
        .slice(0, 2 * MAX_LOCALS),
      localCount: marked.length > MAX_LOCALS ? marked.length : undefined,
      globals: shownGlobals.length > 0 ? shownGlobals : undefined,
      sameFrame,
      show: callees?.length ? [...(show ?? []), ...callees] : show,
      path,
      threads: sample?.threads,
      pending: sample?.pending,
      notes: [...notes, ...(sample?.notes ?? [])],
    };
  }

  /** Only a thread that is not plainly the program's one main thread needs naming. */
  async #nameOf(stopped: StoppedThread, number: number): Promise<string | undefined> {
    if (!this.#threadNames.has(number)) {
      const { driver } = stopped.connection;
      const isFirst = this.connections.size === 1 && number === 1;
      const known = isFirst && driver.mainThread === stopped.thread;
      const threads = (known ? undefined : await driver.threads().catch(ignore)) ?? [];
      const name = threads.find(({ id }) => id === stopped.thread)?.name;
      const plain = isFirst && threads[0]?.id === stopped.thread;
      this.#threadNames.set(number, plain || name === undefined ? undefined : clip(name, 60));
    }
    return this.#threadNames.get(number);
  }
}

async function evaluateShown(expression: string, stopped: StoppedThread, frame: DriverFrame): Promise<Shown> {
  try {
    const { value = '', total = 0 } = await stopped.connection.driver.evaluate(expression, frame, SHOW);
    return {
      expression,
      value: value.length >= SHOW.count && total > value.length ? `${value}… (${total} chars)` : value,
    };
  } catch (error) {
    return { expression, error: clip(messageOf(error), 200) };
  }
}

/** The fetched frames and, of a deeper stack, the outermost too: they say how a recursion began. */
async function describeStack(
  stopped: StoppedThread,
  stack: DriverStack,
  withArguments: boolean,
): Promise<Frame[]> {
  const { driver } = stopped.connection;
  const frames = toFrames(stack.frames);
  const start = Math.max(stack.depth - OUTER_FRAMES, frames.length);
  const described = withArguments
    ? frames.filter((frame) => !frame.library).slice(0, FRAMES_WITH_ARGUMENTS)
    : [];
  const [outer] = await Promise.all([
    start < stack.depth ? driver.stack(stopped.thread, start, OUTER_FRAMES).catch(ignore) : undefined,
    ...described.map(async (frame) => {
      const args = await driver.argumentsOf?.(stack.frames[frame.index] as DriverFrame).catch(ignore);
      if (args) frame.args = clip(args, 200);
    }),
  ]);
  return [...frames, ...toFrames(outer?.frames ?? [], start)];
}

function markChanges(locals: Variable[], before: Map<string, string>): Variable[] {
  return locals.map((local) => {
    const previous = before.get(local.name);
    return previous === local.value ? local : { ...local, changed: true, previous };
  });
}
