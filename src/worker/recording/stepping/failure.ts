import type { DriverFrame, DriverStop } from '../../../languages/driver.js';
import type { TestRunner } from '../../../languages/project-code.js';
import type { TestFailure } from '../../../protocol/test-events.js';
import { STACK_PAGE } from '../../execution/stopped-thread.js';
import type { Scene } from './scene.js';
import type { Stepper } from './stepper.js';

/** Of a deep stack, the innermost frames are brought into the recording. */
const MOST_FRAMES = 60;

/** What failed at this stop. With a stepper, its frames join the recording. */
export async function readFailure(
  scene: Scene,
  stop: DriverStop,
  runner: TestRunner | undefined,
  stepper: Stepper | undefined,
): Promise<TestFailure | undefined> {
  const { driver, functions } = scene;
  const { frames, depth } = await driver.stack(stop.thread, 0, STACK_PAGE);
  const failure = await (stop.reason === 'exception'
    ? driver.exception(stop, frames)
    : runner?.failure?.(frames, stop.thread));
  if (!failure) return undefined;
  const { type, message, expected, actual, causes = [] } = failure;
  const lines = [failure.details ?? [], causes.map((cause) => `caused by ${cause.type}: ${cause.message}`)];
  const details = lines.flat().join('\n') || undefined;
  // What called the runner, such as a `main` of the project's, is no part of the test.
  const isRunners = ({ function: name }: DriverFrame): boolean =>
    runner?.hooks.some((hook) => hook.function === name) === true;
  const tested = frames.slice(
    0,
    frames.findLastIndex(isRunners) > 0 ? frames.findLastIndex(isRunners) : undefined,
  );
  const all = tested.flatMap((frame) => {
    const fn = functions.of(frame);
    return fn ? { frame, fn, place: { function: fn.name, file: fn.file, line: frame.line ?? fn.line } } : [];
  });
  const own = all.slice(0, all.findIndex(({ fn }) => runner?.tests?.has(fn.index)) + 1 || undefined);
  const outermost = own.at(-1);
  const locals = outermost && Object.fromEntries(await scene.valuesOf(outermost.frame));
  await stepper?.standAt(stop.thread, { frames: frames.slice(0, MOST_FRAMES), depth });
  // A failed check lets its test go on, so nothing was raised.
  if (type === 'test failure') stepper?.leaveUnfinished();
  else stepper?.raise(scene.clip(`${type}: ${message}`), stop.mayGoOn);
  return { type, message, expected, actual, details, stack: own.map(({ place }) => place), locals };
}
