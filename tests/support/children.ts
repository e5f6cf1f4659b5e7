// Processes that a test starts itself, and ends itself.
import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';

/** A child that is killed after the test. */
export function startChild(file: string, args: string[], options: SpawnOptions = {}) {
  const child = spawn(file, args, options);
  onTestFinished(() => void child.kill('SIGKILL'));
  return child as ChildProcess & { pid: number };
}

export async function firstLine(child: ChildProcess) {
  const [line] = await once(createInterface(child.stdout!), 'line');
  return line as string;
}
