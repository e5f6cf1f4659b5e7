// The variables that a stop's line names: its function's own, and others such as a module's counter.
import type { Driver, DriverFrame } from '../../languages/driver.js';
import type { Variable } from '../../protocol/results.js';
import { ignore } from '../../support/async.js';

const MAX_SHOWN = 8;
const ALWAYS_FITTING = 12;
const CODE_TYPES = /^(module|function|class|type)$/i;
/** Plain quoted text, and a comment to the end of the line. Text with `{` may interpolate a name. */
const NOT_CODE = /"(?:[^"\\{]|\\.)*"|'(?:[^'\\{]|\\.)*'|\s# .*|(?<=[;{,])\s+\/\/.*/g;
/** A name with any sigil, unless it follows a dot or an arrow, or is called. */
const NAME = /(?<![\p{L}\p{N}_$@]|[^.]\.|->)[$@]*[\p{L}_][\p{L}\p{N}_$]*(?![\p{L}\p{N}_$]|\s*\()/gu;
/** Keywords that are on most lines. Leaving them out only saves a request. */
const KEYWORDS = new Set(
  'and as async await break const continue def do elif else end false False for function if in is let new nil None not null of or pass raise return throw true True var while with yield'.split(
    ' ',
  ),
);

export function namesOn(line: string): string[] {
  return [...new Set(line.replace(NOT_CODE, ' ').match(NAME))].filter((name) => !KEYWORDS.has(name));
}

/** They are looked up, not evaluated: in Ruby, evaluating a bare name may call a method. */
export async function lookUpGlobals(
  driver: Driver,
  frame: DriverFrame,
  names: string[],
  locals: Variable[],
): Promise<Variable[]> {
  const wanted = [...new Set(names)].filter((name) => !locals.some((local) => local.name === name));
  if (wanted.length === 0) return [];
  // A debugger with no such scope has nothing to add, and the report needs no word of it.
  const all = (await driver.variables(frame, 'globals', wanted).catch(ignore)) ?? [];
  const data = all.filter(({ type = '' }) => !CODE_TYPES.test(type));
  return wanted.flatMap((name) => data.find((each) => each.name === name) ?? []).slice(0, MAX_SHOWN);
}

/** A report cuts a long list of locals, and must not cut those that the line names. */
export function namedFirst(locals: Variable[], names: string[]): Variable[] {
  if (locals.length <= ALWAYS_FITTING) return locals;
  return locals.toSorted((a, b) => Number(names.includes(b.name)) - Number(names.includes(a.name)));
}
