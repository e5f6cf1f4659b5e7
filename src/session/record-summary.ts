import type { CallSite, RecordRow } from '../protocol/results.js';

/** Up to this many rows, or runs of equal rows, are all shown. */
const WHOLE_TABLE = 30;
const ENDS = 5;
const TRACE_ROWS = 30;
/** A column that changes this seldom is a flag, and its changes are what the reader is after. */
const RARE_CHANGES = 6;

function sameCaller(a: CallSite | undefined, b: CallSite | undefined): boolean {
  return a?.file === b?.file && a?.line === b?.line;
}

export function sameRow(a: RecordRow, b: RecordRow): boolean {
  const sameCall = a.function === b.function && a.depth === b.depth && sameCaller(a.caller, b.caller);
  const sameResult = a.returned === b.returned && a.threw === b.threw;
  return sameCall && sameResult && Object.keys(a.values).every((name) => a.values[name] === b.values[name]);
}

/** The rows worth a report's space. Each says how many unlisted ones follow it. */
export function summariseRows(rows: RecordRow[]): RecordRow[] {
  if (rows.length <= WHOLE_TABLE) return rows;
  const runStarts = changes(rows, sameRow);
  const keep = new Set(rows[0]?.depth === undefined ? pickRows(rows, runStarts) : pickCalls(rows));
  const chosen = [...keep].filter((index) => index >= 0 && index < rows.length).sort((a, b) => a - b);
  return chosen.map((index, position) => {
    const row = rows[index] as RecordRow;
    const between = (chosen[position + 1] ?? rows.length) - index - 1;
    let repeats = 0;
    while (repeats < between && sameRow(row, rows[index + repeats + 1] as RecordRow)) repeats++;
    return {
      ...row,
      ...(repeats > 0 && { repeats }),
      ...(between > repeats && { skipped: between - repeats }),
    };
  });
}

/** The indexes at which a row is not the same as the one before it. */
function changes(rows: RecordRow[], same: (a: RecordRow, b: RecordRow) => boolean): number[] {
  const found: number[] = [];
  for (let index = 1; index < rows.length; index++) {
    if (!same(rows[index - 1] as RecordRow, rows[index] as RecordRow)) found.push(index);
  }
  return found;
}

function pickRows(rows: RecordRow[], runStarts: number[]): number[] {
  const edges =
    runStarts.length < WHOLE_TABLE
      ? runStarts
      : [...runStarts.slice(0, ENDS - 1), ...runStarts.slice(1 - ENDS)];
  const turns = Object.keys(rows[0]?.values ?? {}).flatMap((name) => {
    const changed = changes(rows, (a, b) => a.values[name] === b.values[name]);
    const isFlag = /^(true|false)$/i.test(rows[0]?.values[name] ?? '');
    if (changed.length <= RARE_CHANGES) return changed;
    return isFlag ? changed.slice(0, 2) : [];
  });
  return [
    0,
    rows.length - 1,
    ...[...edges, ...turns.slice(0, 2 * RARE_CHANGES)].flatMap((index) => [index - 1, index]),
  ];
}

/** Of a call tree: the outer levels that fit, the first call that threw, and else its two ends. */
function pickCalls(rows: RecordRow[]): number[] {
  const indexes = rows.map((_, index) => index);
  const depthOf = (index: number): number => rows[index]?.depth ?? 0;
  const outer = indexes.toSorted((a, b) => depthOf(a) - depthOf(b));
  const tooDeep = depthOf(outer[TRACE_ROWS] ?? 0);
  const levels = outer.slice(0, TRACE_ROWS).filter((index) => depthOf(index) < tooDeep);
  const top = indexes.filter((index) => depthOf(index) === tooDeep);
  const ends = levels.length > 2 * ENDS ? [] : [...top.slice(0, ENDS), ...top.slice(-ENDS)];
  // The innermost call that threw is the last of the first chain of them.
  let thrower = rows.findIndex((row) => row.threw !== undefined);
  while (thrower >= 0 && rows[thrower + 1]?.threw !== undefined && depthOf(thrower + 1) > depthOf(thrower))
    thrower++;
  return [0, ...levels, ...ends, thrower, rows.length - 1];
}
