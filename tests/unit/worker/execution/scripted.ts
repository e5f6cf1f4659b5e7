// An `Execution` over a scripted driver, whose "program" is the list of lines that it runs.
import type { Driver, DriverFrame, DriverStop, Site } from '../../../../src/languages/driver.js';
import type { PlacedBreakpoint, Probe } from '../../../../src/protocol/breakpoints.js';
import { BreakwaterError, debuggerError } from '../../../../src/protocol/errors.js';
import type { FeedRow, Motion, ResumeRequest } from '../../../../src/protocol/messages.js';
import { deferred, ignore } from '../../../../src/support/async.js';
import { BreakpointTable } from '../../../../src/worker/breakpoints/table.js';
import { Tally } from '../../../../src/worker/breakpoints/tally.js';
import { TextLines } from '../../../../src/worker/breakpoints/text-lines.js';
import { Connections, DebuggerConnection } from '../../../../src/worker/connections.js';
import { Execution, type ReportedStop } from '../../../../src/worker/execution/execution.js';

export const FILE = '/p/a.x';

/** One line that the program runs: the stack's lines, innermost first, and the variables there. */
export type Moment = { lines: number[]; variables?: Record<string, unknown> };

/** Like a plain DAP debugger: it stops at every site, and then has forgotten any step that was under way. */
export class ScriptedDriver {
  at = -1;
  readonly motions: Motion[] = [];
  refusal: Error | undefined;
  stopped: (stop: DriverStop) => void = ignore;
  ended: () => void = ignore;
  #lines: number[] = [];

  constructor(private readonly program: Moment[]) {}

  capabilities = [];
  runnerOf = () => 'worker';
  setExceptions = async () => {};
  pause = async () => this.stopped({ thread: 1, reason: 'pause' });

  async setLineSites(_file: string, sites: Site[]) {
    this.#lines = sites.map(({ place }) => (place.kind === 'line' ? place.line : 0));
    return this.#lines.map((line) => ({ verified: line < 100 }));
  }

  async resume(motion: Motion) {
    if (this.refusal) throw this.refusal;
    this.motions.push(motion);
    const depth = this.program[this.at]?.lines.length ?? 0;
    const deepest = { step_in: Infinity, next: depth, step_out: depth - 1 }[motion as string] ?? 0;
    for (let moment; (moment = this.program[++this.at]);) {
      const reason = this.#lines.includes(moment.lines[0]!) ? 'breakpoint' : 'step';
      if (reason === 'step' && moment.lines.length > deepest) continue;
      return void setImmediate(() => this.stopped({ thread: 1, reason }));
    }
    setImmediate(this.ended);
  }

  async stack(thread: number, start: number, count: number) {
    const { lines } = this.program[this.at]!;
    const frames = lines.map((line, id): DriverFrame => ({
      id,
      thread,
      function: `f${lines.length - id}`,
      file: FILE,
      line,
      library: false,
    }));
    return { frames: frames.slice(start, start + count), depth: lines.length };
  }

  /** An expression is a variable's name. */
  async test(name: string) {
    const { variables = {} } = this.program[this.at]!;
    if (name.endsWith('=')) throw new BreakwaterError('syntax', 'incomplete');
    if (!(name in variables)) throw debuggerError(`${name} is not defined`);
    return Boolean(variables[name]);
  }

  async evaluate(name: string) {
    return { value: String(this.program[this.at]!.variables?.[name]) };
  }
}

export function at(line: number, probe: Partial<Probe> = {}): PlacedBreakpoint {
  return { place: { kind: 'line', file: FILE, line }, probe: { id: line, stops: true, ...probe } };
}

export async function debug(program: Moment[], breakpoints: PlacedBreakpoint[]) {
  const connections = new Connections();
  const seen = { rows: [] as FeedRow[], notes: [] as unknown[], resumed: [] as string[] };
  const tally = new Tally({ row: (row) => seen.rows.push(row), output: ignore }, ignore);
  const table = new BreakpointTable(connections, tally, 'uncaught', ignore, new TextLines(ignore));
  let next = deferred<ReportedStop | 'ended'>();
  const execution = new Execution({
    connections,
    table,
    tally,
    report: async (stop) => next.resolve(stop),
    resumedByItself: (why) => seen.resumed.push(why),
    note: (text) => seen.notes.push(text),
  });
  await table.update({ breakpoints });

  /** Adds a process. It has not begun to run. */
  async function connect(moments: Moment[]) {
    const driver = new ScriptedDriver(moments);
    const connection = new DebuggerConnection(() => driver as unknown as Driver);
    driver.stopped = (stop) => execution.stopped(connection, stop);
    driver.ended = () => next.resolve('ended');
    connection.phase = 'open';
    connections.add(connection);
    await table.join(connection);
    return { driver, connection };
  }

  /** Does something, and returns the report that follows. */
  async function after(action: () => Promise<unknown> | void) {
    next = deferred();
    await action();
    const report = await next.promise;
    if (report === 'ended') return { reason: 'ended' };
    const { stopped, ...rest } = report;
    return { ...rest, line: (await stopped.top())?.line };
  }

  const { driver, connection } = await connect(program);
  return {
    ...seen,
    execution,
    table,
    driver,
    connection,
    connect,
    after,
    start: () => after(() => driver.resume('continue')),
    move: (motion: Motion, request: Partial<ResumeRequest> = {}) =>
      after(() => execution.resume({ motion, ...request })),
  };
}
