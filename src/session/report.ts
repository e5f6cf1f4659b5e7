import { renderMessage, say, toolCall } from '../protocol/message.js';
import type { Sample, Snapshot } from '../protocol/messages.js';
import type { Records, Report } from '../protocol/results.js';
import type { Moment } from './breakpoints/diagnosis.js';
import type { DebugSession } from './debug-session.js';
import { takeNew, type Budget } from './output-pages.js';
import { outcomeOf, type Phase } from './phase.js';
import { toRecords } from './record-pages.js';
import { summariseRows } from './record-summary.js';

const STOP_OUTPUT: Budget = { bytes: 600, lines: 12 };
const FAILURE_OUTPUT: Budget = { bytes: 2000, lines: 50 };
const FINAL_OUTPUT: Budget = { bytes: 2500, lines: 60 };

/** A report, and what else its text needs. */
export interface ReportView {
  report: Report;
  cwd: string;
  /** A step within one call: only what changed is shown. */
  brief?: boolean;
  /** The breakpoints whose messages the text should give. */
  unreported: number[];
  elapsedMs?: number;
  neverPaused?: boolean;
  /** An assertion failed, so the code at fault has probably returned. */
  suggestsExplain?: boolean;
  /** The pids in `reaped` that the text leaves out. */
  children?: number[];
  /** The caller's other debug sessions that stand paused. */
  otherPaused?: string[];
}

export interface ReportOptions {
  sample?: Sample;
  /** In place of the one that the state holds. */
  snapshot?: Snapshot;
  notes?: string[];
  outputBudget?: Budget;
}

/** Reports the current state, with all that is new since the last reply. All of it then counts as reported. */
export function takeReport(session: DebugSession, options: ReportOptions = {}): ReportView {
  const { phase } = session;
  const outcome = outcomeOf(phase);
  const {
    sameFrame,
    inTestRun,
    notes: stopNotes = [],
    ...stop
  } = phase.state === 'paused' ? (options.snapshot ?? phase.snapshot) : ({} as Partial<Snapshot>);
  const { notes: sampleNotes = [], ...sample } = (phase.state === 'running' && options.sample) || {};
  const brief = session.unreported && sameFrame && stop.stop?.reason === 'step';
  session.markReported();

  const { statuses, unreported } = session.breakpoints.tell(momentOf(phase));
  const { output, note } = takeNew(session.output, options.outputBudget ?? outputBudgetOf(phase), {
    inTestRun,
  });
  const notes = [
    ...(options.notes ?? []),
    ...session.takeNotes(),
    ...stopNotes,
    ...sampleNotes,
    ...stateNotes(session),
    ...entryNotes(session),
  ];
  const report: Report = {
    session: session.id,
    state: phase.state,
    ...stop,
    ...sample,
    ...(outcome && session.run.crash),
    records: some(newRecords(session)),
    breakpoints: some(statuses),
    output,
    exit: outcome && 'exit' in outcome ? outcome.exit : undefined,
    runs: session.runs,
    reason: outcome?.state === 'failed' ? outcome.error.message : undefined,
    reaped: some(session.leftovers.take()),
    notes: some([...new Set(note === undefined ? notes : [note, ...notes])]),
  };
  return {
    report,
    cwd: session.plan.cwd,
    brief,
    unreported,
    elapsedMs: outcome?.state === 'exited' ? outcome.elapsedMs : undefined,
    children: session.leftovers.expected,
    neverPaused: session.run.stops === 0,
    suggestsExplain: isFailedAssertion(report) && canExplain(session),
  };
}

/** For a reply that is no report: its own notes, and those that came meanwhile. */
export function withPendingNotes(session: DebugSession, own: string[] = []): string[] | undefined {
  return some([...new Set([...own, ...session.takeNotes()])]);
}

function outputBudgetOf(phase: Phase): Budget {
  if (outcomeOf(phase)) return FINAL_OUTPUT;
  return phase.state === 'paused' && phase.snapshot.stop.reason === 'exception'
    ? FAILURE_OUTPUT
    : STOP_OUTPUT;
}

function isFailedAssertion({ stop }: Report): boolean {
  return stop?.exception !== undefined && (stop.test !== undefined || /assert/i.test(stop.exception.type));
}

/** Every language has a recorder. */
function canExplain({ plan, explainer }: DebugSession): boolean {
  return plan.target.kind === 'launch' && !explainer;
}

function some<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}

function momentOf(phase: Phase): Moment {
  const outcome = outcomeOf(phase);
  if (phase.state === 'running') return 'waiting';
  if (phase.state === 'paused' && phase.snapshot.stop.reason === 'exception') return 'waiting';
  if (outcome?.state === 'exited') return outcome.exit.signal === undefined ? 'over' : 'cut';
  return 'stop';
}

function newRecords({ breakpoints }: DebugSession): Records[] {
  return breakpoints.recorded().flatMap((recorded) => {
    const { store } = recorded;
    const since = store.reported;
    if (store.lastHit <= since) return [];
    store.reported = store.lastHit;
    const { rows } = store;
    return toRecords(recorded, summariseRows(rows.filter(({ hit }) => hit > since)), rows.length);
  });
}

function entryNotes({ phase, plan: { target }, run }: DebugSession): string[] {
  const wanted = target.kind === 'launch' && target.stopOnEntry === true;
  if (!wanted || outcomeOf(phase)?.state !== 'exited' || run.stops > 0) return [];
  return [
    "It did not stop on entry: none of the project's own code was seen to run. To stop in a library, set a breakpoint there.",
  ];
}

function stateNotes({ phase, proxy }: DebugSession): string[] {
  if (phase.state === 'closed' && phase.why !== undefined) return [phase.why];
  const { survivors = [], unverified } = proxy?.teardown ?? {};
  if (unverified !== undefined && (phase.state === 'exited' || phase.state === 'failed')) return [unverified];
  if ((phase.state === 'closing' || phase.state === 'starting') && survivors.length > 0) {
    return [
      renderMessage(
        say`Processes ${survivors.join(', ')} are still being ended. ${toolCall('sessions')} shows when they are gone.`,
      ),
    ];
  }
  return phase.state === 'starting' && phase.progress !== undefined ? [`Now: ${phase.progress}.`] : [];
}
