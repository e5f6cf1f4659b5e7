// The `family` mode of a language's fixture: a program with one plain child and one daemon.
import assert from 'node:assert/strict';
import { cpSync, mkdtempSync } from 'node:fs';
import path from 'node:path';
import type { OutputPage, Sessions } from '../../../src/protocol/results.js';
import { ROOT } from '../environment.js';
import type { LanguageRow } from '../language-row.js';
import type { toolsOf } from '../server.js';
import { until } from './census.js';
import type { Rig } from './rig.js';

export type Tools = ReturnType<typeof toolsOf>;

/** A built copy of the row's fixture, in a new folder under `parent`. */
export function buildFixture(row: LanguageRow, parent: string) {
  const folder = mkdtempSync(path.join(parent, 'project-'));
  cpSync(path.join(ROOT, 'tests/fixtures', row.fixture), folder, { recursive: true });
  row.build?.(folder);
  return folder;
}

/** The `launch` arguments that pause the program once its family is complete. */
export function familyLaunch(row: LanguageRow, folder: string, mode = 'family') {
  const breakpoints = [{ file: row.file, text: '@ready' }];
  return { ...row.launch, command: `${row.command} ${mode}`, cwd: folder, breakpoints };
}

export async function summaryOf(tools: Tools, session: string) {
  const { data } = await tools.call<Sessions>('sessions');
  const summary = data.sessions.find((candidate) => candidate.session === session);
  assert(summary, `sessions does not list ${session}`);
  return summary;
}

/** Launches the program, and leaves it paused or running. The rig watches all its processes. */
export async function launchFamily(
  rig: Rig,
  tools: Tools,
  launch: Record<string, unknown>,
  state: 'paused' | 'running',
) {
  const first = await tools.call('launch', launch);
  assert.equal(first.data.state, 'paused', first.text);
  const { session } = first.data;

  let printed: RegExpExecArray | null = null;
  const hasPrinted = async () => {
    const { data } = await tools.call<OutputPage>('output', { session, since: 0 });
    printed = /pids (\d+) (\d+) (\d+)\s/.exec(data.output);
    return printed !== null;
  };
  await until('The program prints its pids', hasPrinted, true);
  const [self, child, daemon] = [1, 2, 3].map((index) => rig.watch(Number(printed![index])));

  if (state === 'running') {
    await tools.call('control', { session, action: 'continue', timeout_ms: 1 });
    await until('The state', async () => (await summaryOf(tools, session)).state, 'running');
  }
  const { pids } = await summaryOf(tools, session);
  return {
    session,
    state,
    worker: rig.watch(pids.worker!),
    adapter: pids.adapter === undefined ? undefined : rig.watch(pids.adapter),
    /** The command's first process. Under a wrapper it is not `self`. */
    program: rig.watch(pids.program!),
    self: self!,
    strays: [child!, daemon!],
  };
}

export type Family = Awaited<ReturnType<typeof launchFamily>>;
