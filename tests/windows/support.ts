// These tests run only under `npm run test:windows`, in the Wine prefix that scripts/setup/windows.sh makes.
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import type { Closed, Evaluation, Sessions } from '../../src/protocol/results.js';
import { isAlive } from '../support/processes.js';
import { project, type Server } from '../support/server.js';

/** It has a `.venv` with pytest, which is not on PATH. */
export const PYTHON_ROOT = "C:\\Zoë's shop";

/** A project below `PYTHON_ROOT`. A virtual environment cannot be moved, and takes long to make. */
export function pythonProject(...parts: Parameters<typeof project>) {
  const folder = mkdtempSync(path.join(PYTHON_ROOT, 'part '));
  onTestFinished(() => rmSync(folder, { recursive: true, maxRetries: 3 }));
  cpSync(project(...parts), folder, { recursive: true });
  return folder;
}

export async function valuesOf({ call }: Server, ...expressions: string[]) {
  const { data } = await call<{ results: Evaluation[] }>('evaluate', { expressions });
  return data.results.map(({ value, error }) => value ?? error);
}

/** Closes the one debug session that is paused, and sees its processes and the `others` dead. */
export async function expectCleanClose({ call }: Server, ...others: number[]) {
  const session = (await call<Sessions>('sessions')).data.sessions.find(({ state }) => state === 'paused');
  const pids = [...Object.values(session!.pids), ...others];
  expect(pids.filter(isAlive)).toEqual(pids);
  const { data, text } = await call<{ closed: Closed[] }>('close');
  expect(data.closed, text).toMatchObject([{ verified: true, survivors: [] }]);
  expect(pids.filter(isAlive)).toEqual([]);
}
