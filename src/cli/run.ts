// `breakwater run`: one debug session from launch to exit, without MCP.
import type { BreakpointSpec } from '../protocol/breakpoints.js';
import { badInput } from '../protocol/errors.js';
import type { Exit } from '../protocol/results.js';
import { renderReport } from '../render/report.js';
import { sanitise } from '../render/sanitise.js';
import { labelled } from '../render/text.js';
import { resume } from '../session/control.js';
import type { DebugSession } from '../session/debug-session.js';
import { sendInput } from '../session/input.js';
import { takeNew } from '../session/output-pages.js';
import { isSettled } from '../session/phase.js';
import { planLaunch } from '../session/plan.js';
import { takeReport } from '../session/report.js';
import { ignore } from '../support/async.js';
import { codeForSignal } from '../support/exit-code.js';
import { parseFileAndLine, shellJoin } from '../support/text.js';
import type { App } from './app.js';
import { OWN_FAILURE } from './failure.js';

const OUTPUT_EVERY_MS = 250;
/** No later call can fetch what a report leaves out, so output is printed whole. */
const ALL_OUTPUT = { bytes: Infinity, lines: Infinity };

export interface RunFlags {
  break?: string[];
  record?: string[];
  show?: string[];
  json?: boolean;
}

export async function runOnce(app: App, words: string[], flags: RunFlags): Promise<number> {
  // One word is a whole command line; several were split by the caller's shell already.
  const command = words.length === 1 ? words.join('') : shellJoin(words);
  const plan = await planLaunch({
    base: process.cwd(),
    command,
    breakpoints: toBreakpoints(flags),
    show: flags.show,
  });
  const session = await app.registry.open({ sessionless: false }, plan);
  const print = (text: string): Promise<unknown> =>
    new Promise((resolve) => process.stdout.write(`${text}\n`, resolve));
  process.stdout.on('error', () => void app.exit(codeForSignal('SIGPIPE'), 'stdout closed'));
  void forwardInput(session);

  for (;;) {
    if (!(await session.until(isSettled, OUTPUT_EVERY_MS))) {
      const { output } = flags.json ? {} : sanitise(takeNew(session.output, ALL_OUTPUT), app.mcp.masking);
      if (output) await print(labelled('output', output).join('\n'));
      continue;
    }
    const view = sanitise(takeReport(session, { outputBudget: ALL_OUTPUT }), app.mcp.masking);
    await print(flags.json ? JSON.stringify(view.report) : renderReport(view));
    if (view.report.state !== 'paused') return exitCode(view.report.exit);
    await resume(session, { motion: 'continue' });
  }
}

function exitCode(exit: Exit | undefined): number {
  return exit?.signal === undefined ? (exit?.code ?? OWN_FAILURE) : codeForSignal(exit.signal);
}

function toBreakpoints(flags: RunFlags): BreakpointSpec[] {
  const stops = (flags.break ?? []).map((given) => {
    const place = parseFileAndLine(given);
    if (!place) throw badInput(`-b ${given} is not FILE:LINE. Give it as -b app.py:12.`);
    return place;
  });
  const tables = new Map<string, BreakpointSpec & { record: string[] }>();
  for (const given of flags.record ?? []) {
    const [, where = '', expression = ''] = /^(.+?:\d+)=(.+)$/s.exec(given) ?? [];
    const place = parseFileAndLine(where);
    if (!place)
      throw badInput(`--record ${given} is not FILE:LINE=EXPR. Give it as --record app.py:12=total.`);
    const key = `${place.file}:${place.line}`;
    const table = tables.get(key) ?? { ...place, record: [] };
    table.record.push(expression);
    tables.set(key, table);
  }
  return [...stops, ...tables.values()];
}

async function forwardInput(session: DebugSession): Promise<void> {
  await session.until(({ state }) => state !== 'starting', Infinity);
  const send = (input: { text?: string; eof?: boolean }): Promise<unknown> =>
    sendInput(session, input).catch(ignore);
  process.stdin
    .setEncoding('utf8')
    .on('data', (text: string) => {
      process.stdin.pause();
      void send({ text }).then(() => process.stdin.resume());
    })
    .on('end', () => void send({ eof: true }))
    .on('error', ignore);
}
