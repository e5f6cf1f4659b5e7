// Waits for an `explain`, and gathers what its reply says.
import type { Findings } from '../../history/findings.js';
import { badInput, wrongState } from '../../protocol/errors.js';
import type { Explanation } from '../../protocol/history.js';
import { renderMessage, say, toolCall } from '../../protocol/message.js';
import { SANITIZER_REPORT } from '../../support/digest.js';
import type { DebugSession } from '../debug-session.js';
import { skipNew, type Budget } from '../output-pages.js';
import { isSettled } from '../phase.js';
import type { Owner, Registry } from '../registry.js';
import { takeReport } from '../report.js';
import { refresh } from '../requests.js';
import { beforeReply, type Wait } from '../waiting.js';

/** What a program without tests printed is often its whole symptom. */
const SOME_OUTPUT: Budget = { bytes: 500, lines: 10 };
const MORE_OUTPUT: Budget = { bytes: 2500, lines: 60 };

export interface ExplanationView {
  report: Omit<Explanation, 'calls' | 'suspects' | 'failure'>;
  cwd: string;
  findings?: Findings;
  rerun: boolean;
  countsSubtests?: boolean;
  elapsedMs?: number;
  /** The pids in `reaped` that the text leaves out. */
  children?: number[];
}

export async function waitAndExplain(session: DebugSession, wait: Wait): Promise<ExplanationView> {
  await session.until(isSettled, wait.timeoutMs, wait.signal);
  await refresh(session);
  await beforeReply(session, wait.signal);
  const { phase } = session;
  const {
    findings,
    tests,
    countsSubtests,
    rerun = false,
    notes = [],
  } = (await session.explainer?.explain()) ?? {};
  // The run has ended while its recording was being read.
  if (!isSettled(phase) && !session.explainer?.active && session.phase !== phase)
    return waitAndExplain(session, { ...wait, timeoutMs: 0 });
  // The explanation has what a runner's own report says of that test, and its prints.
  // A process that dies inside a test, as of a full heap, gives the reason only in its output.
  const died = findings?.standstill !== undefined && phase.state === 'exited';
  const replaced =
    (findings?.test !== undefined && !died) ||
    (tests !== undefined && tests.passed > 0 && tests.failed === 0 && exitedWell(session));
  if (replaced) skipNew(session.output);
  const brief = findings?.failure?.type.endsWith('Sanitizer') ? SANITIZER_REPORT : SOME_OUTPUT;
  const outputBudget = findings ? brief : MORE_OUTPUT;
  const { report, elapsedMs, children } = takeReport(session, {
    notes: notes.map(renderMessage),
    outputBudget,
  });
  const { state, exit, reason, output, reaped, runs } = report;
  return {
    report: { session: session.id, state, exit, reason, output, reaped, notes: report.notes, tests, runs },
    cwd: session.plan.cwd,
    findings,
    rerun,
    countsSubtests,
    elapsedMs,
    children,
  };
}

function exitedWell({ phase }: DebugSession): boolean {
  return phase.state === 'exited' && phase.exit.code === 0;
}

/** The debug session that `history` and `run_to: "#N"` mean. */
export function latestRecorded(registry: Registry, owner: Owner, id: string | undefined): string | undefined {
  if (id !== undefined || owner.sessionless) return id;
  const latest = registry.list(owner).findLast(({ explainer }) => explainer?.hasRecording);
  if (latest) return latest.id;
  throw badInput(say`There is no recording. ${toolCall('explain', { command: '…' })} makes one.`);
}

export async function findingsOf({ id, explainer }: DebugSession): Promise<Findings> {
  const findings = (await explainer?.explain())?.findings;
  if (findings && findings.recording.calls.length > 0) return findings;
  if (explainer?.active) {
    throw wrongState(
      say`${id} has recorded no call yet. ${toolCall('control', { action: 'wait' })} waits for it.`,
    );
  }
  throw wrongState(
    say`${id} has no recording. ${toolCall('explain', { session: id })} makes one; test names a passing test.`,
  );
}
