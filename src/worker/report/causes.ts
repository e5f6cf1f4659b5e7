// An exception's causes. Their frames are numbered on from the stop's own stack, so one index names any frame.
import type { DriverCause, DriverException, PastFrame } from '../../languages/driver.js';
import type { ExceptionCause, ExceptionInfo, Variable } from '../../protocol/results.js';
import { ignore } from '../../support/async.js';
import { userFrameIndex, type StoppedThread } from '../execution/stopped-thread.js';
import { toFrames } from './frames.js';

const FRAMES_PER_CAUSE = 50;
const CAUSES_WITH_LOCALS = 5;
const LOCALS_PER_CAUSE = 30;

export async function describeException(stopped: StoppedThread): Promise<ExceptionInfo> {
  const { causes = [], ...exception } = await stopped.exception();
  let next = (await stopped.stack()).depth;
  const described = causes.map(async (cause, position): Promise<ExceptionCause> => {
    const { type, message } = cause;
    const frames = framesOf(cause);
    const stack = toFrames(frames, next);
    next += frames.length;
    const focus = frames[userFrameIndex(frames)];
    const { file, line } = cause.file === undefined && focus ? focus : cause;
    if (!focus) return { type, message, file, line };
    const locals = position < CAUSES_WITH_LOCALS ? await localsOf(focus, stopped) : undefined;
    return { type, message, file, line, stack, locals: locals?.slice(0, LOCALS_PER_CAUSE) };
  });
  return { ...exception, causes: causes.length > 0 ? await Promise.all(described) : undefined };
}

/** The frames of all causes, in the order of their indexes. */
export function causeFrames({ causes = [] }: DriverException): PastFrame[] {
  return causes.flatMap(framesOf);
}

function framesOf({ frames = [] }: DriverCause): PastFrame[] {
  return frames.slice(0, FRAMES_PER_CAUSE);
}

async function localsOf(frame: PastFrame, stopped: StoppedThread): Promise<Variable[] | undefined> {
  const { id, locals, library } = frame;
  if (library) return undefined;
  if (id === undefined) return locals;
  return stopped.connection.driver
    .variables({ ...frame, id, thread: stopped.thread }, 'locals')
    .catch(ignore);
}
