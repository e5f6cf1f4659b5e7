// How much a debugger slows a program that never stops, by the processor time that the program itself reports.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { poll, TIMED_OUT } from '../../src/support/deadline.js';
import { shellJoin } from '../../src/support/text.js';
import { PATIENCE_MS } from '../json-lines.js';
import type { OverheadCase } from '../overhead/case.js';
import { pythonCases } from '../overhead/python.js';
import type { Language } from '../programs.js';
import { startBreakwater } from '../sides/breakwater.js';
import type { McpServer } from '../sides/mcp-server.js';
import { ask, startPeer } from '../sides/peer.js';
import type { Workbench } from '../workbench.js';
import { rotated, using, type Run } from './run.js';

const CASES: Partial<Record<Language, (bench: Workbench) => OverheadCase[]>> = { python: pythonCases };
const REPORTED = /CPU ([\d.]+)/;
const POLL_MS = 250;

export async function measureOverhead({ bench, languages, repeats, samples }: Run): Promise<void> {
  const cases = languages.flatMap((language) => CASES[language]?.(bench) ?? []);
  await using(await startBreakwater(bench), async (ours) =>
    using(await startPeer(bench), async (peer) => {
      for (const each of cases) {
        const { floor, title, target } = each;
        const sides = Object.entries({
          plain: () => runAlone(bench, each, [each.file]),
          breakwater: () => runUnderBreakwater(ours.server, each),
          peer: () => runUnderPeer(peer.server, each),
          ...(floor && { floor: () => runAlone(bench, each, floor) }),
        });
        samples.add(`overhead-target/${title}`, target);
        // Fills the runtime's caches of compiled code.
        await runAlone(bench, each, [each.file]);
        for (let round = 0; round < repeats; round++) {
          for (const [side, run] of rotated(sides, round)) {
            const key = `overhead/${title}/${side}`;
            await samples.attempt(key, async () => samples.add(key, reportedMs(await run())));
          }
        }
      }
    }),
  );
}

function reportedMs(output: string): number {
  const [, ms] = REPORTED.exec(output) ?? [];
  assert.ok(ms, `the program did not finish its work: ${output.slice(-400)}`);
  return Number(ms);
}

async function runAlone(
  { env }: Workbench,
  { runtime, file }: OverheadCase,
  args: string[],
): Promise<string> {
  const options = { env, cwd: path.dirname(file), timeout: PATIENCE_MS };
  return (await promisify(execFile)(runtime, args, options)).stdout;
}

async function runUnderBreakwater(
  server: McpServer,
  { runtime, file, breakpoint }: OverheadCase,
): Promise<string> {
  const { text } = await server.call('launch', {
    command: shellJoin([runtime, file]),
    cwd: path.dirname(file),
    breakpoints: breakpoint ? [breakpoint] : [],
    timeout_ms: PATIENCE_MS,
  });
  if (breakpoint) assert.match(text, /never reached/);
  return text;
}

async function runUnderPeer(
  server: McpServer,
  { language, runtime, file, breakpoint }: OverheadCase,
): Promise<string> {
  const session = { language, executablePath: runtime };
  const { sessionId } = await ask<{ sessionId: string }>(server, 'create_debug_session', session);
  let [output, since] = ['', 0];
  const finished = async (): Promise<true | undefined> => {
    type Page = { entries: { output: string }[]; nextSince: number };
    const page = await ask<Page>(server, 'get_output', { sessionId, since, limit: 1000 });
    since = page.nextSince;
    output += page.entries.map((entry) => entry.output).join('');
    return /CPU [\d.]+\s/.test(output) || undefined;
  };
  try {
    if (breakpoint) await ask(server, 'set_breakpoint', { sessionId, ...breakpoint });
    await ask(server, 'start_debugging', { sessionId, scriptPath: file });
    const seen = await poll(finished, { timeoutMs: PATIENCE_MS, intervalMs: POLL_MS });
    assert.notEqual(seen, TIMED_OUT, `the program did not finish: ${output.slice(-400)}`);
    return output;
  } finally {
    await ask(server, 'close_debug_session', { sessionId });
  }
}
