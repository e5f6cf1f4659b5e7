import type { BreakpointSpec, HitRule, LogPart, Probe } from '../../protocol/breakpoints.js';
import { badInput } from '../../protocol/errors.js';

/** Checks a breakpoint's form and parses what it does. Whether it can be placed is another question. */
export function toProbe(id: number, spec: BreakpointSpec): Probe {
  const { file, line, text, data, condition, hit, record, log, trace } = spec;
  const kinds = [line ?? text, spec.function, data].filter((given) => given !== undefined);
  if (kinds.length !== 1 || ((line ?? text) !== undefined && file === undefined)) {
    throw badInput(
      `The breakpoint ${JSON.stringify(spec)} needs one place: {file, line}, {file, text}, {function} or {data}.`,
    );
  }
  if (trace && spec.function === undefined)
    throw badInput('trace needs a function: {function: "name", trace: true}.');
  if (spec.function === '*' && file === undefined) {
    throw badInput('function "*" needs a file: {function: "*", file: "cart.py", trace: true}.');
  }
  const records = record !== undefined && record.length > 0;
  return {
    id,
    condition: condition?.trim() === '' ? undefined : condition?.trim(),
    hit: hit === undefined || hit === '' ? undefined : parseHit(hit),
    record: records ? [...new Set(record)] : undefined,
    log: log ? parseLog(log) : undefined,
    trace: trace === true ? true : undefined,
    stops: !records && !log && trace !== true,
  };
}

/** A rule has no strict comparisons: `>5` becomes `>=6`. */
const OPERATORS: Record<string, { op: HitRule['op']; shift: number } | undefined> = {
  '>': { op: '>=', shift: 1 },
  '>=': { op: '>=', shift: 0 },
  '<': { op: '<=', shift: -1 },
  '<=': { op: '<=', shift: 0 },
  '%': { op: '%', shift: 0 },
};

function parseHit(text: string): HitRule {
  const [, written = '', digits] = /^\s*(==?|>=?|<=?|%)?\s*(\d+)\s*$/.exec(text) ?? [];
  const { op, shift } = OPERATORS[written] ?? { op: '==', shift: 0 };
  const n = Number(digits) + shift;
  if (!(n >= 1)) {
    throw badInput(
      `hit "${text}" is not understood. Use "700" (that hit only), ">=700" or "%10"; hits count from 1.`,
    );
  }
  return { op, n };
}

/** `{expr}` may hold braces of its own. A brace that is never closed is plain text. */
function parseLog(message: string): LogPart[] {
  const parts: LogPart[] = [];
  let start = 0;
  let open = 0;
  let depth = 0;
  for (let at = 0; at < message.length; at++) {
    if (message[at] === '{' && depth++ === 0) open = at;
    if (message[at] !== '}' || depth === 0 || --depth > 0 || at === open + 1) continue;
    parts.push({ text: message.slice(start, open) }, { expression: message.slice(open + 1, at) });
    start = at + 1;
  }
  return [...parts, { text: message.slice(start) }].filter((part) => !('text' in part) || part.text !== '');
}
