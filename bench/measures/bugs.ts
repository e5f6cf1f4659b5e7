// The calls, and the bytes of reply text, until the replies hold a seeded bug's evidence. Closing is not counted.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { PATIENCE_MS } from '../json-lines.js';
import { linesWith, writeProgram, type Program } from '../programs.js';
import { BUGS, type Bug } from '../seeded/bugs.js';
import { spawnBreakwater } from '../sides/breakwater.js';
import type { McpServer } from '../sides/mcp-server.js';
import { startPeer, untilPaused } from '../sides/peer.js';
import type { Run } from './run.js';

const AT_ONCE = 4;

type Hunt = (server: McpServer, bug: Bug, program: Program, line: number | undefined) => Promise<string[]>;

const withBreakwater: Hunt = async (server, { breakpoint, record, expression }, { command, file }, line) => {
  const { text } = await server.call('launch', {
    command,
    cwd: path.dirname(file),
    breakpoints: breakpoint && [{ file, line, condition: breakpoint.condition, record }],
    show: expression,
    timeout_ms: PATIENCE_MS,
  });
  return [text];
};

/** Waiting for a stop is free: a real agent would pay for each poll. */
const withPeer: Hunt = async (
  server,
  { breakpoint, record, expression, evidence },
  { language, file },
  line,
) => {
  const replies = [(await server.call('create_debug_session', { language })).text];
  const { sessionId } = JSON.parse(replies[0] ?? '') as { sessionId: string };
  const call = async (tool: string, args?: object): Promise<void> =>
    void replies.push((await server.call(tool, { sessionId, ...args })).text);
  const logMessage = record && `n={${record}}`;
  if (breakpoint) await call('set_breakpoint', { file, line, condition: breakpoint.condition, logMessage });
  await call('start_debugging', { scriptPath: file });
  if (!record) await untilPaused(server, sessionId);

  if (record) await call('get_output');
  else if (expression) await call('evaluate_expression', { expression });
  else await call('get_local_variables');
  // At a crash, only this reply names the exception.
  if (!breakpoint && !evidence.every((sign) => sign.test(replies.join('\n')))) await call('get_stack_trace');
  return replies;
};

export async function measureBugs({ bench, languages, samples }: Run): Promise<void> {
  const ours = spawnBreakwater(bench);
  await ours.listTools();
  const hunters = [
    { name: 'breakwater', server: ours, hunt: withBreakwater },
    { name: 'peer', server: (await startPeer(bench)).server, hunt: withPeer },
  ];
  const find = async (bug: Bug): Promise<void> => {
    const source = readFileSync(path.join(import.meta.dirname, '../seeded/programs', bug.file), 'utf8');
    const program = writeProgram(bench.folder, bug.language, path.parse(bug.file).name, source);
    const line = bug.breakpoint && linesWith(source, bug.breakpoint.text)[0];
    for (const { name, server, hunt } of hunters) {
      await samples.attempt(`${bug.file}/${name}`, async () => {
        const replies = await hunt(server, bug, program, line);
        const missing = bug.evidence.find((sign) => !sign.test(replies.join('\n')));
        assert.ok(!missing, `no ${missing} in: ${replies.slice(-2).join('\n')}`);
        samples.add(`calls/${name}`, replies.length);
        samples.add(`bytes/${name}`, Buffer.byteLength(replies.join('')));
      });
    }
  };
  try {
    // Nothing here is timed, so several hunts run side by side.
    const queue = BUGS.filter(({ language }) => languages.includes(language));
    await Promise.all(
      Array.from({ length: AT_ONCE }, async () => {
        for (let bug = queue.shift(); bug; bug = queue.shift()) await find(bug);
      }),
    );
  } finally {
    await Promise.all(hunters.map(({ server }) => server.stop()));
  }
}
