import type { SampledThread } from '../../languages/driver.js';
import { messageOf } from '../../protocol/errors.js';
import type { Sample } from '../../protocol/messages.js';
import type { ThreadGroup } from '../../protocol/results.js';
import { ignore } from '../../support/async.js';
import { TIMED_OUT, within } from '../../support/deadline.js';
import { clip, plural } from '../../support/text.js';
import type { Execution } from '../execution/execution.js';
import { userFrameIndex } from '../execution/stopped-thread.js';
import type { DebuggerConnection, Connections } from '../connections.js';
import { loopAround } from './excerpts.js';
import { toFrames } from './frames.js';
import type { Sources } from './sources.js';

const SAMPLE_MS = 4000;
const LOCALS_MS = 2000;
const MAX_LOCALS = 100;
const FRAMES = 40;
const MAX_THREADS = 2000;
const NAMES_PER_GROUP = 1000;

type Sampled = SampledThread & { connection: DebuggerConnection };

/** Where every thread is. A connection that cannot say while it runs is paused; `Execution` resumes it. */
export async function takeSample(
  connections: Connections,
  execution: Execution,
  sources: Sources,
  asked = connections.ready,
): Promise<Sample> {
  const notes = new Set<string>();
  const threads: Sampled[] = [];
  const pending: string[] = [];
  const gather = async (connection: DebuggerConnection): Promise<void> => {
    const { driver } = connection;
    if (!driver.sample && !execution.isStopped(connection)) await execution.queue.freeze([connection]);
    const waits = driver.pending?.().then((lines) => pending.push(...lines), ignore);
    if (driver.sample) threads.push(...(await driver.sample()).map((thread) => ({ ...thread, connection })));
    else if (execution.isStopped(connection)) await readStacks(connection, threads, notes);
    else
      notes.add(
        'A process did not answer a pause, so its place is unknown. It may be blocked in native code.',
      );
    await waits;
  };
  const all = asked.map((connection) =>
    gather(connection).catch((error: unknown) => {
      if (connection.phase !== 'closed')
        notes.add(`The threads could not be read: ${clip(messageOf(error), 300)}`);
    }),
  );
  if ((await within(Promise.all(all), SAMPLE_MS)) === TIMED_OUT) {
    notes.add(`The debugger is busy: only ${plural(threads.length, 'thread')} could be read in time.`);
  }
  const ordered = threads.toSorted((a, b) => interestOf(b) - interestOf(a));
  const busy = execution.current ? undefined : ordered[0];
  return {
    threads: await group(ordered, connections, sources),
    ...(busy && (await describeBusy(busy, execution, sources))),
    pending: pending.length > 0 ? [...pending] : undefined,
    notes: [...notes],
  };
}

/** A thread that works in the user's code matters more than one that waits beneath it, or has no part in it. */
function interestOf({ frames }: Sampled): number {
  if (frames[0]?.library === false) return 2;
  return Number(frames.some((frame) => !frame.library));
}

async function describeBusy(
  { frames, connection, locals, repeating }: Sampled,
  execution: Execution,
  sources: Sources,
): Promise<Pick<Sample, 'source' | 'locals' | 'repeating'>> {
  const frame = frames.find(({ library }) => !library);
  if (!frame) return {};
  const { driver } = connection;
  const readable = !driver.sample && execution.isStopped(connection);
  const read = readable ? await within(driver.variables(frame, 'locals').catch(ignore), LOCALS_MS) : locals;
  const { lines = [] } = await sources.of(frame, connection);
  return {
    source: repeating?.length || frame.line === undefined ? undefined : loopAround(lines, frame.line),
    locals: read === TIMED_OUT ? undefined : read?.slice(0, MAX_LOCALS),
    repeating: repeating
      ?.toSorted((a, b) => a - b)
      .map((line) => ({ line, text: clip(lines[line - 1]?.trimEnd() ?? '', 160) })),
  };
}

async function readStacks(
  connection: DebuggerConnection,
  into: Sampled[],
  notes: Set<string>,
): Promise<void> {
  const threads = await connection.driver.threads();
  if (threads.length > MAX_THREADS)
    notes.add(`Only the first ${MAX_THREADS} of ${threads.length} threads were read.`);
  await Promise.all(
    threads.slice(0, MAX_THREADS).map(async (thread) => {
      const stack = await connection.driver.stack(thread.id, 0, FRAMES).catch(ignore);
      into.push({ ...thread, connection, frames: stack?.frames ?? [] });
    }),
  );
}

/** Equal stacks together. */
async function group(threads: Sampled[], connections: Connections, sources: Sources): Promise<ThreadGroup[]> {
  const byStack = new Map<string, [Sampled, ...Sampled[]]>();
  for (const thread of threads) {
    const key = thread.frames
      .slice(0, FRAMES)
      .map((frame) => `${frame.function}@${frame.file ?? ''}:${frame.line ?? ''}`)
      .join('<');
    const members = byStack.get(key);
    if (members) members.push(thread);
    else byStack.set(key, [thread]);
  }
  return Promise.all(
    [...byStack.values()].map(async (members): Promise<ThreadGroup> => {
      const [{ frames, connection }] = members;
      const focus = frames[userFrameIndex(frames)];
      const text =
        focus && !focus.library
          ? (await sources.of(focus, connection)).lines?.[(focus.line ?? 0) - 1]
          : undefined;
      const listed = members.slice(0, NAMES_PER_GROUP);
      return {
        names: listed.map(({ name }) => clip(name, 60)),
        ids: listed.map((member) =>
          connections.numberOf({ connection: member.connection, thread: member.id }),
        ),
        count: members.length > listed.length ? members.length : undefined,
        stack: toFrames(frames.slice(0, FRAMES)),
        source: text === undefined ? undefined : clip(text.trim(), 120),
      };
    }),
  );
}
