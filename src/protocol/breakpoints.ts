export type ExceptionMode = 'uncaught' | 'all' | 'none';

/** What a breakpoint does at each pass, wherever it is. */
export interface Behaviour {
  condition?: string;
  hit?: string;
  record?: string[];
  log?: string;
  trace?: boolean;
}

/** A breakpoint as the caller gives it. */
export interface BreakpointSpec extends Behaviour {
  file?: string;
  line?: number;
  text?: string;
  function?: string;
  data?: string;
}

/**
 * `file` is absolute, with symlinks resolved. With `function`, it narrows the search to that file. Where a
 * driver has `wildcards`, `Cart.*` names every method of a class, and `*` every named function of `file`.
 */
export type Place =
  | { kind: 'line'; file: string; line: number }
  | { kind: 'function'; name: string; file?: string }
  | { kind: 'data'; name: string };

/** Which hits count: the nth only, the nth and later, up to the nth, or every nth. */
export interface HitRule {
  op: '==' | '>=' | '<=' | '%';
  n: number;
}

export type LogPart = { text: string } | { expression: string };

/**
 * A breakpoint's behaviour, parsed, with one meaning in every language. At each pass:
 *
 * 1. `passes` grows. With `test`, the pass ends unless a test whose name has that part is running.
 *    If `condition` throws, `errors` grows and the pass ends. If it is false, the pass ends.
 * 2. `hits` grows. If `hit` does not match that count, the pass ends.
 * 3. `record`, `log` and `trace` take their notes, and the program stops if `stops` is set.
 */
export interface Probe {
  id: number;
  condition?: string;
  hit?: HitRule;
  record?: string[];
  log?: LogPart[];
  trace?: boolean;
  stops: boolean;
  /** With `trace`, it also stops as the call returns. Only Delve honours it, for Go's parallel tests. */
  stopsAtReturn?: boolean;
  /** Only for drivers with `testEvents`. */
  test?: string;
  /** `test` is a running test's whole name, and not just a part. */
  wholeTestName?: boolean;
}

export interface PlacedBreakpoint {
  place: Place;
  probe: Probe;
  /** What its line was found by. It is found again for each process that starts. */
  text?: string;
}

/** How long a probe's passes have held up the program, as running totals. A stop's own time is not counted. */
export interface Cost {
  /** The time that was measured. Where several threads were in the probe at once, it counts once. */
  timedMs?: number;
  /** An estimate of the debugger's work around that, which cannot be timed. */
  untimedMs?: number;
}

/**
 * What one process has seen at a probe. The counts are running totals for that process, so an event with
 * counts alone may be skipped; the first pass, the first error and the totals at a stop or the end may not.
 */
export interface ProbeEvent extends Cost {
  id: number;
  passes: number;
  hits: number;
  errors?: number;
  /** The condition's first error, as `NameError: name 'pp' is not defined`. */
  error?: string;
  /** One per `record` expression. A failure reads `<error: …>`. */
  values?: string[];
  /** The finished `log` message. */
  log?: string;
  /** A traced call began. It is hit number `hits`; `depth` counts the traced calls around it. */
  call?: {
    args: Record<string, string>;
    depth: number;
    /** Which function it is, where a wildcard names several. */
    function?: string;
    caller?: { function: string; file?: string; line?: number };
  };
  /** The traced call that was this process's hit number `hit` ended. */
  result?: { hit: number; returned?: string; threw?: string };
}

/** A debugger's answer about one place. `pending` says that it may still bind, when its code loads. */
export interface Binding {
  verified: boolean;
  pending?: boolean;
  file?: string;
  line?: number;
  message?: string;
}

/** All that the worker has observed about one breakpoint, summed over the program's processes. */
export interface Observation extends Cost {
  id: number;
  binding?: Binding;
  /** Where its text is now, if an edit has moved it. */
  line?: number;
  /** Why passes may have been missed, as a clause. With it, no "never" can be said. */
  lost?: string;
  /** How many processes have hit it, and the most hits in any one. */
  processes?: number;
  mostHits?: number;
  /** Absent where the debugger does not tell which files load. */
  loaded?: boolean;
  /** Absent where the debugger tests the condition itself and hides the passes that fail it. */
  passes?: number;
  hits: number;
  errors: number;
  error?: string;
}

/** `*`, `Cart.*`, `Cart::*` or `Cart#*`, but not C++'s `operator*`. */
export function isWildcard(functionName: string): boolean {
  return /(^|\.|::|#)\*$/.test(functionName);
}

export function hitMatches(rule: HitRule | undefined, hits: number): boolean {
  switch (rule?.op) {
    case undefined:
      return true;
    case '==':
      return hits === rule.n;
    case '>=':
      return hits >= rule.n;
    case '<=':
      return hits <= rule.n;
    case '%':
      return hits % rule.n === 0;
  }
}
