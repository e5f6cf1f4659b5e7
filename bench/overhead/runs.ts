// One run of a case, by one side. Each checks that the program ended well, and that the breakpoint did what the row says.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import type { Report } from '../../src/protocol/results.js';
import { poll, TIMED_OUT, within } from '../../src/support/deadline.js';
import { shellJoin } from '../../src/support/text.js';
import { Family } from '../family.js';
import type { McpServer } from '../sides/mcp-server.js';
import { ask, PEER_TIMER_MS } from '../sides/peer.js';
import { LOG_MESSAGE, loggedValues } from '../sides/side.js';
import type { Workbench } from '../workbench.js';
import type { OverheadCase } from './case.js';

/** A run is given up after this long, launch included. */
export const CAP_SECONDS = 20;
const CAP_MS = CAP_SECONDS * 1000;
const REPORTED = /TOOK ([\d.]+) ms/;
const POLL_MS = 250;

/** The milliseconds that the program reported. */
export type Timing = number | typeof TIMED_OUT;

function reportedMs(output: string): number {
  const [, ms] = REPORTED.exec(output) ?? [];
  assert.ok(ms, `the program did not finish its work: ${output.slice(-400)}`);
  return Number(ms);
}

export async function runAlone({ env }: Workbench, { file }: OverheadCase, argv: string[]): Promise<Timing> {
  const [command = '', ...args] = argv;
  const family = new Family(env);
  try {
    const child = family.spawn(command, args, path.dirname(file));
    const ended = await within(
      Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]),
      CAP_MS,
    );
    if (ended === TIMED_OUT) return ended;
    const [[code], output, errors] = ended;
    assert.equal(code, 0, `the exit code was ${code}: ${errors.slice(-400)}`);
    return reportedMs(output);
  } finally {
    await family.end();
  }
}

export async function runUnderBreakwater(server: McpServer, each: OverheadCase): Promise<Timing> {
  const reply = await server.call('launch', {
    command: shellJoin(each.argv),
    cwd: path.dirname(each.file),
    breakpoints: each.breakpoint ? [each.breakpoint] : [],
    timeout_ms: CAP_MS,
  });
  const report = reply.structured as Report;
  try {
    if (report.state === 'running') return TIMED_OUT;
    assert.equal(report.exit?.code, 0, `the program did not end well: ${reply.text}`);
    checkCounts(each, report);
    return reportedMs(report.output ?? '');
  } finally {
    await server.call('close', { session: report.session });
  }
}

function checkCounts({ breakpoint, passes = 0 }: OverheadCase, { breakpoints, records }: Report): void {
  if (!breakpoint) return;
  const [status] = breakpoints ?? [];
  const seen = `the breakpoint: ${JSON.stringify(status)}`;
  assert.ok(status?.verified, seen);
  if (passes === 0) assert.match(status.message ?? '', /never reached/, seen);
  else if (breakpoint.condition)
    assert.match(status.message?.replaceAll(',', '') ?? '', RegExp(`\\b${passes} times`), seen);
  else assert.deepEqual([status.hits, records?.[0]?.kept], [passes, passes], seen);
}

export async function runUnderPeer(server: McpServer, each: OverheadCase): Promise<Timing> {
  const { language, argv, file, breakpoint } = each;
  // For Go, this path would be Delve's.
  const session = { language, executablePath: language === 'go' ? undefined : argv[0] };
  const { sessionId } = await ask<{ sessionId: string }>(server, 'create_debug_session', session);
  const call = <Result>(tool: string, args?: object): Promise<Result> =>
    ask(server, tool, { sessionId, ...args });
  let [output, since] = ['', 0];
  const finished = async (): Promise<true | undefined> => {
    type Page = { entries: { output: string }[]; nextSince: number };
    const page = await call<Page>('get_output', { since, limit: 1000 });
    since = page.nextSince;
    output += page.entries.map((entry) => entry.output).join('');
    return REPORTED.test(output) || undefined;
  };
  try {
    if (breakpoint) {
      const { record, ...rest } = breakpoint;
      await call('set_breakpoint', { ...rest, logMessage: record && LOG_MESSAGE });
    }
    const capMs = CAP_MS + (language === 'javascript' ? PEER_TIMER_MS : 0);
    const end = Date.now() + capMs;
    const started = call('start_debugging', { scriptPath: file, dapLaunchArgs: { cwd: path.dirname(file) } });
    if ((await within(started, capMs)) === TIMED_OUT) return TIMED_OUT;
    if ((await poll(finished, { timeoutMs: end - Date.now(), intervalMs: POLL_MS })) === TIMED_OUT) {
      // A program that waits at a stop, or has failed, is no slow one.
      const { sessions } = await ask<{ sessions: { id: string; state: string }[] }>(
        server,
        'list_debug_sessions',
        {},
      );
      const state = sessions.find(({ id }) => id === sessionId)?.state;
      assert.ok(state === 'running', `it is ${state}, and its output lacks the program's time`);
      return TIMED_OUT;
    }
    // In the other languages it lists a breakpoint that was set before the launch as unverified, whether or not it bound.
    if (breakpoint && language === 'javascript') {
      const { breakpoints } = await call<{ breakpoints: { verified: boolean }[] }>('list_breakpoints');
      assert.ok(breakpoints[0]?.verified, `the breakpoint did not bind: ${JSON.stringify(breakpoints)}`);
    }
    // It keeps only the latest output, so its values cannot be counted.
    if (breakpoint?.record) assert.ok(loggedValues(output).length > 0, 'no value was logged');
    return reportedMs(output);
  } finally {
    await call('close_debug_session');
  }
}
