import type { SessionSummary } from '../protocol/results.js';
import type { DebugSession } from './debug-session.js';
import { holdsProcesses, outcomeOf } from './phase.js';
import { describeTarget } from './plan.js';

/** A debug session as `sessions` lists it. */
export function summarise({ id, phase, plan, language, run, restarts, proxy }: DebugSession): SessionSummary {
  const outcome = outcomeOf(phase);
  const teardown = holdsProcesses(phase) ? proxy?.teardown : undefined;
  const pending = teardown && (phase.state === 'closing' || teardown.survivors.length > 0);
  return {
    session: id,
    state: phase.state,
    language,
    command: describeTarget(plan),
    reason: outcome?.state === 'failed' ? outcome.error.message : undefined,
    exit: outcome && 'exit' in outcome ? outcome.exit : undefined,
    pids: { ...run.pids },
    capabilities: run.capabilities,
    restarts: restarts > 0 ? restarts : undefined,
    teardown: pending
      ? { pending_since: teardown.since.toISOString(), survivors: teardown.survivors }
      : undefined,
  };
}
