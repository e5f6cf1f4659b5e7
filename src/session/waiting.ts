import { BreakwaterError, messageOf, wrongState } from '../protocol/errors.js';
import { say } from '../protocol/message.js';
import type { Sample } from '../protocol/messages.js';
import { describeSlowdown, findSlowdown, type PassCounts, type Traffic } from './breakpoints/slowness.js';
import type { DebugSession } from './debug-session.js';
import { isSettled, outcomeOf, type Phase } from './phase.js';
import type { Plan } from './plan.js';
import type { Owner, Registry } from './registry.js';
import { takeReport, type ReportOptions, type ReportView } from './report.js';
import { refresh } from './requests.js';

const SAMPLE_MS = 8000;
const SECOND_COUNT_MS = 250;
/** A breakpoint that took this share of a wait is named even if its hits are over. */
const MOST_OF_THE_WAIT = 0.5;
/** An end that has begun is worth a little more waiting, to report it whole. */
const CLOSING_MS = 2000;

export interface Wait {
  timeoutMs: number;
  signal?: AbortSignal;
  /** Told of each debug session that a call works on, as soon as there is one. */
  watch?(session: DebugSession): void;
}

/** Waits for a stop or the end. When time runs out first, it reports where the program is. */
export async function waitAndReport(
  session: DebugSession,
  { timeoutMs, signal }: Wait,
  options: ReportOptions = {},
  enough: (phase: Phase) => boolean = isSettled,
): Promise<ReportView> {
  const before = session.breakpoints.countPasses();
  await session.until(enough, timeoutMs, signal);
  const sample =
    session.phase.state === 'running' && !signal?.aborted ? await takeSample(session) : undefined;
  if (sample) await noteCostlyBreakpoint(session, before, signal);
  if (session.phase.state === 'starting') await refresh(session);
  await beforeReply(session, signal);
  return takeReport(session, { ...options, sample });
}

export async function beforeReply(session: DebugSession, signal: AbortSignal | undefined): Promise<void> {
  if (session.phase.state === 'closing') await session.until(isSettled, CLOSING_MS, signal);
  // Nobody reads the reply to a cancelled call, so it must not use up a stop or any output.
  if (signal?.aborted) throw wrongState('The call was cancelled. The program goes on.');
}

async function noteCostlyBreakpoint(
  session: DebugSession,
  before: PassCounts,
  signal: AbortSignal | undefined,
): Promise<void> {
  const slowdown = findSlowdown(before, session.breakpoints.countPasses());
  if (!slowdown) return;
  const matters =
    slowdown.timedShare >= MOST_OF_THE_WAIT || (await isStillHit(session, slowdown.worst, signal));
  if (matters && session.phase.state === 'running') session.note(describeSlowdown(slowdown));
}

/** Its loop may be over, with the program held up by something else. A sample brings the latest counts. */
async function isStillHit(
  session: DebugSession,
  { status, passes }: Traffic,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  if (await session.until(({ state }) => state !== 'running', SECOND_COUNT_MS, signal)) return false;
  await takeSample(session);
  return session.breakpoints
    .countPasses()
    .traffic.some((now) => now.status.id === status.id && now.passes > passes);
}

async function takeSample({ proxy }: DebugSession): Promise<Sample | undefined> {
  return proxy?.request('sample', {}, SAMPLE_MS).catch((error: unknown) => ({
    notes: proxy.isRunning() ? [`Where the program is could not be seen. ${messageOf(error)}`] : [],
  }));
}

/** Starts a debug session and reports its first stop, its end, or where it is at the deadline. */
export async function openAndReport(
  registry: Registry,
  owner: Owner,
  plan: Plan,
  wait: Wait,
): Promise<ReportView> {
  // With nothing to stop at, an attached program would only be waited on in vain.
  const idle =
    plan.target.kind === 'attach' && plan.target.core === undefined && plan.breakpoints.length === 0;
  const enough = (phase: Phase): boolean => isSettled(phase) || (idle && phase.state === 'running');
  const view = await openAndAnswer(registry, owner, plan, wait, (session) =>
    waitAndReport(session, wait, {}, enough),
  );
  const others = registry
    .list(owner)
    .filter(({ id, phase }) => id !== view.report.session && phase.state === 'paused');
  return { ...view, otherPaused: others.map(({ id }) => id) };
}

/** Starts a debug session for its first call. A start that is refused leaves none behind. */
export async function openAndAnswer<Answer extends { report: { notes?: string[] } }>(
  registry: Registry,
  owner: Owner,
  plan: Plan,
  wait: Wait,
  answer: (session: DebugSession) => Promise<Answer>,
): Promise<Answer> {
  const session = await registry.open(owner, plan);
  wait.watch?.(session);
  const answered = await registry.use(session, () => session.calls.run(() => answer(session)));
  const outcome = outcomeOf(session.phase);
  if (
    outcome?.state === 'failed' &&
    (outcome.error.kind === 'input' || outcome.error.kind === 'unsupported')
  ) {
    await registry.discard(session);
    const { kind, message, parts = message } = outcome.error;
    throw new BreakwaterError(kind, say`${parts}${(answered.report.notes ?? []).map((note) => `\n${note}`)}`);
  }
  return answered;
}
