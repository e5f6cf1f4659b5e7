import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Call, Explanation, History } from '../../../src/protocol/history.js';
import {
  RECORDING_BYTES,
  RECORDING_STEPS,
  RECORDING_VARIABLE,
  SAMPLED_CALLS,
  SAMPLED_LINES,
  type RecordedEvent,
  type RecordingRequest,
} from '../../../src/protocol/recording.js';
import { ROOT, serverEnv } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { PATIENT_MS, project, startServer, tempDir } from '../../support/server.js';
import { RUNNERS } from './support.js';

/** A server, and a project whose `.venv` is the one with the runners. */
export async function recordedProject(...parts: Parameters<typeof project>) {
  needs(RUNNERS);
  const cwd = project(...parts);
  symlinkSync(RUNNERS, path.join(cwd, '.venv'));
  const { call } = await startServer({ cwd });
  const explain = (command: string, args = {}) => call<Explanation>('explain', { command, ...args });
  const history = async (query: Record<string, unknown>) => (await call<History>('history', query)).data;
  const callsOf = async (name: string) => (await history({ function: name })).calls ?? [];

  /** A call's steps, as `SOURCE « what it changed`. */
  async function lifeOf(name: string, index = 0) {
    const { call: id, file } = (await callsOf(name))[index] as Call;
    const source = readFileSync(file, 'utf8').split('\n');
    const { calls } = await history({ call: id, start: 0, count: 100 });
    return calls![0]!.steps!.map(({ line, changed = {}, raised }) => {
      const effects = Object.entries(changed).map(([target, value]) => `${target}=${value}`);
      if (raised) effects.push(`raised ${raised}`);
      return [source[line - 1]!.trim(), ...effects].join(' « ');
    });
  }

  return { cwd, call, explain, history, callsOf, lifeOf };
}

/** A script's own events, for what the tools do not return whole, and with limits that a test can reach. */
export function eventsOf(
  python: string,
  cwd: string,
  script: string,
  limits: Partial<RecordingRequest['limits']> = {},
): RecordedEvent[] {
  const folder = tempDir();
  const request: RecordingRequest = {
    folder,
    roots: [cwd],
    detail: { kind: 'all' },
    limits: {
      steps: RECORDING_STEPS,
      bytes: RECORDING_BYTES,
      sampledCalls: SAMPLED_CALLS,
      sampledLines: SAMPLED_LINES,
      valueChars: 160,
      ...limits,
    },
  };
  const requestFile = path.join(tempDir(), 'request.json');
  writeFileSync(requestFile, JSON.stringify(request));
  const hook = path.join(ROOT, 'src/languages/python/runtime/hook');
  runPython(python, cwd, [script], { [RECORDING_VARIABLE]: requestFile, PYTHONPATH: hook });
  return readdirSync(folder).flatMap((name) => {
    const lines = readFileSync(path.join(folder, name), 'utf8').split('\n');
    return lines.slice(0, -1).map((line) => JSON.parse(line));
  });
}

/** With a fixed hash seed, so that two runs go through sets in one order. */
export function runPython(python: string, cwd: string, args: string[], variables = {}) {
  const env = serverEnv({ PYTHONHASHSEED: '0', ...variables });
  const { status, stderr } = spawnSync(python, args, { cwd, env, encoding: 'utf8', timeout: PATIENT_MS });
  if (status !== 0) throw new Error(`${args.join(' ')} exited ${status}: ${stderr}`);
}
