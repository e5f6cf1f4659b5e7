// Follows a value backwards: through assignments, arguments, results, and writes by way of another name.
import type { Hop } from '../protocol/history.js';
import { Kind, lastBelow } from './log.js';
import type { Recording } from './recording.js';
import { holderOf, holdsAny, type Variables } from './variables.js';

const MOST_HOPS = 200;
/** Of one line's writes to one name, as in a loop, and of the changes to one object. */
const REPEATS_FOLLOWED = 3;
/** How far back from a use the search for the call that gave its value goes, in entries. */
const RESULT_SEARCH = 100_000;

/** An entry to report, and the moment at which its value was used. */
interface Lead {
  at: number;
  usedAt: number;
  /** The entry is an argument, and the hop is the caller's line that made its value. */
  passed?: boolean;
  /** The entry's value holds this one's, as a returned pair holds its halves, and only that part is followed. */
  part?: number;
}

/** The hops that led to the value of the entry `start`, as it was used at `usedAt`. Newest first. */
export function traceOrigin(
  recording: Recording,
  variables: Variables,
  start: number,
  usedAt: number,
): Hop[] {
  const { log } = recording;
  const found: (Lead & { order: number })[] = [];
  const visited = new Set<number>();
  const repeats = new Map<string, number>();
  const queue: Lead[] = [{ at: start, usedAt }];

  /** The values that a statement had at hand when it made the entry `at`. */
  const inputsOf = (step: number, at: number): number[] => {
    const call = recording.callAt(step);
    const reads = call.fn.statements.get(log.line(step))?.reads ?? [];
    const effects = recording.effectsOf(step).filter((effect) => effect < at);
    const read = reads
      .filter((name) => !holdsAny(name, reads))
      .map((name) => {
        const now = effects.find((effect) => log.kind(effect) === Kind.read && log.name(effect) === name);
        return variables.source(call, name, (now ?? step) + 1);
      });
    return read.filter((source) => source !== undefined);
  };

  /** What calls returned or yielded to a statement before the entry `at`, newest first. */
  const resultsOf = (step: number, at: number): number[] => {
    const returned = recording
      .effectsOf(step)
      .filter((effect) => recording.isCallOfStep(effect))
      .map((effect) => recording.call(log.object(effect)).result)
      .filter((result) => result !== 0 && result < at && log.kind(result) === Kind.return);
    // A generator or a promise may have been made by an earlier line.
    for (let back = at - 1; back > Math.max(step, at - RESULT_SEARCH); back--) {
      const kind = log.kind(back);
      if ((kind === Kind.yield || kind === Kind.return) && log.sameValue(back, at)) return [back];
    }
    return returned.reverse().slice(0, REPEATS_FOLLOWED);
  };

  /** What no line assigned may have come with its object, as from a literal. */
  const holderWith = (read: number): Lead[] => {
    const name = holderOf(log.name(read));
    const at = name === undefined ? undefined : variables.source(recording.callAt(read), name, read);
    if (at === undefined || log.kind(at) === Kind.read || !holds(log.text(at), log.text(read))) return [];
    return [{ at, usedAt: at, part: read }];
  };

  const sourcesOf = ({ at, passed, part }: Lead): Lead[] => {
    if (log.kind(at) === Kind.read) return holderWith(at);
    const isArgument = log.kind(at) === Kind.argument;
    const step = isArgument ? recording.callAt(at).calledAt : variables.stepOf(at);
    if (step === 0) return [];
    const inputs = [...resultsOf(step, at), ...inputsOf(step, at)];
    const sameAsPart = inputs.find((input) => part !== undefined && log.sameValue(input, part));
    if (sameAsPart !== undefined) return [{ at: sameAsPart, usedAt: at }];
    const same = inputs.find((input) => log.sameValue(input, at));
    if (isArgument && !passed)
      return [same === undefined ? { at, usedAt: at, passed: true } : { at: same, usedAt: at }];
    // Equal numbers prove no copy: `price * qty` equals `price` when `qty` is 1.
    const copied = same !== undefined && (log.object(at) !== 0 || log.kind(same) >= Kind.yield);
    if (copied) return [{ at: same, usedAt: at, part }];
    // What the line passed for the other arguments did not go into this one.
    const others = passed ? recording.entriesOf(recording.callAt(at), Kind.argument) : [];
    return inputs
      .filter(
        (input) =>
          !passed || (log.object(input) === 0 && !others.some((other) => log.sameValue(other, input))),
      )
      .map((input) => ({
        at: input,
        usedAt: at,
        part: holds(log.text(input), log.text(part ?? at)) ? (part ?? at) : undefined,
      }));
  };

  /** The latest writes into an object between its assignment and its use. */
  const changesTo = ({ at, usedAt: used }: Lead): Lead[] => {
    const into = recording.writes.get(log.object(at)) ?? [];
    const end = lastBelow(into, used) + 1;
    const latest = into.slice(Math.max(end - REPEATS_FOLLOWED, 0), end);
    return latest.filter((write) => write > at).map((write) => ({ at: write, usedAt: write }));
  };

  while (queue.length > 0 && found.length < MOST_HOPS) {
    const lead = queue.sort((a, b) => a.at - b.at).pop() as Lead;
    const { at, passed } = lead;
    const id = passed ? -at : at;
    if (visited.has(id)) continue;
    visited.add(id);
    const place = `${recording.callAt(at).fn.id}:${log.line(at)}:${log.name(at)}:${String(passed)}`;
    repeats.set(place, (repeats.get(place) ?? 0) + 1);
    if ((repeats.get(place) ?? 0) > REPEATS_FOLLOWED) {
      const earlier = variables.beforeLoop(at);
      if (earlier !== undefined) queue.push({ at: earlier, usedAt: at });
      continue;
    }
    found.push({ ...lead, order: passed ? recording.callAt(at).began : at });
    queue.push(...changesTo(lead), ...sourcesOf(lead));
  }
  return found.sort((a, b) => b.order - a.order).map(({ at, passed }) => toHop(recording, at, passed));
}

/** Whether the text of a tuple, list or object has this value among its parts. */
function holds(whole: string, part: string): boolean {
  return ['(', '[', ' ', '='].some((before) =>
    [',', ')', ']', ' '].some((after) => whole.includes(before + part + after)),
  );
}

const HOW: Partial<Record<Kind, Hop['how']>> = {
  [Kind.argument]: 'argument',
  [Kind.read]: 'earlier',
  [Kind.yield]: 'yielded',
  [Kind.return]: 'returned',
};

function toHop(recording: Recording, at: number, passed = false): Hop {
  const { log } = recording;
  const place = passed ? recording.callAt(at).calledAt : at;
  const { id, fn } = recording.callAt(place);
  const inPlace = log.kind(at) === Kind.write && log.key(at) === '';
  const how = HOW[log.kind(at)] ?? (inPlace ? 'changed' : 'assigned');
  return {
    call: id,
    function: fn.name,
    file: fn.file,
    line: log.line(place),
    name: log.name(at) || undefined,
    value: log.text(at),
    how: passed ? 'passed' : how,
  };
}
