/**
 * What one debugger can do beyond what all can. The table in docs/languages.md is checked against these.
 *
 * - `loads`: it tells which files load, so "never loaded" can be said.
 * - `sample`: it gives every thread's stack while they run.
 * - `pending`: it lists what the program waits for besides its threads.
 * - `recordsWithoutStop`: conditions and records run inside the program.
 * - `traceResults`: a trace has each call's result.
 * - `wildcards`: a function breakpoint takes `Cart.*` and `*`.
 * - `testEvents`: it tells tests apart, and honours `Probe.test`.
 * - `dataBreakpoints`, `reverse`, `memory` (with disassembly), `reload`: as named.
 */
export type Capability =
  | 'loads'
  | 'sample'
  | 'pending'
  | 'recordsWithoutStop'
  | 'traceResults'
  | 'wildcards'
  | 'testEvents'
  | 'dataBreakpoints'
  | 'reverse'
  | 'memory'
  | 'reload';
