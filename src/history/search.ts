// Finds the calls of a function, the passes of a line, and the places where a value appeared.
import path from 'node:path';
import { filterByPattern } from '../support/pattern.js';
import { Kind } from './log.js';
import { statementLine, type FunctionRecord, type Recording } from './recording.js';

/** `total`, `Cart.total`, `Cart.*`, `*`, a name with its module in front, or a file. */
export function findFunctions(recording: Recording, name: string): FunctionRecord[] {
  const wanted = dotted(name);
  const all = [...recording.functions.values()].filter(({ calls, skipped }) => calls.length + skipped > 0);
  const prefix = wanted.endsWith('*') ? `.${wanted.slice(0, -1)}` : undefined;
  const named = all.filter((fn) => {
    const qualified = `.${path.parse(fn.file).name}.${dotted(fn.name)}`;
    return prefix === undefined ? qualified.endsWith(`.${wanted}`) : qualified.includes(prefix);
  });
  return named.length > 0 ? named : all.filter(({ file }) => isFile(file, name));
}

/** `Cart#total`, `Cart::total`, `(*Cart).total` and `Cart->total` as `Cart.total`. */
function dotted(name: string): string {
  return name.replace(/(?<=\w)(#|::|->)/g, '.').replace(/\(\*(\w+)\)/, '$1');
}

/** The recorded files that this whole path, or this end of one, names. */
export function findFiles({ functions }: Recording, name: string): string[] {
  return [...new Set([...functions.values()].map(({ file }) => file))].filter((file) => isFile(file, name));
}

function isFile(file: string, name: string): boolean {
  return file === name || file.endsWith(path.sep + path.normalize(name));
}

/** Every step of the statement that holds this line. */
export function findSteps(recording: Recording, file: string, line: number): number[] {
  const { log } = recording;
  const steps: number[] = [];
  const around = [...recording.functions.values()].filter(
    (fn) => fn.file === file && fn.line <= line && line <= fn.end,
  );
  for (const fn of around) {
    const first = statementLine(fn, line);
    // A line in a callback's body is no part of the statement that the callback is written in.
    if (
      around.some(
        (inner) =>
          inner !== fn &&
          !inner.kind &&
          first <= inner.line &&
          inner.line < line &&
          inner.statements.has(line),
      )
    )
      continue;
    for (const id of fn.calls) {
      for (let at = recording.call(id).first; at !== 0; at = log.next(at)) {
        if (log.kind(at) === Kind.line && log.line(at) === first) steps.push(at);
      }
    }
  }
  return steps.sort((a, b) => a - b);
}

/** The entries whose value matches, oldest first. Reading a value that has appeared is no news. */
export function findValues({ log }: Recording, pattern: string): number[] {
  const matches = new Uint8Array(log.texts.length);
  for (const id of filterByPattern([...log.texts.keys()], pattern, (each) => log.texts[each] ?? ''))
    matches[id] = 1;
  // Entries without a value have the empty text.
  matches[0] = 0;
  const found: number[] = [];
  const appeared = new Set<number>();
  for (let at = 1; at < log.end; at++) {
    const id = log.textId(at);
    if (matches[id] !== 1 || (log.kind(at) === Kind.read && appeared.has(id))) continue;
    // `items += more` both changes a list and assigns it.
    const before = at - 1;
    const isAssignedBack =
      log.kind(at) === Kind.set &&
      log.kind(before) === Kind.write &&
      log.textId(before) === id &&
      log.name(before) === log.name(at);
    if (isAssignedBack) continue;
    appeared.add(id);
    found.push(at);
  }
  return found;
}
