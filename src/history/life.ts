// One call's lines: by statement, for a listing, or in order with its loops folded.
import type { Pass } from '../protocol/history.js';
import type { RecordedStatement } from '../protocol/recording.js';
import { Kind } from './log.js';
import type { CallRecord, Recording } from './recording.js';
import { toPasses } from './views.js';

/** Of each line, these first passes are kept, and the last. */
const FIRST_PASSES = 2;

export interface StatementSummary extends RecordedStatement {
  count: number;
  /** For a condition: how often its body came next, and how often something else did. */
  outcomes?: { true: number; false: number };
  /** How often the statement after it came next. For a loop's header, those are its turns. */
  followed: number;
  /** The first and the last. */
  passes: Pass[];
}

/** Every statement of the call's function, with what it did in this call up to the entry `before`. */
export function summarise(recording: Recording, call: CallRecord, before = Infinity): StatementSummary[] {
  const { log } = recording;
  const steps = recording.entriesOf(call, Kind.line).filter((step) => step < before);
  const summaries = new Map<number, StatementSummary>();
  for (const statement of call.fn.statements.values()) {
    summaries.set(statement.line, { ...statement, count: 0, followed: 0, passes: [] });
  }
  // Where a recorder lists no statements, the lines that ran stand in for them.
  const lines = [...new Set([...summaries.keys(), ...steps.map((step) => log.line(step))])].sort(
    (a, b) => a - b,
  );
  const following = new Map(lines.map((line, index) => [line, lines[index + 1]]));
  steps.forEach((step, index) => {
    const line = log.line(step);
    const summary = summaries.get(line) ?? { line, count: 0, followed: 0, passes: [] };
    summaries.set(line, summary);
    summary.count++;
    const next = steps[index + 1];
    if (next !== undefined && log.line(next) === following.get(line)) summary.followed++;
    const outcome = outcomeOf(recording, step, next, before);
    if (outcome === undefined) return;
    summary.outcomes ??= { true: 0, false: 0 };
    summary.outcomes[outcome]++;
  });
  const kept = foldLoops(recording, steps).filter((part) => typeof part === 'number');
  for (const pass of toPasses(recording, kept)) summaries.get(pass.line)?.passes.push(pass);
  return [...summaries.values()].sort((a, b) => a.line - b.line);
}

/** How the condition of a step came out, going by the `next` step of its call. Undefined if that cannot be told. */
export function outcomeOf(
  recording: Recording,
  step: number,
  next: number | undefined,
  before = Infinity,
): 'true' | 'false' | undefined {
  const { log } = recording;
  const { fn, result } = recording.callAt(step);
  const body = fn.statements.get(log.line(step))?.body;
  if (!body || raised(recording, step)) return undefined;
  if (next === undefined)
    return result !== 0 && result < before && log.kind(result) === Kind.return ? 'false' : undefined;
  const [first, last] = body;
  return first <= log.line(next) && log.line(next) <= last ? 'true' : 'false';
}

function raised(recording: Recording, step: number): boolean {
  return recording.effectsOf(step).some((at) => recording.log.kind(at) === Kind.raise);
}

/** Steps that are left out: `start` is the position of the first. */
export interface Fold {
  start: number;
  count: number;
  lines: [first: number, last: number];
}

/** The steps in order, with all but each line's first passes and its last folded. */
export function foldLoops({ log }: Recording, steps: readonly number[]): (number | Fold)[] {
  const last: number[] = [];
  const seen: number[] = [];
  for (const step of steps) last[log.line(step)] = step;
  const parts: (number | Fold)[] = [];
  let fold: Fold | undefined;
  steps.forEach((step, start) => {
    const line = log.line(step);
    const count = (seen[line] = (seen[line] ?? 0) + 1);
    if (count <= FIRST_PASSES || last[line] === step) {
      parts.push(step);
      fold = undefined;
    } else if (fold) {
      fold.count++;
      if (line < fold.lines[0]) fold.lines[0] = line;
      if (line > fold.lines[1]) fold.lines[1] = line;
    } else {
      parts.push((fold = { start, count: 1, lines: [line, line] }));
    }
  });
  // One step takes less room than saying that it was left out.
  return parts.map((part) =>
    typeof part !== 'number' && part.count === 1 ? (steps[part.start] as number) : part,
  );
}
