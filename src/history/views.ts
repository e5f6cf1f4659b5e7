// Calls and passes in the form that the tools return.
import type { Call, Pass } from '../protocol/history.js';
import { Kind, lastBelow } from './log.js';
import type { CallRecord, Recording } from './recording.js';
import { holdsAny } from './variables.js';

const YIELDS_KEPT = 4;
const WRITES_KEPT = 4;
/** Before the text of an object that has changed since. At its end, this would be the first thing cut. */
export const STALE = '(earlier) ';

export function toCall(recording: Recording, call: CallRecord): Call {
  const { log } = recording;
  const { id, parent, fn, result } = call;
  const args = new Map<string, string>();
  const writes = new Map<string, number>();
  const yielded = { values: [] as string[], count: 0 };
  for (let at = call.first; at !== 0; at = log.next(at)) {
    const kind = log.kind(at);
    if (kind === Kind.argument) args.set(log.name(at), log.text(at));
    else if (kind === Kind.write && (writes.size < WRITES_KEPT || writes.has(log.name(at))))
      writes.set(log.name(at), at);
    else if (kind === Kind.yield && ++yielded.count <= YIELDS_KEPT) yielded.values.push(log.text(at));
  }
  const view: Call = {
    call: id,
    parent: parent || undefined,
    function: fn.name,
    file: fn.file,
    line: fn.line,
    arguments: Object.fromEntries(args),
  };
  if (result !== 0) {
    view[log.kind(result) === Kind.return ? 'returned' : 'threw'] = log.text(result);
    view.exitLine = log.line(result);
  }
  if (call.unfinished) view.unfinished = true;
  if (yielded.count > 0) view.yielded = yielded;
  const changed = [...writes].filter(([, at]) => !isOverwritten(recording, at, call.last));
  if (changed.length > 0)
    view.changed = Object.fromEntries(changed.map(([name, at]) => [name, log.text(at)]));
  return view;
}

/** Whether another call, such as a callback, set this variable again before the entry `end`. */
function isOverwritten({ log, writes }: Recording, write: number, end: number): boolean {
  const key = log.key(write);
  if (key !== log.name(write)) return false;
  const into = writes.get(log.owner(write)) ?? [];
  for (let position = lastBelow(into, end); (into[position] ?? 0) > write; position--) {
    if (log.key(into[position] ?? 0) === key) return true;
  }
  return false;
}

/** The passes of these steps, in the same order. Each call is walked once. */
export function toPasses(recording: Recording, steps: readonly number[]): Pass[] {
  const { log } = recording;
  const wanted = new Set(steps);
  const lastWanted = new Map(steps.toSorted((a, b) => a - b).map((step) => [log.call(step), step]));
  const passes = new Map<number, Pass>();
  for (const [id, last] of lastWanted) {
    const known = new Map<string, number>();
    for (let at = recording.call(id).first; at !== 0 && at <= last; at = log.next(at)) {
      const kind = log.kind(at);
      if (kind >= Kind.argument && kind <= Kind.read) known.set(log.name(at), at);
      else if (kind === Kind.line && wanted.has(at)) passes.set(at, toPass(recording, at, known));
    }
  }
  return steps.map((step) => passes.get(step) as Pass);
}

/** `known` has the entry in which the call last saw each name. */
function toPass(recording: Recording, step: number, known: ReadonlyMap<string, number>): Pass {
  const { log } = recording;
  const { id, fn } = recording.callAt(step);
  const pass: Pass = { call: id, file: fn.file, line: log.line(step) };
  const readNow = new Map<string, string>();
  const changed = new Map<string, string>();
  const effects = recording.effectsOf(step);
  for (const at of effects) {
    const kind = log.kind(at);
    if (kind === Kind.read && !readNow.has(log.name(at))) readNow.set(log.name(at), log.text(at));
    else if (kind === Kind.set || kind === Kind.write) changed.set(log.name(at), log.text(at));
    else if (kind === Kind.raise) pass.raised = log.text(at);
  }
  const read = new Map<string, string>();
  for (const name of fn.statements.get(pass.line)?.reads ?? []) {
    const seen = known.get(name);
    const text = readNow.get(name) ?? (seen === undefined ? undefined : textAt(recording, seen, step));
    if (text) read.set(name, text);
  }
  for (const at of rereadsAfter(recording, step, effects)) {
    const name = log.name(at);
    const before = read.get(name);
    if (before === undefined || before.startsWith(STALE) || before === log.text(at)) continue;
    if (!changed.has(name) && !holdsAny(name, [...changed.keys()])) changed.set(name, log.text(at));
  }
  if (read.size > 0) pass.read = Object.fromEntries(read);
  if (changed.size > 0) pass.changed = Object.fromEntries(changed);
  return pass;
}

/** The next step's looks at the objects in local variables. They show what a line such as `cart.add(item)` did. */
function rereadsAfter(recording: Recording, step: number, effects: readonly number[]): number[] {
  const { log } = recording;
  const next = log.next(effects.at(-1) ?? step);
  if (next === 0 || effects.some((at) => log.kind(at) === Kind.skipped)) return [];
  const rereads = [];
  // Those that follow a call may show what the next step did.
  for (let at = log.next(next); at !== 0 && log.kind(at) === Kind.read; at = log.next(at)) {
    if (log.owner(at) === 0 && log.object(at) !== 0) rereads.push(at);
  }
  return rereads;
}

/** For a name that the step did not read anew. Its object may have been changed since this entry saw it. */
function textAt({ log, writes }: Recording, seen: number, now: number): string {
  const into = writes.get(log.object(seen)) ?? [];
  const write = into[lastBelow(into, now)] ?? 0;
  if (write <= seen) return log.text(seen);
  return log.key(write) === '' ? log.text(write) : STALE + log.text(seen);
}
